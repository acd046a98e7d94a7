"""tus 1.0 (tus.io/protocols/resumable-upload), with creation, termination and expiration."""

import base64
import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import (
    Http404,
    HttpResponse,
    HttpResponseBase,
    HttpResponseNotAllowed,
    JsonResponse,
)
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import http_date
from django.utils.translation import gettext
from filelock import Timeout

from webapp.accounts.models import Role
from webapp.actions.uploads import store_if_quick, store_upload
from webapp.footage import uploads
from webapp.footage.card_files import NotFootage, require_original
from webapp.footage.erased import is_wholly_erased
from webapp.footage.models import FILE_NAME_LENGTH, Upload
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Place, Race
from webapp.storage import disk
from webapp.storage.middleware import try_later

VERSION = "1.0.0"
_LOCK_WAIT_SECONDS = 2


def _refusal(status: int, sentence: str) -> HttpResponse:
    return HttpResponse(sentence, status=status, content_type="text/plain; charset=utf-8")


def _answer_to(request: RaceRequest, error: Exception) -> HttpResponse:
    """Here and not in Django's handlers, since these answers too must say Tus-Resumable."""
    if isinstance(error, Http404):
        return _refusal(404, gettext("That upload has ended; send the file again."))
    if isinstance(error, NotFootage):
        return _refusal(415, str(error))
    if isinstance(error, Timeout):
        return _refusal(423, "Another request is writing to this upload; try again shortly.")
    if response := try_later(request, error):
        return response
    raise error


def _tus(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def speaking_tus(request: RaceRequest, race: Race, **kwargs: Any) -> HttpResponseBase:
        request.method = request.headers.get("X-HTTP-Method-Override", str(request.method)).upper()
        response: HttpResponseBase
        if request.method == "OPTIONS":
            response = HttpResponse(status=204)
            response["Tus-Extension"] = "creation,termination,expiration"
            response["Tus-Max-Size"] = uploads.MAX_BYTES
        elif request.method != "GET" and request.headers.get("Tus-Resumable") != VERSION:
            response = _refusal(412, f"This server speaks tus {VERSION}; say so in Tus-Resumable.")
        else:
            try:
                response = view(request, race, **kwargs)
            except Exception as error:
                response = _answer_to(request, error)
        response["Tus-Resumable"] = response["Tus-Version"] = VERSION
        response["Cache-Control"] = "no-store"
        return response

    return speaking_tus


def _whole_number(request: RaceRequest, header: str) -> int | None:
    text = request.headers.get(header, "")
    return int(text) if re.fullmatch(r"[0-9]{1,30}", text) else None


def _metadata(header: str) -> dict[str, str]:
    pairs = [pair.strip().partition(" ")[::2] for pair in header.split(",") if header]
    values = {key: base64.b64decode(value, validate=True) for key, value in pairs}
    if len(values) < len(pairs) or "" in values or not (header.isascii() and header.isprintable()):
        raise ValueError(header)
    return {key: value.decode(errors="replace") for key, value in values.items()}


def _file_name(given: str) -> str:
    name = re.sub(r"[\x00-\x1f]", " ", given).replace("\\", "/").strip("/ ")
    return name[-FILE_NAME_LENGTH:] or "unnamed"


def _with_state(response: HttpResponse, upload: Upload) -> HttpResponse:
    response["Upload-Offset"] = uploads.received_bytes(upload)
    response["Upload-Length"] = upload.size_bytes
    response["Upload-Expires"] = http_date(upload.expires_at.timestamp())
    if upload.metadata:
        response["Upload-Metadata"] = upload.metadata
    return response


@race_view(read=Role.EDITOR)
@_tus
def create(request: RaceRequest, race: Race, place: Place | None = None) -> HttpResponseBase:
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST", "OPTIONS"])
    size_bytes = _whole_number(request, "Upload-Length")
    if size_bytes is None:
        return _refusal(400, "Upload-Length must be the file's size in bytes.")
    if size_bytes > uploads.MAX_BYTES:
        return _refusal(413, uploads.too_large())
    if size_bytes + disk.SPARE_BYTES > disk.usage(settings.UPLOADS_DIR)[1]:
        return _refusal(413, gettext("The file is larger than the server's disk; split it in two."))
    header = request.headers.get("Upload-Metadata", "")
    try:
        metadata = _metadata(header)
    except ValueError:
        return _refusal(400, "Upload-Metadata must name each key once, with its value in base64.")
    require_original(name := _file_name(metadata.get("filename", "")))
    uploads.require_room(size_bytes)
    upload = race.uploads.create(
        user_id=request.user.pk,
        name=name,
        size_bytes=size_bytes,
        metadata=header,
        place=place,
        # A volunteer could otherwise turn a stored clip into a raw recording, by sending it again.
        is_raw=metadata.get("kind") == "raw" and place is None,
        expires_at=uploads.expiry(),
    )
    if not size_bytes:
        store_if_quick(upload)
    # Relative, since a proxy may serve the site under another scheme or host.
    location = f"{request.path}{upload.pk}"
    return _with_state(HttpResponse(status=201, headers={"Location": location}), upload)


@race_view(read=Role.EDITOR)
@_tus
def resume(
    request: RaceRequest, race: Race, upload_id: UUID, place: Place | None = None
) -> HttpResponseBase:
    own = race.uploads.filter(
        pk=upload_id, user_id=request.user.pk, place=place, expires_at__gt=timezone.now()
    )
    upload = get_object_or_404(own)
    if request.method not in ("GET", "HEAD", "PATCH", "DELETE"):
        return HttpResponseNotAllowed(["GET", "HEAD", "PATCH", "DELETE", "OPTIONS"])
    # A whole one changes no more, and whoever is storing it may hold the lock for an hour.
    is_settled = upload.recording_id or (uploads.is_whole(upload) and request.method != "DELETE")
    with nullcontext() if is_settled else uploads.locked(upload, _LOCK_WAIT_SECONDS):
        # Read again: whoever held the lock may have ended the upload.
        upload = get_object_or_404(own)
        if request.method == "DELETE":
            uploads.discard(own)
            return HttpResponse(status=204)
        uploads.secure(upload)
        response = _patch(request, upload) if request.method == "PATCH" else HttpResponse()
        _with_state(response, upload)
    if not upload.recording_id and int(response["Upload-Offset"]) >= upload.size_bytes:
        if request.method == "PATCH":
            store_if_quick(upload)
        elif request.method == "GET" and "respond-async" not in request.headers.get("Prefer", ""):
            store_upload(upload, wait_seconds=-1)
    return _outcome(get_object_or_404(own)) if request.method == "GET" else response


def _outcome(upload: Upload) -> HttpResponse:
    # A volunteer is not told what the team called it, which may be a runner's name.
    is_named = upload.is_duplicate and upload.place_id is None
    same = upload.recording.name if upload.recording and is_named else None
    body = {"recording": upload.recording_id, "duplicate_of": same, "note": _note(upload)}
    return _with_state(JsonResponse(body), upload)


def _note(upload: Upload) -> str | None:
    """Why a file that has arrived will not appear where it was dropped."""
    if not upload.recording or upload.place_id:
        return None
    if is_wholly_erased(upload.recording.event_id, upload.recording.sha256):
        return gettext("It shows a runner who was erased, and is not stored again.")
    if upload.is_raw and not upload.recording.is_raw:
        return gettext(
            "It is already a labelled clip, {name}, and stays one. To search it for other runners,"
            " open it under Clips and press “Find everyone in it”."
        ).format(name=upload.recording.name)
    return None


def _patch(request: RaceRequest, upload: Upload) -> HttpResponse:
    if request.content_type != "application/offset+octet-stream":
        return _refusal(415, "The content type must be application/offset+octet-stream.")
    offset = _whole_number(request, "Upload-Offset")
    if offset is None:
        return _refusal(400, "Upload-Offset must be a number of bytes.")
    if offset != uploads.received_bytes(upload):
        return _refusal(409, "That is not where the upload stands; ask with HEAD.")
    body_bytes = _whole_number(request, "Content-Length")
    if offset + (body_bytes or 0) > upload.size_bytes:
        return _refusal(413, "That is more than the size that the upload began with.")
    if offset < upload.size_bytes:
        try:
            # Django sees no body in a chunked request, which has no length.
            uploads.append(upload, request.META["wsgi.input"] if body_bytes is None else request)  # type: ignore[arg-type]
        except OSError as error:
            return _answer_to(request, error)
    return HttpResponse(status=204)

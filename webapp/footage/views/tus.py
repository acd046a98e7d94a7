"""tus 1.0 (tus.io/protocols/resumable-upload), with creation, termination and expiration."""

import base64
import errno
import re
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase, HttpResponseNotAllowed, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import http_date
from django.utils.translation import gettext, gettext_noop
from filelock import FileLock, Timeout

from webapp.accounts.models import Role
from webapp.footage import uploads
from webapp.footage.models import FILE_NAME_LENGTH, Upload
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Place, Race

VERSION = "1.0.0"
NO_ROOM = gettext_noop(
    "The server's disk has no room for this file; free some space and upload it again."
)


def _refusal(status: int, sentence: str) -> HttpResponse:
    return HttpResponse(sentence, status=status, content_type="text/plain; charset=utf-8")


def _tus(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def speaking_tus(request: RaceRequest, race: Race, **kwargs: Any) -> HttpResponseBase:
        if request.method == "POST":
            request.method = request.headers.get("X-HTTP-Method-Override", "POST").upper()
        response: HttpResponseBase
        if request.method == "OPTIONS":
            response = HttpResponse(status=204)
            response["Tus-Extension"] = "creation,termination,expiration"
            response["Tus-Max-Size"] = uploads.MAX_BYTES
        elif request.method != "GET" and request.headers.get("Tus-Resumable") != VERSION:
            response = _refusal(412, f"This server speaks tus {VERSION}; say so in Tus-Resumable.")
        else:
            response = view(request, race, **kwargs)
        response["Tus-Resumable"] = response["Tus-Version"] = VERSION
        response["Cache-Control"] = "no-store"
        return response

    return speaking_tus


def _whole_number(request: RaceRequest, header: str) -> int | None:
    text = request.headers.get(header, "")
    return int(text) if re.fullmatch(r"[0-9]{1,30}", text) else None


def _metadata_value(metadata: str, key: str) -> str:
    pairs = dict(pair.strip().partition(" ")[::2] for pair in metadata.split(","))
    return base64.b64decode(pairs.get(key, ""), validate=True).decode(errors="replace")


def _file_name(metadata: str) -> str:
    name = (
        re.sub(r"[\x00-\x1f]", " ", _metadata_value(metadata, "filename"))
        .replace("\\", "/")
        .strip("/ ")
    )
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
    metadata = request.headers.get("Upload-Metadata", "")
    try:
        name, is_raw = _file_name(metadata), _metadata_value(metadata, "kind") == "raw"
    except ValueError:
        return _refusal(400, "The values in Upload-Metadata must be base64.")
    uploads.discard(Upload.objects.filter(expires_at__lt=timezone.now()))
    if not uploads.has_room_for(size_bytes):
        return _refusal(507, gettext(NO_ROOM))
    upload = race.uploads.create(
        user_id=request.user.pk,
        name=name,
        size_bytes=size_bytes,
        metadata=metadata,
        place=place,
        # A volunteer could otherwise turn a stored clip into a raw recording, by sending it again.
        is_raw=is_raw and place is None,
        expires_at=uploads.expiry(),
    )
    uploads.finish_if_whole(upload)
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
    lock_path = get_object_or_404(own).lock_path
    try:
        with FileLock(lock_path, timeout=2):
            # Read again: whoever held the lock may have finished the upload.
            upload = get_object_or_404(own)
            if request.method == "DELETE":
                uploads.discard(own)
                return HttpResponse(status=204)
            if request.method == "PATCH":
                return _patch(request, upload)
            if request.method not in ("GET", "HEAD"):
                return HttpResponseNotAllowed(["GET", "HEAD", "PATCH", "DELETE", "OPTIONS"])
            # The server may have stopped between the last byte and storing the file.
            uploads.finish_if_whole(upload)
            # A volunteer is not told what the team called it, which may be a runner's name.
            is_named = upload.is_duplicate and place is None
            same = upload.recording.name if upload.recording and is_named else None
            body = {"recording": upload.recording_id, "duplicate_of": same}
            return _with_state(JsonResponse(body), upload)
    except Timeout:
        return _refusal(423, "Another request is writing to this upload; try again shortly.")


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
    if not upload.recording_id:
        try:
            # Django sees no body in a chunked request, which has no length.
            uploads.append(upload, request.META["wsgi.input"] if body_bytes is None else request)  # type: ignore[arg-type]
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            return _refusal(507, gettext(NO_ROOM))
        uploads.finish_if_whole(upload)
    return _with_state(HttpResponse(status=204), upload)

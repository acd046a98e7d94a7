"""Footage, behind the access rule, with the byte ranges that a browser needs in order to seek."""

import io
import stat
import zlib
from pathlib import PurePosixPath
from types import SimpleNamespace

from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from whitenoise.middleware import WhiteNoiseFileResponse
from whitenoise.responders import Response, SlicedFile, StaticFile

from webapp.footage.models import Recording, Track
from webapp.footage.scans import race_scans
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race

_BLOCK_BYTES = 128 * 1024


def _head(request: HttpRequest, name: str, size_bytes: int, content_type: str) -> Response:
    """WhiteNoise's status and headers. It is not asked for a body, which it reads from a path."""
    # What a name holds never changes.
    etag = f'"{zlib.crc32(name.encode()):x}-{size_bytes:x}"'
    headers = [("Content-Type", content_type), ("Accept-Ranges", "bytes"), ("ETag", etag)]
    status = SimpleNamespace(st_mode=stat.S_IFREG, st_size=size_bytes, st_mtime=0)
    method = "HEAD" if request.method == "GET" else request.method
    return StaticFile(name, headers, stat_cache={name: status}).get_response(method, request.META)


def serve_file(request: HttpRequest, file: FieldFile, content_type: str) -> HttpResponseBase:
    if not file.name:
        raise Http404
    try:
        stored = file.storage.open(file.name)
    except FileNotFoundError as error:
        raise Http404 from error
    size_bytes = stored.seek(0, io.SEEK_END)
    head = _head(request, file.name, size_bytes, content_type)
    headers = dict(head.headers)
    if request.method != "GET" or head.status not in (200, 206):
        stored.close()
        return WhiteNoiseFileResponse((), status=head.status, headers=headers)
    start = int(headers.get("Content-Range", "0").removeprefix("bytes ").partition("-")[0])
    body = SlicedFile(stored, start, start + int(headers["Content-Length"]) - 1)
    response = WhiteNoiseFileResponse(body, status=head.status, headers=headers)
    response.block_size = _BLOCK_BYTES
    return response


@race_view()
def preview(request: RaceRequest, race: Race, track_id: int, kind: str) -> HttpResponseBase:
    track = get_object_or_404(Track, pk=track_id, recording__event=race.event)
    if kind not in Track.PREVIEWS:
        raise Http404
    return serve_file(
        request, getattr(track, kind), "video/mp4" if "video" in kind else "image/jpeg"
    )


@race_view()
def scan_still(request: RaceRequest, race: Race, scan_id: int) -> HttpResponseBase:
    return serve_file(request, get_object_or_404(race_scans(race), pk=scan_id).still, "image/jpeg")


@race_view()
def original(request: RaceRequest, race: Race, clip_id: int) -> HttpResponseBase:
    return serve_original(request, get_object_or_404(race.clips, pk=clip_id).recording)


def serve_original(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    # Never shown in the browser: an upload could be anything, a page included.
    content_type = "application/octet-stream"
    response: HttpResponseBase
    if recording.grows_until:
        # Its own file is only its first piece so far.
        response = FileResponse(recording.source.open("rb"), content_type=content_type)
        response["Cache-Control"] = "private, no-store"
    else:
        response = serve_file(request, recording.file, content_type)
    name = PurePosixPath(recording.name).name
    response["Content-Disposition"] = content_disposition_header(True, name) or "attachment"
    return response

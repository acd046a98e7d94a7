"""Footage, behind the access rule, with the byte ranges that a browser needs in order to seek."""

from pathlib import PurePosixPath

from django.db.models.fields.files import FieldFile
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import MissingFileError, StaticFile

from webapp.footage.models import Recording, Track
from webapp.footage.scans import race_scans
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import Race


def serve_file(request: HttpRequest, file: FieldFile, content_type: str) -> HttpResponseBase:
    if not file:
        raise Http404
    try:
        stored = StaticFile(file.path, [("Content-Type", content_type), ("Accept-Ranges", "bytes")])
    except MissingFileError as error:
        raise Http404 from error
    return WhiteNoiseMiddleware.serve(stored, request)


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
    response = serve_file(request, recording.file, "application/octet-stream")
    name = PurePosixPath(recording.name).name
    response["Content-Disposition"] = content_disposition_header(True, name) or "attachment"
    return response

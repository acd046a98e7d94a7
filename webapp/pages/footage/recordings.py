"""A race's raw recordings, by camera, and the questions that they raise."""

from functools import partial
from itertools import groupby
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Max, Q, QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.actions import cameras
from webapp.actions.core import event_action
from webapp.actions.deletion import delete_recording
from webapp.footage import scans
from webapp.footage.models import Scan
from webapp.footage.progress import scan_progress, unfinished_jobs
from webapp.jobs import queue
from webapp.jobs.models import PENDING, Job
from webapp.live.state import filming_of
from webapp.pages.based_on import BasedOnForm
from webapp.pages.footage.frame import footage_page, refusal_as_message, say_deleted
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import NAME_LENGTH, Place, Race


def _places(race: Race) -> list[Place]:
    return list(dict.fromkeys(point.place for point in race.points.select_related("place")))


@race_view()
def recording_list(request: RaceRequest, race: Race) -> HttpResponseBase:
    return _show(request)


def _listed(race: Race, opened: str) -> QuerySet[Scan]:
    """A live camera makes hundreds of files. Unless it is opened, few are worth a row."""
    own = scans.race_scans(race)
    live = own.filter(recording__is_live=True)
    newest = live.order_by().values("recording__camera").annotate(last=Max("pk")).values("last")
    failed = Job.objects.filter(race__event=race.event_id, status=Job.Status.FAILED)
    failed_ids = {each.get("scan") for each in failed.values_list("arguments", flat=True)}
    return own.filter(
        Q(recording__is_live=False)
        | Q(pk__in=newest)
        | Q(pk__in=failed_ids - {None})
        | Q(recording__camera=int(opened) if opened.isdecimal() and len(opened) < 10 else 0)
    )


def _show(request: RaceRequest, refused_id: int | None = None) -> HttpResponseBase:
    """The form of the recording `refused_id` keeps what was typed."""
    race = request.race
    own = _listed(race, request.GET.get("files_of", "")).select_related(
        "recording__camera__place", "recording__camera__setup"
    )
    rows = scan_progress(list(own.order_by("recording__camera", "camera_time", "recording__name")))
    recovered = own.filter(recording__recovered_index__isnull=False).exclude(part_count=None)
    matching = Job.objects.filter(kind="match_camera", race__event=race.event, status__in=PENDING)
    # An upload may yet turn out to be raw.
    unmeasured = race.jobs.filter(kind="embed", status__in=PENDING, clip__track=None)
    by_camera = groupby(rows, lambda row: row.scan.recording.camera)
    return footage_page(
        request,
        "footage/recordings.html",
        cameras=[
            (camera, list(own_rows), camera and filming_of(camera))
            for camera, own_rows in by_camera
        ],
        is_busy=any(row.outlook for row in rows) or matching.exists() or unmeasured.exists(),
        places=_places(race),
        recovered_ids=set(recovered.values_list("pk", flat=True)),
        refused_id=refused_id,
    )


class RecordingForm(BasedOnForm):
    camera = forms.CharField(max_length=NAME_LENGTH, required=False)
    camera_time = forms.DateTimeField(required=False)
    carry_on = forms.BooleanField(required=False)

    def __init__(self, request: RaceRequest) -> None:
        super().__init__(request.POST)
        places = Place.objects.filter(pk__in=request.race.points.values("place"))
        self.fields["place"] = forms.ModelChoiceField(places, required=False)


@race_view()
@require_POST
def change_recording(request: RaceRequest, race: Race, scan_id: int) -> HttpResponseBase:
    scan = get_object_or_404(scans.race_scans(race), pk=scan_id)
    action = request.POST.get("action")
    with refusal_as_message(request):
        if action == "retry":
            queue.retry(unfinished_jobs([scan]))
        elif action == "cancel":
            queue.cancel(unfinished_jobs([scan]))
        elif action == "delete":
            recording = scan.recording
            delete_recording(recording)
            say_deleted(request, recording)
        else:
            form = RecordingForm(request)
            if not form.is_valid():
                raise InputError(
                    gettext("Choose a place of this race, and give the time with its date.")
                )
            if not form.saved_by(partial(_describe, scan, form.cleaned_data)):
                messages.error(
                    request, " ".join(str(e) for own in form.errors.values() for e in own)
                )
                return _show(request, scan.pk)
    return redirect("recordings", race.pk)


def _describe(
    scan: Scan, values: dict[str, Any], wanted: dict[str, Any], based_on: dict[str, Any]
) -> None:
    with event_action(scan.recording.event_id):
        if wanted.get("camera_time"):
            cameras.set_first_frame(scan, values["camera_time"], values["carry_on"], based_on)
        if values["place"] and wanted.keys() & {"place", "camera"}:
            cameras.place_recording(scan, values["place"], values["camera"], based_on)

"""A race's raw recordings, by camera, and the questions that they raise."""

from itertools import groupby

from django import forms
from django.contrib import messages
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.actions.footage import delete_recording
from webapp.footage import scans
from webapp.footage.models import Scan
from webapp.footage.progress import scan_progress, unfinished_jobs
from webapp.footage.stretches import same_camera
from webapp.jobs import queue
from webapp.jobs.models import PENDING, Job
from webapp.pages.footage.frame import footage_page
from webapp.races.access import RaceRequest, race_view
from webapp.races.models import NAME_LENGTH, Place, Race


def _places(race: Race) -> list[Place]:
    return list(dict.fromkeys(point.place for point in race.points.select_related("place")))


@race_view()
def recording_list(request: RaceRequest, race: Race) -> HttpResponseBase:
    own = scans.race_scans(race).select_related(
        "recording__camera__place", "recording__camera__setup"
    )
    rows = scan_progress(list(own.order_by("recording__camera", "camera_time", "recording__name")))
    matching = Job.objects.filter(kind="match_camera", race__event=race.event, status__in=PENDING)
    # An upload may yet turn out to be raw.
    unmeasured = race.jobs.filter(kind="embed", status__in=PENDING, clip__track=None)
    by_camera = groupby(rows, lambda row: row.scan.recording.camera)
    return footage_page(
        request,
        "footage/recordings.html",
        cameras=[(camera, list(own_rows)) for camera, own_rows in by_camera],
        is_busy=any(row.outlook for row in rows) or matching.exists() or unmeasured.exists(),
        places=_places(race),
    )


class RecordingForm(forms.Form):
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
    try:
        if action == "retry":
            queue.retry(unfinished_jobs([scan]))
        elif action == "cancel":
            queue.cancel(unfinished_jobs([scan]))
        elif action == "delete":
            delete_recording(scan.recording)
        else:
            _describe(scan, RecordingForm(request))
    except InputError as error:
        messages.error(request, str(error))
    return redirect("recordings", race.pk)


def _describe(scan: Scan, form: RecordingForm) -> None:
    if not form.is_valid():
        raise InputError(gettext("Choose a place of this race, and give the time with its date."))
    values, recording = form.cleaned_data, scan.recording
    if values["camera_time"] and scan.part_count and values["camera_time"] != scan.camera_time:
        scans.set_camera_time(scan, values["camera_time"], values["carry_on"])
    if values["place"]:
        camera = scans.camera_at(values["place"], values["camera"])
        if camera != recording.camera:
            # One answer serves the files that came in the same folder.
            alike = [] if recording.camera or not recording.folder else same_camera(scan)
            scans.give_camera(list({scan, *alike}), camera)

"""One clip: watching it, and saying who its runner is."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.video import FPS
from webapp.actions.consequences import labels_changed
from webapp.actions.footage import choose_track
from webapp.analysis.results import clip_results
from webapp.analysis.status import model_status
from webapp.footage.intake import delete_clips
from webapp.footage.scans import begin_scan
from webapp.footage.stages import add_outlooks, with_state
from webapp.jobs.kinds import URGENT
from webapp.jobs.models import Job
from webapp.jobs.outlook import outlooks
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


@race_view()
def clip_page(request: RaceRequest, race: Race, clip_id: int) -> HttpResponseBase:
    clip = get_object_or_404(with_state(clip_results(race)), pk=clip_id)
    add_outlooks([clip])
    previews = clip.jobs.filter(kind="preview")
    # Previews wait behind every clip's prediction, unless someone is looking.
    previews.filter(status=Job.Status.WAITING, priority__gt=URGENT).update(priority=URGENT)
    preview_job = previews.exclude(status=Job.Status.DONE).first()
    return race_page(
        request,
        "footage/clip.html",
        "clips",
        clip=clip,
        tracks=list(clip.recording.tracks.filter(passage=None).defer("boxes")),
        track_seconds=clip.track and len(clip.track.box_array) / FPS,
        start_seconds=clip.track and clip.track.start_frame / FPS,
        preview_job=preview_job,
        preview_outlook=preview_job and outlooks([preview_job.pk]).get(preview_job.pk),
        points=race.points.all(),
        status=model_status(race),
    )


@race_view()
@require_POST
def pick_runner(request: RaceRequest, race: Race, clip_id: int, track_id: int) -> HttpResponseBase:
    clip = get_object_or_404(race.clips, pk=clip_id, passage=None)
    choose_track(clip, get_object_or_404(clip.recording.tracks, pk=track_id))
    return redirect(clip)


@race_view()
@require_POST
def scan_instead(request: RaceRequest, race: Race, clip_id: int) -> HttpResponseBase:
    """For a raw recording that was short enough to be taken for one runner's clip."""
    with transaction.atomic():
        begin_scan(race, get_object_or_404(race.clips, pk=clip_id).recording)
        labels_changed(race)
    return redirect("recordings", race.pk)


@race_view()
@require_POST
def remove_clip(request: RaceRequest, race: Race, clip_id: int) -> HttpResponseBase:
    name = get_object_or_404(race.clips, pk=clip_id, passage=None).recording.name
    with transaction.atomic():
        delete_clips(race.clips.filter(pk=clip_id))
        labels_changed(race)
    messages.success(request, gettext("{name} is deleted.").format(name=name))
    return redirect("clips", race.pk)

"""One clip: watching it, and saying who its runner is."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from ml.video import FPS
from webapp.actions import footage
from webapp.actions.deletion import delete_clip
from webapp.analysis.results import clip_results
from webapp.analysis.status import model_status
from webapp.footage.stages import add_outlooks, with_state
from webapp.jobs.models import Job
from webapp.jobs.outlook import outlooks
from webapp.jobs.queue import hurry
from webapp.pages.footage.frame import refusal_as_message, say_deleted
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race


@race_view()
def clip_page(request: RaceRequest, race: Race, clip_id: int) -> HttpResponseBase:
    return show_clip(request, clip_id)


def show_clip(request: RaceRequest, clip_id: int, **refused: Any) -> HttpResponseBase:
    """`refused` has the `bib` and the `point` that were typed and not saved."""
    race = request.race
    clip = get_object_or_404(with_state(clip_results(race)), pk=clip_id)
    add_outlooks([clip])
    previews = clip.jobs.filter(kind="preview")
    # Previews wait behind every clip's prediction, unless someone is looking.
    hurry(previews)
    preview_job = previews.exclude(status=Job.Status.DONE).first()
    return race_page(
        request,
        "footage/clip.html",
        "clips",
        clip=clip,
        tracks=list(clip.own_tracks.defer("boxes")),
        track_seconds=clip.track and len(clip.track.box_array) / FPS,
        start_seconds=clip.track and clip.track.start_frame / FPS,
        preview_job=preview_job,
        preview_outlook=preview_job and outlooks([preview_job.pk]).get(preview_job.pk),
        points=race.points.all(),
        typed_bib=refused.get("bib", clip.bib),
        typed_point=refused.get("point", clip.point),
        status=model_status(race),
    )


@race_view()
@require_POST
def pick_runner(request: RaceRequest, race: Race, clip_id: int, track_id: int) -> HttpResponseBase:
    clip, shown = get_object_or_404(race.clips, pk=clip_id), request.POST.get("based_on")
    based_on = None if shown is None else {"track_id": int(shown) if shown.isdecimal() else None}
    with refusal_as_message(request):
        footage.choose_track(clip, get_object_or_404(clip.own_tracks, pk=track_id), based_on)
    return redirect(clip)


@race_view()
@require_POST
def scan_instead(request: RaceRequest, race: Race, clip_id: int) -> HttpResponseBase:
    """For a raw recording that was short enough to be taken for one runner's clip."""
    with refusal_as_message(request):
        footage.scan_instead(race, get_object_or_404(race.clips, pk=clip_id).recording)
    return redirect("recordings", race.pk)


@race_view()
@require_POST
def remove_clip(request: RaceRequest, race: Race, clip_id: int) -> HttpResponseBase:
    clip = get_object_or_404(race.clips, pk=clip_id)
    with refusal_as_message(request):
        delete_clip(clip)
        say_deleted(request, clip.recording)
    return redirect("clips", race.pk)

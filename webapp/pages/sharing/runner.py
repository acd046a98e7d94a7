"""A runner's own link: giving it out, what it shows, and erasing the runner."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache

from ml.errors import InputError
from ml.tracking.previews import poster
from webapp.accounts.models import Role
from webapp.actions import erasure, links
from webapp.analysis.results import clip_results
from webapp.board.moments import moment_of
from webapp.board.ranking import ranking_of
from webapp.board.rows import runner_forecast
from webapp.footage.models import Track
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race, Runner
from webapp.sharing.keepsakes import is_ready
from webapp.sharing.models import RunnerLink
from webapp.sharing.progress import progress_of
from webapp.storage.files import StoredVideo
from webapp.transfer.files import serve_file

# Of the board's row. Its alarms are mostly missed splits, and would frighten those at home.
_SHOWN_TO_FAMILY = ("last_point", "last_seen", "last_is_doubted", "missed_cutoff", "arrivals")


@race_view(read=Role.EDITOR)
def privacy(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner = get_object_or_404(race.runners, pk=runner_id)
    if request.method == "POST":
        if request.POST.get("action") == "revoke":
            links.revoke_runner(runner)
            messages.success(request, gettext("That link no longer works."))
        else:
            links.link_runner(runner)
        return redirect("runner_privacy", race.pk, runner.pk)
    link = RunnerLink.objects.filter(runner=runner).first()
    return race_page(
        request,
        "sharing/runner_privacy.html",
        "runners",
        runner=runner,
        address=link and link.address(request),
        clip_count=erasure.own_clips(runner).count(),
        other_races=[each for each in erasure.races_that_filmed(runner) if each != race],
        remaining=erasure.still_shown(runner),
    )


@race_view(read=Role.OWNER)
def erase(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner = get_object_or_404(race.runners, pk=runner_id)
    if request.method != "POST":
        return redirect("runner_privacy", race.pk, runner.pk)
    erasure.erase_runner(runner)
    messages.success(request, gettext("The runner is erased."))
    return redirect("erased_runners", race.pk)


@login_not_required
def own_race(request: HttpRequest, runner_token: str) -> HttpResponseBase:
    runner = RunnerLink.opened_by(runner_token).runner
    timezone.activate(runner.race.event.zone)
    shared = clip_results(runner.race).filter(pk__in=links.shared_clips(runner))
    clips = list(shared.select_related("track").order_by("point__order", "pk"))
    for clip in clips:
        clip.is_ready = is_ready(clip)
        clip.is_coming = not clip.is_ready and links.request_blurring(clip)
    latest = next((clip for clip in reversed(clips) if clip.is_ready), None)
    poster_path = latest and reverse("own_poster", args=[runner_token, latest.pk])
    ranking = ranking_of(runner.race)
    result = ranking.result_of(runner.pk)
    context = {
        "race": runner.race,
        "runner": runner,
        "token": runner_token,
        "result": result,
        "progress": result and progress_of(ranking, result, None, with_doubted=True),
        "clips": clips,
        "poster_address": poster_path and request.build_absolute_uri(poster_path),
        "is_waiting": any(clip.is_coming for clip in clips),
    }
    return render(request, "sharing/own_race.html", context | _forecast(runner))


def _forecast(runner: Runner) -> dict[str, Any]:
    """Only while the race is under way."""
    moment = moment_of(runner.race)
    if not (moment and moment.is_live):
        return {}
    snapshot = moment.standing.snapshot
    if (row := snapshot.row_of(runner.pk)) is None:
        return {}
    forecast = runner_forecast(moment.standing, row)
    return {"row": {name: forecast.get(name) for name in _SHOWN_TO_FAMILY}, "gun": snapshot.gun}


def _ready_track(runner_token: str, clip_id: int) -> Track:
    """The one file that a link can reach. Until it is made there is nothing in its place."""
    runner = RunnerLink.opened_by(runner_token).runner
    clip = get_object_or_404(links.shared_clips(runner), pk=clip_id)
    if not (clip.track and is_ready(clip)):
        raise Http404
    return clip.track


@login_not_required
def own_clip(request: HttpRequest, runner_token: str, clip_id: int) -> HttpResponseBase:
    return serve_file(request, _ready_track(runner_token, clip_id).shared_video, "video/mp4")


@login_not_required
@never_cache
def own_poster(request: HttpRequest, runner_token: str, clip_id: int) -> HttpResponseBase:
    """For the preview that a chat program shows of the link."""
    name = _ready_track(runner_token, clip_id).shared_video.name or ""
    try:
        return HttpResponse(poster(StoredVideo(name)), content_type="image/jpeg")
    except (InputError, FileNotFoundError) as error:
        raise Http404 from error

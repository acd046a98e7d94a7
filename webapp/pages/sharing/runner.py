"""A runner's own link: giving it out, what it shows, and erasing the runner."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext

from webapp.accounts.models import Role
from webapp.actions import erasure, links
from webapp.analysis.results import clip_results
from webapp.board.moments import moment_of
from webapp.board.ranking import ranking_of
from webapp.board.rows import runner_forecast
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race, Runner
from webapp.sharing.models import RunnerLink
from webapp.sharing.progress import progress_of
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
        clip.is_coming = not clip.track.shared_video and links.request_blurring(clip)
    ranking = ranking_of(runner.race)
    result = ranking.result_of(runner.pk)
    context = {
        "race": runner.race,
        "runner": runner,
        "token": runner_token,
        "result": result,
        "progress": result and progress_of(ranking, result, None, with_doubted=True),
        "clips": clips,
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


@login_not_required
def own_clip(request: HttpRequest, runner_token: str, clip_id: int) -> HttpResponseBase:
    """The one file that a link can reach. Until it is made there is nothing in its place."""
    runner = RunnerLink.opened_by(runner_token).runner
    track = get_object_or_404(links.shared_clips(runner), pk=clip_id).track
    assert track
    return serve_file(request, track.shared_video, "video/mp4")

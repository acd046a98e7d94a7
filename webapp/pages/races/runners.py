from collections.abc import Collection
from functools import partial

from django.contrib import messages
from django.db.models import F, prefetch_related_objects
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import dateformat
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.actions.core import Gone
from webapp.actions.impact import of_deleting_runner, of_moving_runner
from webapp.actions.runners import add_runner, delete_runner, edit_runner, move_runner
from webapp.actions.times import type_times
from webapp.analysis.results import clip_results
from webapp.base.paging import page_of, search_text
from webapp.board.ranking import ranking_of
from webapp.pages.races.forms import MoveForm, RunnerDetailsForm, RunnerForm, SplitsForm
from webapp.races.access import RaceRequest, race_page, race_view, runner_of_event
from webapp.races.models import Race, Runner, Sighting, Split
from webapp.races.search import runners_matching
from webapp.stations.drops import drops_of_runners


@race_view()
def runner_list(request: RaceRequest, race: Race) -> HttpResponseBase:
    form, added = RunnerForm(request.POST or None), []
    if form.saved_by(lambda wanted, _: added.append(add_runner(race, wanted))):
        return redirect(added[0])
    query, is_by_name = search_text(request), request.GET.get("sort") == "name"
    runners = race.runners.filter(runners_matching(query))
    if is_by_name:
        runners = runners.order_by("folded_name", "pk")
    page = page_of(request, runners)
    splits = Split.objects.filter(runner__in=[runner.pk for runner in page]).order_by(
        "point__order"
    )
    latest = {
        row["runner"]: row
        for row in splits.values("runner", "point__name", "in_seconds", "out_seconds")
    }
    rows = [(runner, latest.get(runner.pk)) for runner in page]
    return race_page(
        request,
        "races/runners.html",
        "runners",
        page=page,
        rows=rows,
        query=query,
        is_by_name=is_by_name,
        form=form,
    )


@race_view()
def runner_page(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner = runner_of_event(race, runner_id)
    if runner.race_id != race.pk:
        if request.method == "POST":
            sentence = gettext(
                "Someone changed this while your page was open, so nothing was saved."
            )
            messages.error(request, sentence)
        return redirect(runner)
    runner.race = race
    if request.method != "POST":
        # Several parts of the page list them. A write reads its own, under the lock.
        prefetch_related_objects([race], "points")
    saving = request.POST.get("save")
    details = RunnerDetailsForm(runner, request.POST if saving == "details" else None)
    times = SplitsForm(runner, request.POST if saving == "splits" else None)
    if details.saved_by(partial(edit_runner, runner)) or times.saved_by(
        lambda wanted, shown: type_times(
            race, times.by_key(wanted), request.user.pk, times.by_key(shown)
        )
    ):
        messages.success(request, gettext("Saved."))
        if details.is_bound and details.wanted().get("status") == "" and _is_finished(runner):
            sentence = gettext("They count as finished while they have a time at the finish.")
            messages.warning(request, sentence)
        return redirect(runner)
    move_form = MoveForm(race)
    clips = list(clip_results(race).filter(runner=runner))
    rows = [
        {
            "point": point,
            "split": times.splits.get(point.pk),
            "fields": [times[f"in_{point.pk}"], times[f"out_{point.pk}"]],
            "clips": [clip for clip in clips if clip.point_id == point.pk],
        }
        for point in times.points
    ]
    return race_page(
        request,
        "races/runner.html",
        "runners",
        runner=runner,
        result=ranking_of(race).result_of(runner.pk),
        details=details,
        times=times,
        move=move_form,
        moves=[(each, of_moving_runner(runner, each)) for each in move_form.others],
        deletion=of_deleting_runner(runner),
        rows=rows,
        sightings=_sightings(runner, times.splits.values()),
        notes=runner.notes.select_related("place") if request.can_edit else [],
        drops=drops_of_runners([runner.pk]) if request.can_edit else [],
    )


def _is_finished(runner: Runner) -> bool:
    return Runner.objects.filter(pk=runner.pk, status=Runner.Status.FINISHED).exists()


def _sightings(
    runner: Runner, splits: Collection[Split]
) -> list[tuple[Sighting, float | None, int]]:
    """Each with its CRT, and the id of the one that is in use at its point, or 0."""
    in_use = {(s.point_id, "in"): s.in_sighting_id for s in splits}
    in_use |= {(s.point_id, "out"): s.out_sighting_id for s in splits}
    sightings = runner.sightings.select_related("place", "point", "created_by")
    start = runner.start
    return [
        (each, each.crt_seconds(start), in_use.get((each.point_id or 0, each.side)) or 0)
        for each in sightings.order_by(F("point__order").asc(nulls_last=True), "side", "pk")
    ]


@race_view()
@require_POST
def move(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner, form = get_object_or_404(race.runners, pk=runner_id), MoveForm(race, request.POST)
    if not form.is_valid():
        messages.error(request, gettext("Choose another race of this event."))
        return redirect(runner)
    old_start = runner.start
    try:
        runner = move_runner(runner, form.cleaned_data["race"])
    except Gone:
        raise
    except InputError as error:
        messages.error(request, str(error))
        return redirect(runner)
    messages.success(
        request, gettext("{runner} is now in {race}.").format(runner=runner, race=runner.race)
    )
    # Only a person knows which gun they set off with.
    if old_start and runner.start and old_start != runner.start and runner.sightings.exists():
        sentence = gettext(
            "Their times now count from the start of {race}, {new}. If they set off on {old},"
            " enter that as their own start, or their position and forecast will be wrong."
        )
        old, new = (
            dateformat.format(each.astimezone(race.event.zone), "D j M, H:i")
            for each in (old_start, runner.start)
        )
        messages.warning(request, sentence.format(race=runner.race, old=old, new=new))
    return redirect(runner)


@race_view()
@require_POST
def remove_runner(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner = get_object_or_404(race.runners, pk=runner_id)
    delete_runner(runner)
    messages.success(
        request,
        gettext("{runner} is deleted. Their sightings and clips wait under their bib.").format(
            runner=runner
        ),
    )
    return redirect("runners", race.pk)

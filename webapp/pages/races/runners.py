from collections.abc import Iterable

from django.contrib import messages
from django.db import transaction
from django.db.models import F, Q
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.actions.consequences import times_changed
from webapp.actions.runners import add_runner, delete_runner, move_runner, save_runner
from webapp.analysis.results import clip_results
from webapp.base.paging import page_of, search_text
from webapp.pages.races.forms import MoveForm, RunnerDetailsForm, SplitsForm
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race, Runner, Sighting, Split
from webapp.races.runner_form import RunnerForm
from webapp.races.splits import type_time


@race_view()
def runner_list(request: RaceRequest, race: Race) -> HttpResponseBase:
    form = RunnerForm(request.POST or None, instance=Runner(race=race))
    if form.is_valid():
        add_runner(form.instance)
        return redirect(form.instance)
    query, runners = search_text(request), race.runners.all()
    if query:
        runners = runners.filter(Q(bib__iexact=query) | Q(name__icontains=query))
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
        request, "races/runners.html", "runners", page=page, rows=rows, query=query, form=form
    )


@race_view()
def runner_page(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner = get_object_or_404(race.runners, pk=runner_id)
    saving = request.POST.get("save")
    details = RunnerDetailsForm(
        request.POST if saving == "details" else None, instance=race.runners.get(pk=runner_id)
    )
    times = SplitsForm(runner, request.POST if saving == "splits" else None)
    if details.is_valid() or times.is_valid():
        if details.is_bound:
            save_runner(details.instance, details.changed_data, runner.bib)
        else:
            with transaction.atomic():
                for point, side, seconds in times.changes():
                    type_time(runner, point, side, seconds, request.user.pk)
                times_changed(race)
        messages.success(request, "Saved.")
        return redirect(runner)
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
        details=details,
        move=MoveForm(race),
        rows=rows,
        sightings=_sightings(runner, times.splits.values()),
    )


def _sightings(
    runner: Runner, splits: Iterable[Split]
) -> list[tuple[Sighting, float | None, bool]]:
    """Each with its CRT, and whether it is a split."""
    accepted = {pk for split in splits for pk in (split.in_sighting_id, split.out_sighting_id)}
    sightings = runner.sightings.select_related("place", "point", "created_by")
    start = runner.start
    return [
        (each, each.crt_seconds(start), each.pk in accepted)
        for each in sightings.order_by(F("point__order").asc(nulls_last=True), "side", "pk")
    ]


@race_view()
@require_POST
@transaction.atomic
def move(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner, form = get_object_or_404(race.runners, pk=runner_id), MoveForm(race, request.POST)
    if not form.is_valid():
        messages.error(request, gettext("Choose another race of this event."))
        return redirect(runner)
    try:
        move_runner(runner, form.cleaned_data["race"])
    except InputError as error:
        messages.error(request, str(error))
        return redirect(runner)
    messages.success(
        request, gettext("{runner} is now in {race}.").format(runner=runner, race=runner.race)
    )
    return redirect(runner)


@race_view()
@require_POST
def remove_runner(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    runner = get_object_or_404(race.runners, pk=runner_id)
    delete_runner(runner)
    messages.success(
        request,
        gettext("{runner} and their splits are deleted. Their clips are kept.").format(
            runner=runner
        ),
    )
    return redirect("runners", race.pk)

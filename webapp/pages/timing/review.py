"""The page on which a person settles doubted splits, disagreements and unknown bibs."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from ml.errors import InputError
from webapp.actions.core import Stale, event_action
from webapp.actions.runners import add_runner
from webapp.actions.times import choose, confirm_split, settle_waiting, type_times
from webapp.base.formats import duration
from webapp.base.paging import page_of
from webapp.pages.back import go_back
from webapp.pages.races.fields import ElapsedField
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race, Side, Sighting, Split
from webapp.races.sightings import waiting_sightings
from webapp.timing import review as to_review

_LABELS = {
    "doubted": gettext_lazy("Doubted splits"),
    "disputed": gettext_lazy("Disagreements"),
    "unknown": gettext_lazy("Unknown bibs"),
    "unused": gettext_lazy("Unused sightings"),
}


@race_view()
def review(request: RaceRequest, race: Race) -> HttpResponseBase:
    counts = to_review.review_counts(race)
    kind = request.GET.get("show", "")
    if not counts.get(kind):
        kind = next((each for each, count in counts.items() if count), "")
    rows: list[Any]
    if kind == "doubted":
        page = page_of(request, to_review.doubted(race))
        rows = to_review.with_neighbours(list(page))
    elif kind == "disputed":
        page = page_of(request, to_review.disputed(race))
        rows = to_review.disagreements(race, list(page))
    elif kind == "unused":
        rows = list(page := page_of(request, to_review.unused(race)))
    else:
        page = page_of(request, to_review.unknown_bibs(race))
        latest = Sighting.objects.select_related("place").in_bulk([row["latest"] for row in page])
        rows = [(latest[row["latest"]], row["count"]) for row in page]
    kinds = [(each, _LABELS[each], count) for each, count in counts.items() if count]
    return race_page(
        request, "timing/review.html", "timing", kind=kind, kinds=kinds, page=page, rows=rows
    )


def _back(request: RaceRequest, race: Race) -> HttpResponseBase:
    return go_back(request, reverse("review_timing", args=[race.pk]))


@race_view()
@require_POST
def settle_split(request: RaceRequest, race: Race, split_id: int) -> HttpResponseBase:
    """Saves the times that were changed, or confirms the split if none was."""
    splits = Split.objects.filter(runner__race=race).select_related("runner", "point")
    split = get_object_or_404(splits, pk=split_id)
    try:
        typed = _settle(request, split)
    except (ValidationError, InputError) as error:
        messages.error(
            request,
            gettext("{runner} at {point}: {messages}").format(
                runner=split.runner, point=split.point, messages=_refusal(error)
            ),
        )
        return _back(request, race)
    outcome = (
        gettext("The time of {runner} at {point} is corrected.")
        if typed
        else gettext("The time of {runner} at {point} is confirmed.")
    )
    messages.success(request, outcome.format(runner=split.runner, point=split.point))
    return _back(request, race)


def _settle(request: RaceRequest, split: Split) -> bool:
    """Returns whether any time was changed."""
    field, typed, shown = ElapsedField(required=False), {}, {}
    for side in (side for side in Side.values if side in request.POST):
        key = (split.runner_id, split.point_id, side)
        stored = getattr(split, f"{side}_seconds")
        shown[key] = field.clean(request.POST.get(f"initial-{side}", field.prepare_value(stored)))
        if request.POST[side].strip() != duration(shown[key]):
            typed[key] = field.clean(request.POST[side])
    if typed:
        type_times(request.race, typed, request.user.pk, shown)
    else:
        confirm_split(split, {f"{side}_seconds": seconds for (*_, side), seconds in shown.items()})
    return bool(typed)


def _refusal(error: ValidationError | InputError) -> str:
    if isinstance(error, ValidationError):
        return error.messages[0]
    sentences = [str(error)]
    for theirs, yours in error.conflicts.values() if isinstance(error, Stale) else ():
        sentences.append(gettext("It is now “{theirs}”.").format(theirs=duration(theirs)))
        if yours:
            sentences.append(gettext("You typed “{yours}”.").format(yours=duration(yours)))
    return " ".join(sentences)


@race_view()
@require_POST
def choose_sighting(request: RaceRequest, race: Race, sighting_id: int) -> HttpResponseBase:
    sightings = Sighting.objects.filter(runner__race=race, point__race=race)
    sighting = get_object_or_404(sightings, pk=sighting_id)
    in_use = request.POST.get("in_use", "")
    try:
        choose(race, sighting, int(in_use) if in_use.isdecimal() and len(in_use) < 20 else None)
    except InputError as error:
        messages.error(request, str(error))
        return _back(request, race)
    messages.success(
        request,
        gettext("The time of {runner} at {point} is chosen.").format(
            runner=sighting.runner, point=sighting.point
        ),
    )
    return _back(request, race)


@race_view()
@require_POST
def settle_bib(request: RaceRequest, race: Race) -> HttpResponseBase:
    bib, meant = (request.POST.get(name, "").replace("\0", "") for name in ("bib", "meant"))
    try:
        with event_action(race.event_id):
            outcome = _settle_bib(race, bib, meant.strip(), request.POST.get("action"))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, outcome)
    return _back(request, race)


def _settle_bib(race: Race, bib: str, meant: str, action: str | None) -> str:
    waiting = waiting_sightings(race).filter(lookup_bib=bib)
    if not waiting.exists():
        return gettext("Bib {bib} is already settled.").format(bib=bib)
    if action == "discard":
        settle_waiting(race, waiting, None)
        return gettext("The sightings of bib {bib} are set aside.").format(bib=bib)
    runner = race.runners.exclude(bib="").filter(bib=bib if action == "add" else meant).first()
    if action == "add":
        runner = runner or add_runner(race, {"bib": bib})
    if runner is None:
        sentence = gettext("No runner of this race has the bib “{meant}”.")
        raise InputError(sentence.format(meant=meant))
    settle_waiting(race, waiting, runner)
    return gettext("The sightings of bib {bib} now belong to {runner}.").format(
        bib=bib, runner=runner
    )

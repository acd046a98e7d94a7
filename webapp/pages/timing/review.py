"""The page on which a person settles doubted splits, disagreements and unknown bibs."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from webapp.actions.consequences import times_changed, timing_changed
from webapp.base.formats import duration
from webapp.base.paging import page_of
from webapp.pages.races.forms import ElapsedField
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race, Runner, Side, Sighting, Split
from webapp.races.sightings import give_to_runner, waiting_sightings
from webapp.races.splits import choose, type_time
from webapp.timing import review as to_review

_LABELS = {
    "doubted": gettext_lazy("Doubted splits"),
    "disputed": gettext_lazy("Disagreements"),
    "unknown": gettext_lazy("Unknown bibs"),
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
    else:
        page = page_of(request, to_review.unknown_bibs(race))
        latest = Sighting.objects.select_related("place").in_bulk([row["latest"] for row in page])
        rows = [(latest[row["latest"]], row["count"]) for row in page]
    kinds = [(each, _LABELS[each], count) for each, count in counts.items() if count]
    return race_page(
        request, "timing/review.html", "timing", kind=kind, kinds=kinds, page=page, rows=rows
    )


def _back(request: RaceRequest, race: Race) -> HttpResponseBase:
    address = request.POST.get("back", "")
    is_ours = address.startswith("/") and url_has_allowed_host_and_scheme(address, None)
    return redirect(address if is_ours else reverse("review_timing", args=[race.pk]))


@race_view()
@require_POST
@transaction.atomic
def settle_split(request: RaceRequest, race: Race, split_id: int) -> HttpResponseBase:
    """Saves the times that were changed, or confirms the split if none was."""
    splits = Split.objects.filter(runner__race=race).select_related("runner", "point")
    split, field = get_object_or_404(splits, pk=split_id), ElapsedField(required=False)
    try:
        typed = {
            side: field.clean(request.POST[side])
            for side in Side.values
            if side in request.POST
            and request.POST[side].strip() != duration(getattr(split, f"{side}_seconds"))
        }
    except ValidationError as error:
        messages.error(
            request,
            gettext("{runner} at {point}: {messages}").format(
                runner=split.runner, point=split.point, messages=error.messages[0]
            ),
        )
        return _back(request, race)
    for side, seconds in typed.items():
        type_time(split.runner, split.point, side, seconds, request.user.pk)
    if not typed:
        to_review.confirm(split)
    times_changed(race)
    outcome = (
        gettext("The time of {runner} at {point} is corrected.")
        if typed
        else gettext("The time of {runner} at {point} is confirmed.")
    )
    messages.success(request, outcome.format(runner=split.runner, point=split.point))
    return _back(request, race)


@race_view()
@require_POST
@transaction.atomic
def choose_sighting(request: RaceRequest, race: Race, sighting_id: int) -> HttpResponseBase:
    sightings = Sighting.objects.filter(runner__race=race, point__race=race)
    sighting = get_object_or_404(sightings, pk=sighting_id)
    assert sighting.runner and sighting.point
    choose(sighting.runner, sighting.point, sighting.side, sighting)
    times_changed(race)
    messages.success(
        request,
        gettext("The time of {runner} at {point} is chosen.").format(
            runner=sighting.runner, point=sighting.point
        ),
    )
    return _back(request, race)


@race_view()
@require_POST
@transaction.atomic
def settle_bib(request: RaceRequest, race: Race) -> HttpResponseBase:
    bib, meant = (request.POST.get(name, "").replace("\0", "") for name in ("bib", "meant"))
    action, waiting = request.POST.get("action"), waiting_sightings(race).filter(bib=bib)
    if not waiting.exists():
        messages.success(request, gettext("Bib {bib} is already settled.").format(bib=bib))
    elif action == "discard":
        waiting.update(standing=Sighting.Standing.REJECTED)
        messages.success(
            request, gettext("The sightings of bib {bib} are set aside.").format(bib=bib)
        )
    elif runner := _runner_meant(race, bib, meant.strip(), is_new=action == "add"):
        give_to_runner(waiting, runner)
        timing_changed(race)
        messages.success(
            request,
            gettext("The sightings of bib {bib} now belong to {runner}.").format(
                bib=bib, runner=runner
            ),
        )
    else:
        messages.error(
            request, gettext("No runner of this race has the bib “{meant}”.").format(meant=meant)
        )
    return _back(request, race)


def _runner_meant(race: Race, bib: str, meant: str, is_new: bool) -> Runner | None:
    if is_new:
        return race.runners.get_or_create(bib=bib)[0]
    return race.runners.exclude(bib="").filter(bib=meant).first()

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.vary import vary_on_headers

from webapp.base.paging import head_or_page, search_text
from webapp.board import rows, summary
from webapp.board.moments import Moment, event_moments
from webapp.feeds import reads
from webapp.pages.board.attention import attention_context, latest_drops
from webapp.pages.templatetags.race_clock import clock
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race
from webapp.stations import inbox
from webapp.timing.review import unknown_bibs

SHORT_LIST_ROWS = 6
MOST_FOUND = 3


@race_view()
@vary_on_headers("HX-Request")
def board(request: RaceRequest, race: Race) -> HttpResponseBase:
    """All the event's races, or with `?only` this one. The search covers them all either way."""
    everyone = _moments(request, race.event.distances)
    is_narrowed = "only" in request.GET
    moments = [each for each in everyone if each.race == race or not is_narrowed]
    if not moments:
        has_points = race.points.exists()
        context = {"has_points": has_points, "shows_all": not is_narrowed}
        return race_page(request, "board/empty.html", "board", **context)
    lead = next((each for each in moments if each.race == race), moments[0])
    distances = [_distance(moment) for moment in moments]
    points = [row for distance in distances for row in distance["points"]]
    asked = (row for row in points if str(row["point"].pk) == request.GET.get("point"))
    chosen = next((row["point"] for row in asked), None) or summary.busiest_point(points)
    bars = summary.arrivals_per_bar(moments, chosen, lead.standing.now)
    found, is_bib = summary.search(everyone, query := search_text(request))
    shown = found[: len(found) if is_bib else MOST_FOUND]
    return race_page(
        request,
        "board/live.html" if request.htmx else "board/board.html",
        "board",
        **_instant(lead),
        shows_all=not is_narrowed,
        checked_at=timezone.now(),
        distances=distances,
        tallies=summary.tallies(moments),
        waiting=_waiting_bibs(moments) if lead.is_live else [],
        is_storing=lead.is_live and inbox.is_held_up(race.event_id),
        **summary.station_notices(moments, points),
        feeds_waiting=reads.waiting(race.event),
        **attention_context(request, moments, searched=shown),
        drops=latest_drops(request, moments) if lead.is_live and request.can_edit else None,
        chosen=chosen,
        chosen_passed=any(row["passed"] for row in points if row["point"] == chosen),
        arrivals=head_or_page(
            request, "arrivals", summary.arrivals(moments, chosen), SHORT_LIST_ROWS
        ),
        chart=[(clock(begins, lead.standing.snapshot.gun), count) for begins, count in bars],
        chart_count=sum(count for _, count in bars),
        query=query,
        found=shown,
        found_ids=[row["runner"].pk for row in shown],
        found_count=len(found),
        is_shared_bib=is_bib and len(found) > 1,
    )


@race_view()
def runner_forecast(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    get_object_or_404(race.runners, pk=runner_id)
    context: dict[str, Any] = {}
    moment = next(iter(_moments(request, [race])), None)
    # A race that is over opens as a replay, which says nothing of how this runner's went.
    is_wanted = moment and (moment.is_live or request.GET.get("at"))
    if moment and is_wanted and (row := moment.standing.snapshot.row_of(runner_id)) is not None:
        context = _instant(moment) | {"row": rows.forecast_with_chances(moment.standing, row)}
    return race_page(request, "board/runner_card.html", "runners", **context)


def _moments(request: RaceRequest, races: Sequence[Race]) -> list[Moment]:
    """An instant that cannot be read is ignored, as a page number is."""
    at = request.GET.get("at", "")
    seconds = float(at) if at.removeprefix("-").isdecimal() else None
    return event_moments(races, seconds, live=at == "now", counted_from=request.race)


def _instant(moment: Moment) -> dict[str, Any]:
    now = moment.standing.now
    return {"moment": moment, "now": now, "to_start": -now, "gun": moment.standing.snapshot.gun}


def _distance(moment: Moment) -> dict[str, Any]:
    """What the board says of one race alone."""
    snapshot, editions = moment.standing.snapshot, rows.edition_rows(moment.standing)
    # Without a start, a race opens as a replay as soon as few are due, and those may be lost.
    is_over = not moment.is_live and not (moment.ends_live and snapshot.gun)
    return _instant(moment) | {
        "race": moment.race,
        "tallies": summary.tallies([moment]),
        "points": [rows.of_moment(moment, row) for row in rows.point_rows(moment.standing)],
        "editions_count": len(snapshot.history),
        "discounted": [row for row in editions if row["changed"] or not row["is_used"]],
        "unaccounted_count": snapshot.unaccounted_count if is_over else 0,
    }


def _waiting_bibs(moments: Sequence[Moment]) -> list[tuple[Race, int]]:
    """How many reported bibs have no runner. Each counts under the first race that lists it."""
    counts, counted = [], set[str]()
    for moment in moments:
        if bibs := {row["lookup_bib"] for row in unknown_bibs(moment.race)} - counted:
            counts.append((moment.race, len(bibs)))
            counted |= bibs
    return counts

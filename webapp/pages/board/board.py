from typing import Any

import numpy as np
from django.core.paginator import Page, Paginator
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.vary import vary_on_headers

from webapp.base.paging import page_of, search_text
from webapp.board import rows
from webapp.board.moments import Moment, moment_of
from webapp.board.standing import Standing, State
from webapp.pages.templatetags.race_clock import clock
from webapp.races.access import RaceRequest, race_page, race_view
from webapp.races.models import Race, Split
from webapp.races.search import folded
from webapp.stations import inbox
from webapp.timing.review import Doubt, unknown_bibs

SHORT_LIST_ROWS = 6
MOST_FOUND = 3


@race_view()
@vary_on_headers("HX-Request")
def board(request: RaceRequest, race: Race) -> HttpResponseBase:
    moment = _moment(request, race)
    if moment is None:
        return race_page(request, "board/empty.html", "board", has_points=race.points.exists())
    standing, query = moment.standing, search_text(request)
    points = rows.point_rows(standing)
    in_doubt = [row for row in points if row["unreported"] or row["overdue_in_doubt"]]
    column = _chosen_column(request, standing)
    overdue = rows.overdue_rows(standing, newest_first=request.GET.get("order") == "newest")
    cutoffs, likely_count = rows.cutoff_rows(standing)
    bars = rows.arrivals_per_bar(standing, column)
    found = _search(standing, query)
    editions = rows.edition_rows(standing)
    uncertain = _page(request, "uncertain", rows.uncertain_rows(standing))
    if moment.is_live and request.can_edit:
        _offer_to_confirm(uncertain)
    # Without a start, a race opens as a replay as soon as few are due, and those may be lost.
    is_over = not moment.is_live and not (moment.ends_live and standing.snapshot.gun)
    return race_page(
        request,
        "board/live.html" if request.htmx else "board/board.html",
        "board",
        **_instant(moment),
        checked_at=timezone.now(),
        editions_count=len(standing.snapshot.history),
        discounted=[row for row in editions if row["changed"] or not row["is_used"]],
        unaccounted_count=standing.snapshot.unaccounted_count if is_over else 0,
        unknown_count=unknown_bibs(race).count() if moment.is_live else 0,
        is_storing=moment.is_live and inbox.is_held_up(race.event_id),
        on_course_count=standing.on_course.sum(),
        finished_count=standing.finished.sum(),
        dropped_count=standing.dropped.sum(),
        not_started_count=(standing.states == State.NOT_STARTED).sum(),
        likely_count=likely_count,
        has_cutoffs=any(row["point"].cutoff_seconds for row in points),
        points=points,
        has_unreported=standing.unreported.any(),
        otherwise_silent=[row for row in points if row["is_silent"] and row not in in_doubt],
        in_doubt=in_doubt,
        chosen=points[column]["point"],
        chosen_passed=points[column]["passed"],
        overdue=_page(request, "overdue", overdue),
        seen_after_drop=_page(request, "seen_after_drop", rows.seen_after_drop_rows(standing)),
        uncertain=uncertain,
        missed_cutoffs=_page(request, "missed_cutoffs", rows.missed_cutoff_rows(standing)),
        cutoffs=_page(request, "cutoffs", cutoffs),
        arrivals=_page(request, "arrivals", rows.arrival_rows(standing, column)),
        chart=[(clock(begins, standing.snapshot.gun), count) for begins, count in bars],
        chart_count=sum(count for _, count in bars),
        query=query,
        found=[rows.runner_forecast(standing, row) for row in found[:MOST_FOUND]],
        found_count=len(found),
    )


@race_view()
def runner_forecast(request: RaceRequest, race: Race, runner_id: int) -> HttpResponseBase:
    get_object_or_404(race.runners, pk=runner_id)
    context: dict[str, Any] = {}
    moment = _moment(request, race)
    if moment and (row := moment.standing.snapshot.row_of(runner_id)) is not None:
        context = _instant(moment) | {"row": rows.runner_forecast(moment.standing, row)}
    return race_page(request, "board/runner_card.html", "runners", **context)


def _moment(request: RaceRequest, race: Race) -> Moment | None:
    """An instant that cannot be read is ignored, as a page number is."""
    at = request.GET.get("at", "")
    seconds = float(at) if at.isdecimal() else None
    return moment_of(race, seconds, live=at == "now")


def _instant(moment: Moment) -> dict[str, Any]:
    now = moment.standing.now
    return {"moment": moment, "now": now, "to_start": -now, "gun": moment.standing.snapshot.gun}


def _page(request: RaceRequest, name: str, listed: rows.Rows) -> Page:
    """The head of a list, or a full page of the one list that the address opens."""
    if request.GET.get("all") == name:
        return page_of(request, listed)
    return Paginator(listed, SHORT_LIST_ROWS).page(1)


def _offer_to_confirm(uncertain: Page) -> None:
    """Gives each row that rests on a doubtful time the split that an editor can confirm."""
    doubtful = {
        (row["runner"].pk, row["last_point"].pk): row
        for row in uncertain
        if row["last_is_doubted"] or row["has_skipped_stations"]
    }
    for split in Split.objects.filter(runner__in=[runner_id for runner_id, _ in doubtful]):
        if row := doubtful.get((split.runner_id, split.point_id)):
            row["doubt"] = Doubt(split, None, None)


def _chosen_column(request: RaceRequest, standing: Standing) -> int:
    """The point that the address names, or else the one that most runners are heading for."""
    ids = [str(point.pk) for point in standing.snapshot.points]
    if (asked := request.GET.get("point", "")) in ids:
        return ids.index(asked)
    heading = standing.next_point[(standing.next_point >= 0) & ~standing.overdue]
    return int(np.bincount(heading).argmax()) if len(heading) else len(ids) - 1


def _search(standing: Standing, query: str) -> list[int]:
    if not query:
        return []
    wanted, everyone = folded(query), standing.snapshot.entrants.folded
    starters, words = [everyone[row] for row in standing.snapshot.rows.tolist()], wanted.split()
    by_bib = [row for row, (bib, _) in enumerate(starters) if bib == wanted]
    return by_bib or [
        row for row, (_, name) in enumerate(starters) if all(word in name for word in words)
    ]

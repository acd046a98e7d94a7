"""What the board says of all its races together: the counts, the stations and the search."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ml.forecast.field import QUIET_SECONDS
from ml.forecast.race import Floats, Ints, first_point
from webapp.board import rows
from webapp.board.moments import Moment
from webapp.board.rows import Row, Rows
from webapp.board.standing import MOST_EXCUSED_SECONDS, NOWHERE, State, at_points
from webapp.races.models import RecordingPoint
from webapp.races.search import folded

CHART_BARS = 12
CHART_BAR_SECONDS = 30 * 60


class Tallies(NamedTuple):
    overdue: int
    likely_to_miss: int
    past_cutoff: int
    on_course: int
    not_started: int
    finished: int
    dropped: int
    points_with_cutoff: int


def tallies(moments: Sequence[Moment]) -> Tallies:
    totals = np.zeros(len(Tallies._fields), int)
    for standing in (moment.standing for moment in moments):
        counted = (
            standing.overdue,
            standing.cutoff_risks[1],
            standing.missed_cutoff_point != NOWHERE,
            standing.on_course,
            standing.states == State.NOT_STARTED,
            standing.finished,
            standing.dropped,
            [point.cutoff_seconds is not None for point in standing.snapshot.points],
        )
        totals += [np.count_nonzero(each) for each in counted]
    return Tallies(*totals.tolist())


def station_notices(moments: Sequence[Moment], points: Sequence[Row]) -> dict[str, list[Any]]:
    """Where times are not coming in. Before the first, a forecast is too wide to raise an alarm."""
    stations = doubtful_stations(points)
    under_way = (m for m in moments if m.is_live and m.standing.now > MOST_EXCUSED_SECONDS)
    return {
        "untimed": [m for m in under_way if np.isnan(m.standing.reached).all()],
        "in_doubt": [each for each in stations if each["misses_runners"]],
        "otherwise_silent": [each for each in stations if not each["misses_runners"]],
    }


def doubtful_stations(points: Sequence[Row]) -> list[Row]:
    """One row for each place that is silent or misses runners, from every race's points.

    A place is not silent while it reports the runners of another race.
    """
    by_place: dict[int, list[Row]] = defaultdict(list)
    for row in points:
        by_place[row["point"].place_id].append(row)
    stations = []
    for visits in by_place.values():
        latest = min(visits, key=lambda row: row["quiet_seconds"])
        station = latest | {
            "point": max(visits, key=lambda row: (row["unreported"], row["is_silent"]))["point"],
            "unreported": sum(row["unreported"] for row in visits),
            "overdue_in_doubt": sum(row["overdue_in_doubt"] for row in visits),
            "is_silent": latest["quiet_seconds"] > QUIET_SECONDS
            and any(row["is_silent"] for row in visits),
        }
        station["misses_runners"] = bool(station["unreported"] or station["overdue_in_doubt"])
        if station["misses_runners"] or station["is_silent"]:
            stations.append(station)
    return stations


def busiest_point(points: Sequence[Row]) -> RecordingPoint:
    """At the place that most runners are heading for, or else the last."""
    heading = [row["due"] + row["unreported"] for row in points]
    if not any(heading):
        return points[-1]["point"]
    by_place: dict[int, int] = defaultdict(int)
    for row, count in zip(points, heading, strict=True):
        by_place[row["point"].place_id] += count
    ranks = [(by_place[row["point"].place_id], n) for row, n in zip(points, heading, strict=True)]
    return points[ranks.index(max(ranks))]["point"]


def arrivals(moments: Sequence[Moment], point: RecordingPoint) -> Rows:
    """Everyone still to reach a point's place and not overdue, soonest first."""
    lists, waits = [], []
    for moment in moments:
        columns = _next_visits(moment, point)
        lists.append(listed := rows.arrival_rows(moment.standing, columns))
        waits.append(_seconds_until(moment, columns)[listed.runners])
    return rows.joined(moments, lists, waits)


def arrivals_per_bar(
    moments: Sequence[Moment], point: RecordingPoint, now: float
) -> list[tuple[float, int]]:
    """When each bar begins, counted as `now` is, and how many are expected in it.

    The first bar holds those who are due already.
    """
    first = max(now, min(each.start_seconds - each.standing.now for each in moments) + now)
    first = first // CHART_BAR_SECONDS * CHART_BAR_SECONDS
    expected = now + np.concatenate(
        [_seconds_until(m, _next_visits(m, point))[~m.standing.unreported] for m in moments]
    )
    bars = np.maximum(expected[~np.isnan(expected)] - first, 0) // CHART_BAR_SECONDS
    counts = np.bincount(bars[bars < CHART_BARS].astype(int), minlength=CHART_BARS)
    return [(first + bar * CHART_BAR_SECONDS, int(count)) for bar, count in enumerate(counts)]


def _next_visits(moment: Moment, point: RecordingPoint) -> Ints:
    """Each runner's column, or NOWHERE. In the point's own race, other laps do not count."""
    standing, is_own = moment.standing, moment.race.pk == point.race_id
    is_there = [
        each.pk == point.pk if is_own else each.place_id == point.place_id
        for each in standing.snapshot.points
    ]
    return first_point(~np.isnan(standing.expected) & is_there & ~standing.overdue[:, None])


def _seconds_until(moment: Moment, columns: Ints) -> Floats:
    return at_points(moment.standing.expected, columns) - moment.standing.now


def search(moments: Sequence[Moment], query: str) -> tuple[Rows, bool]:
    """Everyone who wears that bib, or else has that name; and whether it was a bib.

    Entrants who did not start are found too, and their rows say only that.
    """
    wanted = folded(query)
    words = wanted.split()
    fields = [moment.standing.snapshot.entrants.folded if wanted else [] for moment in moments]
    found = [[row for row, (bib, _) in enumerate(field) if bib == wanted] for field in fields]
    if not (is_bib := any(found)):
        found = [
            [row for row, (_, name) in enumerate(field) if all(word in name for word in words)]
            for field in fields
        ]
    lists = [_entrant_rows(moment, own) for moment, own in zip(moments, found, strict=True)]
    return rows.joined(moments, lists), is_bib


def _entrant_rows(moment: Moment, entrants: list[int]) -> Rows:
    snapshot = moment.standing.snapshot

    def build(index: int) -> Row:
        entrant = snapshot.entrants.runners[index]
        if (row := snapshot.row_of(entrant.pk)) is None:
            return {"runner": entrant, "did_not_start": True}
        return rows.forecast_with_chances(moment.standing, row) | {"moment": moment}

    return Rows(np.array(entrants, dtype=int), build)

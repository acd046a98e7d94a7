"""The board's tables, as plain values. Times count from the gun."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from math import isnan
from typing import Any

import numpy as np

from ml.forecast.race import Floats, Ints, Mask
from webapp.board.forecasts import cutoff_chances, drop_chances
from webapp.board.moments import Moment
from webapp.board.standing import NOWHERE, Reason, Standing, State

Row = dict[str, Any]


@dataclass(frozen=True)
class Rows(Sequence[Any]):
    """A list of runners in which only the rows that are shown get built."""

    runners: Ints
    build: Callable[[int], Any]

    def __len__(self) -> int:
        return len(self.runners)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self.build(runner) for runner in self.runners[index]]
        return self.build(self.runners[index])


def of_moment(moment: Moment, row: Row) -> Row:
    """With what a row needs beside those of other races. `at` is None unless it is a replay's."""
    at = None if moment.is_live else round(moment.standing.now)
    return row | {"race": moment.race, "gun": moment.standing.snapshot.gun, "at": at}


def joined(
    moments: Sequence[Moment], lists: Sequence[Rows], keys: Sequence[Floats] | None = None
) -> Rows:
    """One list from each race's own: in order of `keys`, or else race by race.

    A race's keys have a column for each row. Where they have several lines, the first counts most.
    """
    owners = np.repeat(np.arange(len(lists)), [len(each) for each in lists])
    firsts = np.cumsum([0, *map(len, lists)])
    order = np.lexsort(np.atleast_2d(np.hstack(keys))[::-1]) if keys else np.arange(len(owners))

    def build(index: int) -> Row:
        owner = owners[index]
        return of_moment(moments[owner], lists[owner][index - firsts[owner]])

    return Rows(order, build)


def point_rows(standing: Standing) -> list[Row]:
    snapshot = standing.snapshot

    def counts(points: Ints, among: Mask) -> list[int]:
        return np.bincount(points[among & (points >= 0)], minlength=len(snapshot.points)).tolist()

    waiting = standing.on_course & ~standing.overdue
    due = counts(standing.next_point, waiting & ~standing.unreported)
    unreported = counts(standing.next_point, standing.unreported)
    overdue = counts(standing.overdue_point, standing.overdue)
    in_doubt = counts(standing.overdue_point, standing.may_have_passed)
    dropped = counts(snapshot.drop_point, standing.dropped)
    field = int((standing.on_course | standing.finished | standing.dropped).sum())
    passed = np.cumsum(counts(standing.last_point, standing.last_point != NOWHERE)[::-1])[::-1]
    return [
        {
            "point": point,
            "passed": int(passed[column]),
            "field": max(field, 1),
            "due": due[column],
            "unreported": unreported[column],
            "overdue": overdue[column],
            "overdue_in_doubt": in_doubt[column],
            "dropped": dropped[column],
            "is_silent": bool(standing.silent[column]),
            "is_closed": bool(~np.isnan(standing.closed_at[column])),
            "was_heard": bool(np.isfinite(standing.contact[column])),
            "contact": standing.contact[column],
            "quiet_seconds": standing.now - standing.contact[column],
        }
        for column, point in enumerate(snapshot.points)
    ]


def overdue_rows(standing: Standing) -> Rows:
    return Rows(
        np.flatnonzero(standing.overdue),
        lambda row: runner_row(standing, row) | _point(standing, standing.overdue_point[row]),
    )


def edition_rows(standing: Standing) -> list[Row]:
    """Each earlier edition, with the points to which its times no longer hold."""
    snapshot, changed = standing.snapshot, iter(standing.changed)
    return [
        {
            "name": edition.name,
            "is_used": bool(edition.times),
            "changed": list(compress(snapshot.points, next(changed))) if edition.times else [],
        }
        for edition in snapshot.editions
    ]


def arrival_rows(standing: Standing, columns: Ints) -> Rows:
    """Each runner's arrival at a point of their own. Those with NOWHERE are left out."""
    return Rows(
        np.flatnonzero(columns != NOWHERE),
        lambda row: runner_row(standing, row) | arrival(standing, row, columns[row]),
    )


def runner_forecast(standing: Standing, runner: int) -> Row:
    columns = np.flatnonzero(~np.isnan(standing.expected[runner]))
    arrivals = _arrivals(standing, np.full_like(columns, runner), columns)
    return runner_row(standing, runner) | {"arrivals": arrivals}


def forecasts_with_chances(standing: Standing, runners: Sequence[int]) -> list[Row]:
    """For the race's team alone. A chance is None where there is none to give."""
    rows = np.array(runners, dtype=np.intp)
    indexes, columns = np.nonzero(~np.isnan(standing.expected[rows]))
    drops = _rounded(drop_chances(standing)[rows])
    shown: list[Row] = [
        runner_row(standing, row) | {"arrivals": [], "drop_chance": chance}
        for row, chance in zip(runners, drops, strict=True)
    ]
    chances = _rounded(cutoff_chances(standing, rows[indexes], columns))
    ahead = _arrivals(standing, rows[indexes], columns)
    for index, own, chance in zip(indexes.tolist(), ahead, chances, strict=True):
        own["cutoff_chance"] = chance
        shown[index]["arrivals"].append(own)
    return shown


def forecast_with_chances(standing: Standing, runner: int) -> Row:
    return forecasts_with_chances(standing, [runner])[0]


def _rounded(chances: Floats) -> list[float | None]:
    return [None if isnan(each) else each for each in chances.round(3).tolist()]


def runner_row(standing: Standing, runner: int) -> Row:
    is_overdue = standing.overdue[runner]
    row: Row = {
        "runner": standing.snapshot.runners[runner],
        "state": State(standing.states[runner]).name.lower(),
        "has_finished": bool(standing.finished[runner]),
        "has_dropped": bool(standing.dropped[runner]),
        "is_seen_after_drop": bool(standing.seen_after_drop[runner]),
        "is_unreported": bool(standing.unreported[runner]),
        "is_unforecast": bool(standing.unforecast[runner]),
        "overdue_seconds": standing.overdue_seconds[runner] if is_overdue else None,
        "overdue_reason": (
            Reason(standing.overdue_reasons[runner]).name.lower() if is_overdue else None
        ),
        "lost_seconds": standing.lost_seconds.item(runner),
        "missed_cutoff": missed_cutoff(standing, runner),
        "last_is_doubted": bool(standing.last_is_doubted[runner]),
        "has_skipped_stations": bool(standing.skipped_stations[runner]),
    }
    if (last := standing.last_point[runner]) != NOWHERE:
        reached, left = standing.reached[runner, last], standing.left[runner, last]
        row |= {
            "last_point": standing.snapshot.points[last],
            "last_seen": np.fmax(reached, left),
            "may_be_resting": bool(standing.times_departures[last] and np.isnan(left)),
        }
    if len(beyond := np.flatnonzero(~np.isnan(standing.reached[runner, last + 1 :]))):
        row["doubted_point"] = standing.snapshot.points[last + 1 + beyond[-1]]
    return row


def _point(standing: Standing, column: int) -> Row:
    return {"point": standing.snapshot.points[column], "is_silent": bool(standing.silent[column])}


def missed_cutoff(standing: Standing, runner: int) -> Row | None:
    if (column := standing.missed_cutoff_point[runner]) == NOWHERE:
        return None
    cutoff = standing.snapshot.cutoff_seconds_after_gun.item(runner, column)
    has_arrived = bool(standing.closed_point[runner] == NOWHERE)
    until = standing.reached.item(runner, column) if has_arrived else standing.now
    return _point(standing, column) | {
        "cutoff": cutoff,
        "cutoff_race_seconds": cutoff - standing.snapshot.arrays.start_offset_seconds.item(runner),
        "has_arrived": has_arrived,
        "over_seconds": until - cutoff,
    }


def arrival(standing: Standing, runner: int, column: int) -> Row:
    return _arrivals(standing, np.array([runner]), np.array([column]))[0]


def _arrivals(standing: Standing, runners: Ints, columns: Ints) -> list[Row]:
    snapshot, cells, now = standing.snapshot, (runners, columns), standing.now
    expected, late = standing.expected[cells], standing.late[cells]
    cutoff, lost = snapshot.cutoff_seconds_after_gun[cells], standing.lost_seconds[runners]
    start = snapshot.arrays.start_offset_seconds[runners]
    # The forecast stays put while a runner is late. The time that they have left does not.
    spare = cutoff - np.maximum(expected + lost, now)
    values = {
        "expected": expected,
        "race_seconds": expected - start,
        "early": standing.early[cells],
        "late": late,
        "cutoff": cutoff,
        "cutoff_race_seconds": cutoff - start,
        "spare_seconds": spare,
        "is_closed": now > cutoff,
        "misses_cutoff": spare < 0,
        "may_miss_cutoff": (spare < 0) | (late + lost > cutoff),
        "cutoff_gap_seconds": np.maximum(abs(spare), 60),
    }
    names, points = ("point", *values), [snapshot.points[column] for column in columns.tolist()]
    table = zip(points, *(each.tolist() for each in values.values()), strict=True)
    return [dict(zip(names, row, strict=True)) for row in table]

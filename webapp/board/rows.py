"""The board's tables, as plain values. Times count from the gun."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ml.forecast.race import Ints, Mask
from webapp.board.standing import NOWHERE, Standing, at_points, cutoff_risks

Row = dict[str, Any]

CHART_BARS = 12
CHART_BAR_SECONDS = 30 * 60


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


def point_rows(standing: Standing) -> list[Row]:
    snapshot = standing.snapshot

    def counts(points: Ints, among: Mask) -> list[int]:
        return np.bincount(points[among & (points >= 0)], minlength=len(snapshot.points)).tolist()

    waiting = standing.on_course & ~standing.overdue
    due = counts(standing.next_point, waiting & ~standing.unreported)
    unreported = counts(standing.next_point, standing.unreported)
    overdue = counts(standing.overdue_point, standing.overdue)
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
            "dropped": dropped[column],
            "is_silent": bool(standing.silent[column]),
            "was_heard": bool(np.isfinite(standing.contact[column])),
            "contact": standing.contact[column],
            "quiet_seconds": standing.now - standing.contact[column],
        }
        for column, point in enumerate(snapshot.points)
    ]


def overdue_rows(standing: Standing, *, newest_first: bool = False) -> Rows:
    """By default longest first. Those never seen come last, since most of them never started."""
    runners = np.flatnonzero(standing.overdue)
    never_seen = standing.last_point[runners] == NOWHERE
    seconds = standing.overdue_seconds[runners]
    runners = runners[np.lexsort((seconds if newest_first else -seconds, never_seen))]

    def build(runner: int) -> Row:
        arrival = _arrival(standing, runner, standing.overdue_point[runner])
        return runner_row(standing, runner) | arrival

    return Rows(runners, build)


def seen_after_drop_rows(standing: Standing) -> Rows:
    return Rows(np.flatnonzero(standing.seen_after_drop), lambda row: runner_row(standing, row))


def cutoff_rows(standing: Standing) -> tuple[Rows, int]:
    """The likely misses first, by the cut-off that comes soonest, and how many those are."""
    points, likely = cutoff_risks(standing)
    cutoffs = at_points(standing.snapshot.cutoff_seconds_after_gun, points)
    spare = cutoffs - at_points(standing.expected, points)
    runners = np.flatnonzero(points != NOWHERE)
    runners = runners[np.lexsort((spare[runners], cutoffs[runners], ~likely[runners]))]

    def build(runner: int) -> Row:
        return runner_row(standing, runner) | _arrival(standing, runner, points[runner])

    return Rows(runners, build), int(likely.sum())


def arrival_rows(standing: Standing, column: int) -> Rows:
    """Everyone still to reach a point and not overdue, soonest first."""
    runners = np.flatnonzero(~np.isnan(standing.expected[:, column]) & ~standing.overdue)
    runners = runners[np.argsort(standing.expected[runners, column], kind="stable")]
    return Rows(runners, lambda row: runner_row(standing, row) | _arrival(standing, row, column))


def arrivals_per_bar(standing: Standing, column: int) -> list[tuple[float, int]]:
    """When each bar begins, and how many are expected in it. The first holds those due already."""
    first = max(standing.now, 0) // CHART_BAR_SECONDS * CHART_BAR_SECONDS
    expected = standing.expected[~standing.overdue & ~standing.unreported, column]
    bars = np.maximum(expected[~np.isnan(expected)] - first, 0) // CHART_BAR_SECONDS
    counts = np.bincount(bars[bars < CHART_BARS].astype(int), minlength=CHART_BARS)
    return [(first + bar * CHART_BAR_SECONDS, int(count)) for bar, count in enumerate(counts)]


def runner_forecast(standing: Standing, runner: int) -> Row:
    columns = np.flatnonzero(~np.isnan(standing.expected[runner]))
    arrivals = [_arrival(standing, runner, column) for column in columns.tolist()]
    return runner_row(standing, runner) | {"arrivals": arrivals}


def runner_row(standing: Standing, runner: int) -> Row:
    row: Row = {
        "runner": standing.snapshot.runners[runner],
        "has_finished": bool(standing.finished[runner]),
        "has_dropped": bool(standing.dropped[runner]),
        "is_seen_after_drop": bool(standing.seen_after_drop[runner]),
        "is_unreported": bool(standing.unreported[runner]),
        "overdue_seconds": standing.overdue_seconds[runner] if standing.overdue[runner] else None,
    }
    if (last := standing.last_point[runner]) != NOWHERE:
        reached, left = standing.reached[:, last], standing.left[:, last]
        row |= {
            "last_point": standing.snapshot.points[last],
            "last_seen": np.fmax(reached[runner], left[runner]),
            "last_is_doubted": bool(standing.last_is_doubted[runner]),
            "may_be_resting": bool(standing.times_departures[last] and np.isnan(left[runner])),
        }
    return row


def _arrival(standing: Standing, runner: int, column: int) -> Row:
    snapshot, cell = standing.snapshot, (runner, column)
    expected, late = standing.expected.item(cell), standing.late.item(cell)
    cutoff = snapshot.cutoff_seconds_after_gun.item(cell)
    return {
        "point": snapshot.points[column],
        "expected": expected,
        "race_seconds": expected - snapshot.arrays.start_offset_seconds.item(runner),
        "early": standing.early.item(cell),
        "late": late,
        "cutoff": cutoff,
        "misses_cutoff": expected > cutoff,
        "may_miss_cutoff": late > cutoff,
        "cutoff_gap_seconds": max(abs(expected - cutoff), 60),
    }

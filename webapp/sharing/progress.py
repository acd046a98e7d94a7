"""One runner's way along the course, for those who follow them from outside the team.

It holds times alone. The board's alarms and chances stay with the team.
"""

from datetime import datetime
from math import isnan
from typing import NamedTuple

from webapp.board.ranking import Outcome, Ranking, Result
from webapp.board.standing import Standing
from webapp.races.models import RecordingPoint

_MAY_YET_ARRIVE = (Outcome.ON_COURSE, Outcome.NO_TIME, Outcome.NOT_IN)


class Time(NamedTuple):
    race_seconds: float  # from the runner's own start
    seconds_after_gun: float


class TimedPoint(NamedTuple):
    point: RecordingPoint
    arrived: Time | None
    left: Time | None
    position: int | None
    is_doubted: bool


class Arrival(NamedTuple):
    point: RecordingPoint
    expected: Time
    early: Time  # with `late`, the 80% interval
    late: Time
    cutoff: Time | None


class Progress(NamedTuple):
    gun: datetime | None
    splits: list[TimedPoint]
    arrivals: list[Arrival]

    @property
    def has_departures(self) -> bool:
        return any(split.left for split in self.splits)


def progress_of(
    ranking: Ranking, result: Result, standing: Standing | None, *, with_doubted: bool = False
) -> Progress:
    """Without a `standing` there are no arrivals."""
    snapshot = ranking.field.snapshot
    if (row := snapshot.row_of(result.runner_id)) is None:
        return Progress(snapshot.gun, [], [])
    arrays, positions = snapshot.arrays, ranking.positions_at_points(result.runner_id)
    start = arrays.start_offset_seconds.item(row)

    def timed(seconds: float) -> Time | None:
        return None if isnan(seconds) else Time(seconds, seconds + start)

    splits, furthest = [], -1
    for column, point in enumerate(snapshot.points):
        times = (
            timed(arrays.in_seconds.item(row, column)),
            timed(arrays.out_seconds.item(row, column)),
        )
        # A position means that the ranking believes the time.
        is_doubted = snapshot.doubted.item(row, column) and point.pk not in positions
        is_doubted &= point != result.point
        if any(times) and (with_doubted or not is_doubted):
            splits.append(TimedPoint(point, *times, positions.get(point.pk), is_doubted))
            furthest = column
    if not standing or result.outcome not in _MAY_YET_ARRIVE:
        return Progress(snapshot.gun, splits, [])
    passed = {point.pk for point in snapshot.points[: furthest + 1]}
    ahead = [each for each in _arrivals(standing, result.runner_id) if each.point.pk not in passed]
    return Progress(snapshot.gun, splits, ahead)


def _arrivals(standing: Standing, runner_id: int) -> list[Arrival]:
    snapshot = standing.snapshot
    if (row := snapshot.row_of(runner_id)) is None:
        return []
    start = snapshot.arrays.start_offset_seconds.item(row)
    tables = (standing.expected, standing.early, standing.late, snapshot.cutoff_seconds_after_gun)
    arrivals = []
    for column, point in enumerate(snapshot.points):
        seconds = [table.item(row, column) for table in tables]
        expected, early, late, cutoff = (Time(each - start, each) for each in seconds)
        if not isnan(seconds[0]):
            arrivals.append(
                Arrival(point, expected, early, late, None if isnan(seconds[3]) else cutoff)
            )
    return arrivals

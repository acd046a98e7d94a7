"""What the race's timing says about a clip, in the form that `ml.regression` takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.utils import timezone

from webapp.analysis.models import Analysis
from webapp.races.arrays import RaceArrays

# A race is over once nobody has been timed for this long.
_QUIET = timedelta(hours=6)


@dataclass(frozen=True)
class ClipTiming:
    """See `ml.regression.labels.Labels`. A clip without a point has -1."""

    points: np.ndarray
    wave_seconds: np.ndarray
    previous: np.ndarray


def clip_timing(
    arrays: RaceArrays, visits: Sequence[tuple[int | None, int | None]], point_ids: list[int]
) -> ClipTiming:
    """`visits` are each clip's runner and point. Points are numbered as in `point_ids`."""
    rows = {runner_id: row for row, runner_id in enumerate(arrays.runner_ids.tolist())}
    columns = {point_id: column for column, point_id in enumerate(arrays.point_ids.tolist())}
    numbers = [point_ids.index(each) if each in point_ids else -1 for each in columns]
    reached, count = arrays.trusted.reached_seconds, len(visits)
    timing = ClipTiming(np.full(count, -1), np.zeros(count), np.full((count, 2), np.nan))
    for index, (runner_id, point_id) in enumerate(visits):
        if runner_id in rows and point_id in columns:
            row, column = rows[runner_id], columns[point_id]
            timing.points[index] = numbers[column]
            timing.wave_seconds[index] = arrays.race.start_offset_seconds[row]
            if len(earlier := np.flatnonzero(reached[row, :column] > 0)):
                timing.previous[index] = numbers[earlier[-1]], reached[row, earlier[-1]]
    return timing


def is_live(analysis: Analysis, arrays: RaceArrays) -> bool:
    if analysis.timing != Analysis.Timing.BY_CLOCK or arrays.gun is None:
        return analysis.timing == Analysis.Timing.LIVE
    clock = arrays.trusted.reached_seconds + arrays.race.start_offset_seconds[:, None]
    latest = arrays.gun + timedelta(seconds=float(np.nanmax(clock, initial=0)))
    return arrays.gun <= timezone.now() < latest + _QUIET

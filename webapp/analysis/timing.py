"""What the race's timing says about a clip, in the form that `ml.regression` takes."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from django.utils import timezone
from numpy.typing import ArrayLike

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


def places_in(ids: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The index in `ids` of each wanted id, or -1."""
    if not len(ids):
        return np.full(len(wanted), -1)
    order = np.argsort(ids)
    found = order[np.searchsorted(ids, wanted, sorter=order).clip(max=len(ids) - 1)]
    return np.where(ids[found] == wanted, found, -1)


def clip_timing(arrays: RaceArrays, visits: ArrayLike, point_ids: list[int]) -> ClipTiming:
    """`visits` has each clip's runner and point, or None. Points are numbered as in `point_ids`."""
    runners, points = np.array(visits, float).reshape(-1, 2).T
    rows, columns = places_in(arrays.runner_ids, runners), places_in(arrays.point_ids, points)
    numbers, count = places_in(np.array(point_ids), arrays.point_ids), len(rows)
    timing = ClipTiming(np.full(count, -1), np.zeros(count), np.full((count, 2), np.nan))
    known = np.flatnonzero((rows >= 0) & (columns >= 0))
    rows, columns = rows[known], columns[known]
    timing.points[known] = numbers[columns]
    timing.wave_seconds[known] = arrays.race.start_offset_seconds[rows]
    reached = arrays.trusted.reached_seconds
    for column, number in enumerate(numbers):
        is_earlier = (column < columns) & (reached[rows, column] > 0)
        timing.previous[known[is_earlier], 0] = number
        timing.previous[known[is_earlier], 1] = reached[rows[is_earlier], column]
    return timing


def is_live(analysis: Analysis, arrays: RaceArrays) -> bool:
    if analysis.timing != Analysis.Timing.BY_CLOCK or arrays.gun is None:
        return analysis.timing == Analysis.Timing.LIVE
    clock = arrays.trusted.reached_seconds + arrays.race.start_offset_seconds[:, None]
    latest = arrays.gun + timedelta(seconds=float(np.nanmax(clock, initial=0)))
    return arrays.gun <= timezone.now() < latest + _QUIET

"""How each runner is doing beside the others at the same place and hour, and who stands out.

Most of an ultra is walked, so walkers are compared with walkers and runners with runners. This
describes video, and says nothing of anyone's health.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from ml.encoders import gait

# The columns of `Comparison`'s tables, as in `gait.shown`.
CADENCE, SPEED, STEP, RUNNING = range(4)
# With fewer clips from a camera, what is usual there is not known.
LEAST_CLIPS = 6
# Fewer walkers than this, or fewer runners, would only be compared with themselves.
_LEAST_ALIKE = 3
# A clip is compared with this many that are nearest in time.
_NEIGHBOURS = 31

# These are logarithms, of cadence and of speed. A run is about this much quicker than a walk, and
# where few walk or few run, that is worth as much as this many of their own kind.
_RUN_OVER_WALK, _OTHER_KIND_CLIPS = np.log([1.5, 1.7]), 1.0
# People differ by about this much, which counts as so many clips beside a camera's own scatter.
_USUAL_SPREADS, _USUAL_SPREAD_CLIPS = np.array([0.06, 0.1]), 12
# The share of a difference from the others that is the person's own, and shows in their next clip.
_OWN_SHARE = np.array([0.7, 0.4])
# How the two measures go together among those who are not in trouble.
_CORRELATION = 0.5
# The say of each measure. A walker who slows takes fewer steps too, and a runner hardly does.
_WALKING_WEIGHTS, _RUNNING_WEIGHTS = np.array([0.6, 1]), np.array([0.1, 1])
# In standard deviations. It lists about 3 in 1,000 ordinary simulated clips.
_LISTED_SHORTFALL = 2.9
# Nobody would notice less: these shares of the others' cadence, or of their speed.
_NOTICED = np.log([0.88, 0.8])


@dataclass(frozen=True)
class Clips:
    """A row for each clip, in course order. One from no known point has -1 for point and view."""

    # The same number for the same person.
    people: np.ndarray
    points: np.ndarray
    # The same number for the same camera at the same place.
    views: np.ndarray
    # On one clock for all the waves. NaN for a clip without a time.
    clock_seconds: np.ndarray
    # As `ml.encoders.gait.measure` gives them.
    gaits: np.ndarray


@dataclass(frozen=True)
class Comparison:
    """A row for each clip, with NaN for what is unclear or has too few others to compare with."""

    # Cadence, speed, step length and running.
    own: np.ndarray
    # The same of the others who moved in the same way. Running is the share of all who ran.
    usual: np.ndarray
    # Hardly anyone moved in the same way, so `usual` is worked out from those who did not.
    is_assumed: np.ndarray
    # The row of the same person's last clip from an earlier point, or -1.
    earlier: np.ndarray
    # How far cadence and speed fall short of what the others and the clip before lead one to
    # expect, in standard deviations.
    shortfall: np.ndarray
    is_listed: np.ndarray

    @property
    def ratios(self) -> np.ndarray:
        """Cadence, speed and step length, as shares of the others'."""
        return self.own[:, :RUNNING] / self.usual[:, :RUNNING]


def compare(clips: Clips) -> Comparison:
    own = gait.shown(clips.gaits)
    logs = np.log(own[:, :STEP])
    # Steps that cannot be counted are held to the walkers' lower standard.
    runs = own[:, RUNNING] == 1
    # Each holds a table for a walk and one for a run.
    both_levels, both_spreads = np.full((2, 2, *logs.shape), np.nan)
    running_shares, is_assumed = np.full(len(own), np.nan), np.zeros(len(own), bool)
    groups = _groups(clips, np.isfinite(own[:, RUNNING]))
    for group in np.unique(groups[groups >= 0]):
        rows = np.flatnonzero(groups == group)
        seconds, kinds = clips.clock_seconds[rows], own[rows, RUNNING]
        if np.isfinite(kinds).sum() >= LEAST_CLIPS:
            running_shares[rows] = _nearby(kinds, seconds, mean=True)
            alike = np.where(runs[rows], (kinds == 1).sum(), (kinds == 0).sum())
            is_assumed[rows] = alike < _LEAST_ALIKE
        for column in (CADENCE, SPEED):
            both_levels[:, rows, column], both_spreads[:, rows, column] = _usual(
                logs[rows, column], kinds, seconds, column
            )
    levels, spreads = (np.choose(runs[:, None], both) for both in (both_levels, both_spreads))
    differences, earlier = logs - levels, _earlier_rows(clips)
    alone = _shortfall(differences / spreads, runs)
    # Trouble that goes on must not become the runner's own way of moving.
    was_usual = (earlier >= 0) & (runs == runs[earlier]) & ~(np.abs(alone[earlier]) > 2)
    is_known = was_usual[:, None] & np.isfinite(differences[earlier])
    expected = np.where(is_known, _OWN_SHARE * differences[earlier], 0)
    spreads *= np.sqrt(1 - is_known * _OWN_SHARE**2)
    shortfall = _shortfall((differences - expected) / spreads, runs)
    is_listed = (shortfall > _LISTED_SHORTFALL) & (differences < _NOTICED).any(1)
    # Walking is no reason to be listed, so neither is a jog that keeps up with the walkers.
    is_listed &= ~runs | (logs[:, SPEED] < both_levels[0, :, SPEED])
    cadence_spm, speed = np.exp(levels).T
    usual = np.c_[cadence_spm, speed, 60 * speed / cadence_spm, running_shares]
    return Comparison(own, usual, is_assumed, earlier, shortfall, is_listed)


def _groups(clips: Clips, is_clear: np.ndarray) -> np.ndarray:
    """Each visit to a place stands alone, since one may go uphill and the next back down.

    Visits with too few clips, such as the last laps of a loop, are taken together.
    """
    visits = clips.views * (clips.points.max(initial=0) + 2) + clips.points
    visits = np.unique(visits, return_inverse=True)[1]
    stands_alone = (np.bincount(visits, is_clear)[visits] >= LEAST_CLIPS) & (clips.views >= 0)
    return np.where(stands_alone, clips.views.max(initial=0) + 1 + visits, clips.views)


def _usual(
    logs: np.ndarray, kinds: np.ndarray, seconds: np.ndarray, column: int
) -> tuple[np.ndarray, np.ndarray]:
    """The level of a walk and of a run at the hour of each clip of a group, and their scatter."""
    levels, spreads = np.full((2, 2, len(logs)), np.nan)
    by_kind = [np.where(kinds == kind, logs, np.nan) for kind in (0, 1)]
    counts = np.isfinite(by_kind).sum(1)
    if counts.sum() < LEAST_CLIPS:
        return levels, spreads
    medians = np.nan_to_num([_nearby(values, seconds) for values in by_kind])
    for kind in (0, 1):
        alike = min(counts[kind], _NEIGHBOURS) * (counts[kind] >= _LEAST_ALIKE)
        unlike = _OTHER_KIND_CLIPS * (counts[1 - kind] >= _LEAST_ALIKE)
        converted = medians[1 - kind] + (1 if kind else -1) * _RUN_OVER_WALK[column]
        level = (alike * medians[kind] + unlike * converted) / (alike + unlike)
        misses = np.abs(by_kind[kind] - level)
        scatter = 1.4826 * np.nanmedian(misses) if alike else 0
        variance = np.average(
            [scatter**2, _USUAL_SPREADS[column] ** 2],
            weights=[counts[kind] * bool(alike), _USUAL_SPREAD_CLIPS],
        )
        # The level is itself in doubt where it rests on few clips.
        levels[kind], spreads[kind] = level, np.sqrt(variance * (1 + 1 / (alike + unlike)))
    return levels, spreads


def _nearby(values: np.ndarray, seconds: np.ndarray, mean: bool = False) -> np.ndarray:
    """For each clip, the median of the values nearest in time, or of all if it has no time."""
    is_known = np.isfinite(values)
    middle = np.mean if mean else np.median
    overall = np.full(len(values), middle(values[is_known]) if is_known.any() else np.nan)
    timed = np.flatnonzero(is_known & np.isfinite(seconds))
    if len(timed) <= _NEIGHBOURS:
        return overall
    timed = timed[np.argsort(seconds[timed], kind="stable")]
    whole = np.s_[_NEIGHBOURS // 2 : -(_NEIGHBOURS // 2)]
    middles = (uniform_filter1d if mean else median_filter)(values[timed], _NEIGHBOURS)
    nearby = np.interp(seconds, seconds[timed][whole], middles[whole])
    return np.where(np.isfinite(seconds), nearby, overall)


def _shortfall(deviations: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """The two measures as one, or the one that is known."""
    weights = np.where(runs[:, None], _RUNNING_WEIGHTS, _WALKING_WEIGHTS) * np.isfinite(deviations)
    variances = np.square(weights).sum(1) + 2 * _CORRELATION * weights.prod(1)
    return -np.nansum(weights * deviations, axis=1) / np.sqrt(
        np.where(variances, variances, np.nan)
    )


def _earlier_rows(clips: Clips) -> np.ndarray:
    """A second camera at the same point shows the same moment, and no change."""
    order, earlier = np.lexsort((clips.points, clips.people)), np.full(len(clips.people), -1)
    people, points = clips.people[order], clips.points[order]
    is_first = np.r_[True, (np.diff(people) != 0) | (np.diff(points) != 0)][: len(order)]
    before = np.maximum.accumulate(np.where(is_first, np.arange(len(order)), 0)) - 1
    follows = (before >= 0) & (people[before] == people) & (points[before] >= 0)
    earlier[order[follows]] = order[before[follows]]
    return earlier

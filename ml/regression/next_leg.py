"""Whether a runner's gait at one point says anything of their next leg that the splits do not."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ml.regression.watch import RUNNING, SPEED, Comparison

LEAST_LEGS = 20
_LEAST_LEGS_FROM_POINT, _FOLDS, _RIDGE = 5, 10, 1.0
# The video adds something if it takes this share off the error, and none of this many
# shufflings of the legs does as well.
_LEAST_GAIN, _SHUFFLINGS = 0.02, 199
# A leg that is further from its forecast than this, as a logarithm, holds a sleep or a wrong time.
_LARGEST_MISS = 0.5


@dataclass(frozen=True)
class NextLeg:
    verdict: Literal["too_few", "adds_nothing", "adds"]
    legs: int
    # Mean absolute errors, in folds by runner.
    splits_minutes: float | None = None
    with_video_minutes: float | None = None
    # The legs that began with a clip on the watch list, and their median time as a share of what
    # the splits alone forecast.
    listed_legs: int = 0
    listed_ratio: float | None = None


def next_leg(
    reached_seconds: np.ndarray, runners: np.ndarray, points: np.ndarray, comparison: Comparison
) -> NextLeg:
    """`reached_seconds` is runners by points. `runners` and `points` place each clip in it."""
    with np.errstate(divide="ignore", invalid="ignore"):
        legs = np.log(np.diff(reached_seconds, axis=1, append=np.nan))
        # At the start line the splits tell nobody apart.
        so_far = np.log(np.where(reached_seconds > 0, reached_seconds, 1))
    rows = _tested_rows(legs, runners, points, comparison)
    if len(rows) < LEAST_LEGS:
        return NextLeg("too_few", len(rows))
    runners, points = runners[rows], points[rows]
    folds = np.unique(runners, return_inverse=True)[1] % _FOLDS
    actual, groups = legs[runners, points], [points == point for point in np.unique(points)]
    by_splits, video = np.empty(len(rows)), _video_features(comparison, rows)
    for own in groups:
        known = _split_features(so_far, legs, runners[own], points[own][0])
        # With nothing else to go on, a leg takes as much longer as the race so far has.
        plain = so_far[runners[own], points[own]]
        plain += np.median(actual[own] - plain)
        misses = (actual[own] - plain).clip(-_LARGEST_MISS, _LARGEST_MISS)
        by_splits[own] = plain + _held_out(known, misses, folds[own])
        # Only what the splits do not say of the gait can be news.
        video[own] -= _held_out(known, video[own], folds[own])
    misses = actual - by_splits
    bounded = misses.clip(-_LARGEST_MISS, _LARGEST_MISS)
    correction = _held_out(video, bounded, folds)
    splits_minutes, with_video_minutes = (
        float(np.abs(np.exp(actual) - np.exp(forecast)).mean()) / 60
        for forecast in (by_splits, by_splits + correction)
    )
    adds = with_video_minutes < (1 - _LEAST_GAIN) * splits_minutes
    adds = adds and _beats_chance(video, bounded, groups)
    listed = misses[comparison.is_listed[rows]]
    return NextLeg(
        "adds" if adds else "adds_nothing",
        len(rows),
        splits_minutes,
        with_video_minutes,
        len(listed),
        float(np.exp(np.median(listed))) if len(listed) else None,
    )


def _tested_rows(
    legs: np.ndarray, runners: np.ndarray, points: np.ndarray, comparison: Comparison
) -> np.ndarray:
    """Each runner's last clip at a point, if it could be compared and the next leg was timed."""
    rows = np.flatnonzero((runners >= 0) & np.isfinite(comparison.shortfall))[::-1]
    rows = rows[np.isfinite(legs[runners[rows], points[rows]])]
    rows = rows[np.unique(runners[rows] * legs.shape[1] + points[rows], return_index=True)[1]]
    return rows[np.bincount(points[rows])[points[rows]] >= _LEAST_LEGS_FROM_POINT]


def _split_features(
    so_far: np.ndarray, legs: np.ndarray, runners: np.ndarray, point: int
) -> np.ndarray:
    """A curve over the time so far, which is also the hour, and the pace of the last two legs."""
    slowness = so_far[runners, point]
    paces = legs[runners, max(point - 2, 0) : point] - slowness[:, None]
    known = np.ma.masked_invalid(np.c_[slowness, paces])
    scaled = ((known - known.mean(0)) / (known.std(0) + 1e-6)).filled(0).clip(-3, 3)
    return np.c_[np.ones(len(runners)), scaled, scaled[:, 0] ** 2 - 1] / 2


def _video_features(comparison: Comparison, rows: np.ndarray) -> np.ndarray:
    runs_more = (comparison.own - comparison.usual)[rows, RUNNING]
    speed = np.log(comparison.ratios[rows, SPEED]).clip(-0.5, 0.5)
    return np.nan_to_num(np.c_[2 * comparison.is_listed[rows], runs_more / 3, speed])


def _held_out(features: np.ndarray, targets: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Ridge regression, each fold from the others."""
    predicted, ridge = np.empty_like(targets), _RIDGE * np.eye(features.shape[1])
    gram, moments = features.T @ features + ridge, features.T @ targets
    for fold in range(_FOLDS):
        own = features[rows := folds == fold]
        predicted[rows] = own @ np.linalg.solve(gram - own.T @ own, moments - own.T @ targets[rows])
    return predicted


def _beats_chance(video: np.ndarray, misses: np.ndarray, groups: list[np.ndarray]) -> bool:
    """A permutation test, which unlike a bootstrap can speak of a handful of runners in trouble."""
    inverse = np.linalg.inv(video.T @ video + _RIDGE * np.eye(video.shape[1]))
    rng, moments = np.random.default_rng(0), np.zeros((_SHUFFLINGS, video.shape[1]))
    for own in groups:
        features, theirs = video[own], misses[own]
        moments += [rng.permutation(theirs) @ features for _ in range(_SHUFFLINGS)]
    moments = np.vstack([misses @ video, moments])
    explained = ((moments @ inverse) * moments).sum(1)
    return bool(explained[0] > explained[1:].max())

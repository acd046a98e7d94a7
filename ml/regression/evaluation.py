"""Errors, with intervals from resampling runners.

Predictions are in seconds, one for each clip or a row of them for each repeat. A clip that was not
tested has NaN.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from ml.errors import InputError
from ml.language import gettext
from ml.regression.labels import Labels, target_scaling

# Below this, held-out errors say more about the luck of the folds than about the model.
LEAST_CLIPS = 12
LEAST_RUNNERS = 5
_RESAMPLES = 2000
# More runners than this are drawn in random groups, which gives the same spread to about 3%.
_MOST_GROUPS = 500
# A steady but tiny lead, such as a mean's over a median's, passes any test and means nothing.
LEAST_LEAD_SHARE = 0.1


def require_learnable(labels: Labels) -> None:
    if len(labels) < LEAST_CLIPS:
        raise InputError(
            gettext(
                "Too few clips for the folds: {labels} are labelled, and at least "
                "{least_clips} are needed."
            ).format(labels=len(labels), least_clips=LEAST_CLIPS)
        )
    if labels.runner_count < LEAST_RUNNERS:
        raise InputError(
            gettext(
                "Too few runners for the folds: the clips show {runner_count}, and at "
                "least {least_runners} are needed."
            ).format(runner_count=labels.runner_count, least_runners=LEAST_RUNNERS)
        )
    if np.ptp(labels.crt_seconds) == 0:
        raise InputError(gettext("Every labelled clip has the same race time; check the splits."))


def _misses(labels: Labels, predicted: np.ndarray) -> np.ndarray:
    return np.abs(np.atleast_2d(predicted) - labels.crt_seconds).mean(0)


@lru_cache(maxsize=16)
def _draws(group_count: int) -> np.ndarray:
    chances = np.full(group_count, 1 / group_count)
    # Nobody is drawn 256 times.
    return np.random.default_rng(0).multinomial(group_count, chances, _RESAMPLES).astype(np.uint8)


def _resampled_means(values: np.ndarray, runners: np.ndarray) -> np.ndarray:
    """A runner's clips err together, so runners are drawn and not clips."""
    ids = np.unique(runners, return_inverse=True)[1]
    if ids.max() >= _MOST_GROUPS:
        # Shuffled, since ids may follow the finishing order, and every group would be alike.
        ids = np.random.default_rng(0).permutation(ids.max() + 1)[ids] % _MOST_GROUPS
    sums, counts = np.bincount(ids, values), np.bincount(ids)
    # Not a matrix product, whose threads cost ten times the work at this size.
    drawn_sums, drawn_counts = np.einsum("ij,kj->ki", _draws(len(counts)), np.array([sums, counts]))
    return drawn_sums / drawn_counts


def _interval_minutes(resampled_seconds: np.ndarray) -> list[float]:
    return (np.quantile(resampled_seconds, [0.025, 0.975]) / 60).tolist()


def is_scorable(predicted: np.ndarray) -> bool:
    """Whether there is a tested clip for each quartile."""
    return bool(np.isfinite(np.atleast_2d(predicted)).all(0).sum() >= 4)


def errors(labels: Labels, predicted: np.ndarray) -> dict[str, Any]:
    """MAE overall and by quartile of actual CRT, in minutes and on the paper's scale."""
    divisor_seconds, misses = target_scaling(labels).divisor_seconds, _misses(labels, predicted)

    def mae(rows: np.ndarray) -> dict[str, Any]:
        seconds = float(misses[rows].mean())
        resampled = _resampled_means(misses[rows], labels.runners[rows])
        return {
            "mae": seconds / divisor_seconds,
            "mae_minutes": seconds / 60,
            "interval_minutes": _interval_minutes(resampled),
            "clips": len(rows),
        }

    order = np.argsort(labels.crt_seconds, kind="stable")
    order = order[np.isfinite(misses[order])]
    parts = np.array_split(order, 4)
    quartiles = [
        {
            "from_seconds": float(labels.crt_seconds[rows[0]]),
            "to_seconds": float(labels.crt_seconds[rows[-1]]),
            **mae(rows),
            "cumulative": mae(np.concatenate(parts[: index + 1])),
        }
        for index, rows in enumerate(parts)
    ]
    return {**mae(order), "quartiles": quartiles}


def lead(labels: Labels, predicted: np.ndarray, rival: np.ndarray) -> dict[str, Any]:
    """A paired test: by how much the predictions beat the rival's on the clips that both have."""
    rival_misses = _misses(labels, rival)
    gains = rival_misses - _misses(labels, predicted)
    both = np.isfinite(gains)
    resampled = _resampled_means(gains[both], labels.runners[both])
    interval, seconds = _interval_minutes(resampled), float(gains[both].mean())
    sizeable = bool(seconds > LEAST_LEAD_SHARE * rival_misses[both].mean())
    return {
        "minutes": seconds / 60,
        "interval_minutes": interval,
        "p_value": float(((resampled <= 0).sum() + 1) / (_RESAMPLES + 1)),
        "sizeable": sizeable,
        "clear": sizeable and interval[0] > 0,
    }

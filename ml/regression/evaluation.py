"""Folds, baselines and errors."""

from typing import Any

import numpy as np

from ml.regression.labels import Labels, target_scaling

FOLDS = 10
# Below this, held-out errors say more about the luck of the folds than about the model.
LEAST_CLIPS = 12
LEAST_RUNNERS = 5

Fold = tuple[np.ndarray, np.ndarray]


def folds_by_runner(labels: Labels, seed: int) -> list[Fold]:
    """Training and test rows, with all of a runner's clips on the same side."""
    names, runners = np.unique(labels.runners, return_inverse=True)
    fold_of_clip = (np.random.default_rng(seed).permutation(len(names)) % FOLDS)[runners]
    return [
        (np.flatnonzero(fold_of_clip != fold), np.flatnonzero(fold_of_clip == fold))
        for fold in np.unique(fold_of_clip)
    ]


def point_median(labels: Labels, folds: list[Fold]) -> np.ndarray:
    """The baseline that sees no video: the median CRT of the training clips at the same point."""
    predicted = np.empty(len(labels.points))
    for train, test in folds:
        known = labels[train]
        for point in np.unique(labels.points[test]):
            there = known.crt_seconds[known.points == point]
            median = np.median(there if len(there) else known.crt_seconds)
            predicted[test[labels.points[test] == point]] = median
    return predicted


def errors(labels: Labels, predicted_seconds: np.ndarray) -> dict[str, Any]:
    """MAE overall and by quartile of actual CRT, in minutes and on the paper's scale."""
    divisor_seconds = target_scaling(labels).divisor_seconds
    misses = np.abs(predicted_seconds - labels.crt_seconds)

    def mae(rows: np.ndarray) -> dict[str, float]:
        seconds = float(misses[rows].mean())
        return {"mae": seconds / divisor_seconds, "mae_minutes": seconds / 60}

    order = np.argsort(labels.crt_seconds, kind="stable")
    parts = np.array_split(order, 4)
    quartiles = [
        {
            "clips": len(rows),
            "from_seconds": float(labels.crt_seconds[rows[0]]),
            "to_seconds": float(labels.crt_seconds[rows[-1]]),
            **mae(rows),
            "cumulative": mae(np.concatenate(parts[: index + 1])),
        }
        for index, rows in enumerate(parts)
    ]
    return {**mae(order), "quartiles": quartiles}

"""The combined estimate: the video's prediction blended with the runner's earlier split."""

import numpy as np

from ml.regression.calibration import LEAST_ERRORS
from ml.regression.protocols import Fold

_WEIGHTS = np.linspace(0, 1, 51)


def blend(weight: float | np.ndarray, video: np.ndarray, from_split: np.ndarray) -> np.ndarray:
    return weight * video + (1 - weight) * from_split


def video_weight(video: np.ndarray, from_split: np.ndarray, actual: np.ndarray) -> float:
    """The weight with the least held-out error. Until there are errors to go by, splits win."""
    both = np.isfinite(video + from_split)
    if both.sum() < LEAST_ERRORS:
        return 0.0
    misses = blend(_WEIGHTS[:, None], video[both], from_split[both]) - actual[both]
    return float(_WEIGHTS[np.abs(misses).mean(1).argmin()])


def held_out_blend(
    video: np.ndarray, from_split: np.ndarray, actual: np.ndarray, folds: list[Fold]
) -> np.ndarray:
    combined = np.full(len(actual), np.nan)
    for train, test in folds:
        weight = video_weight(video[train], from_split[train], actual[train])
        combined[test] = blend(weight, video[test], from_split[test])
    return combined

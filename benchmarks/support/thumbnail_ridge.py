"""A yardstick for the estimate: scikit-learn's kernel ridge on a thumbnail of the scene."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, GroupKFold

from ml.encoders import scene
from ml.regression.labels import Labels
from ml.regression.protocols import Fold


def _thumbnails(scenes: np.ndarray) -> np.ndarray:
    """32 × 18 cells of log brightness less its mean, and the tint."""
    brightness, colour = scene.planes(scenes.astype(float))
    cells = brightness.clip(min=0).reshape(-1, 18, 2, 32, 2).mean((2, 4)).reshape(-1, 18 * 32) + 4
    tints = colour.mean((1, 2)) / cells.mean(1, keepdims=True)
    return np.c_[np.log(cells) - np.log(cells).mean(1, keepdims=True), 7 * tints]


def fit(scenes: np.ndarray, labels: Labels) -> Callable[[np.ndarray], np.ndarray]:
    """From scenes to seconds. Width and ridge are chosen on folds by runner."""
    values, middle = _thumbnails(scenes), labels.crt_seconds.mean()
    usual = np.median(pdist(values) ** 2)
    grid = {"gamma": np.array([0.1, 0.3, 1, 3]) / usual, "alpha": [1e-3, 1e-2, 0.1]}
    search = GridSearchCV(
        KernelRidge(kernel="rbf"), grid, scoring="neg_mean_absolute_error", cv=GroupKFold(5)
    )
    search.fit(values, labels.crt_seconds - middle, groups=labels.runners)
    return lambda new: middle + search.predict(_thumbnails(new))


def held_out(scenes: np.ndarray, labels: Labels, folds: list[Fold]) -> np.ndarray:
    predicted = np.full(len(labels), np.nan)
    for train, test in folds:
        predicted[test] = fit(scenes[train], labels[train])(scenes[test])
    return predicted

"""Fitting and evaluating a race's model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ml.errors import InputError
from ml.progress import Progress, no_progress
from ml.regression.baselines import point_median
from ml.regression.evaluation import errors
from ml.regression.labels import Labels, TargetScaling, target_scaling
from ml.regression.mlp import Arrays, BatchNormMLP
from ml.regression.protocols import folds_of

SEED = 0


@dataclass(frozen=True)
class Fitted:
    arrays: Arrays
    scaling: TargetScaling

    def predict_seconds(self, features: np.ndarray) -> np.ndarray:
        return self.scaling.seconds(BatchNormMLP.predict_from(self.arrays, features)).clip(min=0)


@dataclass(frozen=True)
class Trained:
    fitted: Fitted
    # For each clip, what a model that saw none of that runner's clips predicts.
    out_of_fold_seconds: np.ndarray
    # Four in five of those predictions were this close.
    margin_seconds: float
    evaluation: dict[str, Any]


def fit(features: np.ndarray, labels: Labels) -> Fitted:
    scaling = target_scaling(labels)
    # The layers are too small to gain from threads, and lose much when a core is busy.
    with threadpool_limits(1):
        network = BatchNormMLP(random_state=SEED).fit(features, scaling.scaled(labels.crt_seconds))
    return Fitted(network.arrays_, scaling)


def train(features: np.ndarray, labels: Labels, progress: Progress = no_progress) -> Trained:
    if np.ptp(labels.crt_seconds) == 0:
        raise InputError("Every labelled clip has the same race time; check the splits.")
    folds = folds_of("by_runner", labels, SEED)
    out_of_fold = np.empty(len(features))
    for index, (known, held_out) in enumerate(folds):
        progress("Training", index / (len(folds) + 1))
        fitted = fit(features[known], labels[known])
        out_of_fold[held_out] = fitted.predict_seconds(features[held_out])
    evaluation = {
        "protocol": "by_runner",
        "folds": len(folds),
        "seed": SEED,
        "clips": len(features),
        "runners": len(np.unique(labels.runners)),
        "model": errors(labels, out_of_fold),
        "point_median": errors(labels, point_median(labels, folds)),
    }
    margin_seconds = float(np.quantile(np.abs(out_of_fold - labels.crt_seconds), 0.8))
    return Trained(fit(features, labels), out_of_fold, margin_seconds, evaluation)

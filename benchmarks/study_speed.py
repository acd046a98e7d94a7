"""The study's regressors beside scikit-learn's defaults, on I3D embeddings of 456 simulated clips.

Both sides spread folds over the cores alike, so they are compared in CPU seconds on one thread.
The whole table would take scikit-learn many hours: it is summed from some folds of each width.
"""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from benchmarks.support.embedded_races import Race, embedded
from ml.regression.fitting import DEFAULT, Inputs, Learner, inputs_for
from ml.regression.labels import Labels, target_scaling
from ml.regression.protocols import FOLDS, Fold, folds_of
from ml.study.dataset import labels_of

CPU_MINUTES = 20
_RACES = [Race(seed, 38, trouble_share=0) for seed in range(2011, 2015)]
_DEFAULTS: dict[str, Callable[[], Any]] = {
    "lr": LinearRegression,
    "rf": lambda: RandomForestRegressor(random_state=0),
    "gb": lambda: GradientBoostingRegressor(random_state=0),
    "svm": SVR,
    "mlp": lambda: MLPRegressor(random_state=0),
}
# For a config of each width: how many of the table's 16 have that width, and the folds to run.
_CONFIGS = {
    "400-rgb-sb": (6, FOLDS),
    "800-concat-sb": (2, 1),
    "1024-flow-sb": (6, FOLDS),
    "2048-concat-sb": (2, 1),
}
_TABLE_FOLDS = 20 * FOLDS


def _theirs(name: str, inputs: Inputs, labels: Labels, folds: list[Fold]) -> np.ndarray:
    predicted, values = np.full(len(labels), np.nan), inputs.values.astype(float)
    for train, test in folds:
        scaling, model = (
            target_scaling(labels[train]),
            make_pipeline(StandardScaler(), _DEFAULTS[name]()),
        )
        with (
            threadpool_limits(1),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            model.fit(values[train], scaling.scaled(labels.crt_seconds[train]))
        predicted[test] = scaling.seconds(model.predict(values[test])).clip(min=0)
    return predicted


def _ours(name: str, inputs: Inputs, labels: Labels, folds: list[Fold]) -> np.ndarray:
    return Learner(name).held_out(inputs, labels, folds)


def run() -> dict[str, Any]:
    races = [embedded(race) for race in _RACES]
    labels = labels_of(*(race.rows for race in races))
    vectors = {key: np.vstack([race.vectors[key] for race in races]) for key in races[0].vectors}
    folds = folds_of("paper", labels)
    hours: dict[str, dict[str, float]] = {"scikit-learn": {}, "splitsight": {}}
    mae_minutes: dict[str, dict[str, float]] = {}
    for name in (*_DEFAULTS, DEFAULT):
        # Imports and compiling are paid once in a whole table.
        _ours(name, inputs_for(name, "400-rgb-sb", vectors), labels, folds[:1])
        sides = {"splitsight": _ours} | ({} if name == DEFAULT else {"scikit-learn": _theirs})
        for config, (rows, fold_count) in _CONFIGS.items():
            for side, predict in sides.items():
                start = time.process_time()
                predicted = predict(
                    name, inputs_for(name, config, vectors), labels, folds[:fold_count]
                )
                each = (time.process_time() - start) / fold_count
                hours[side][name] = hours[side].get(name, 0) + each * rows * _TABLE_FOLDS / 3600
                if fold_count == FOLDS:
                    miss = float(np.abs(predicted - labels.crt_seconds).mean() / 60)
                    mae_minutes.setdefault(f"{config}, {name}", {})[side] = round(miss, 1)
    theirs, ours = (sum(side.values()) for side in hours.values())
    return {
        "clips": len(labels),
        "table_cpu_hours": hours,
        "times_faster": theirs / (ours - hours["splitsight"][DEFAULT]),
        "times_faster_with_the_default_column_too": theirs / ours,
        "mae_minutes": mae_minutes,
    }

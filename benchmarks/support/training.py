"""Training a model on a made-up race of any size, and scikit-learn on the same."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import LinAlgWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.preprocessing import StandardScaler

from benchmarks.support.timed import Stopwatch, with_allocated_mb
from ml import simulator
from ml.encoders import gait, scene
from ml.regression import configs, race_model
from ml.regression.fitting import DEFAULT, inputs_for, one_thread
from ml.regression.labels import Labels
from ml.regression.protocols import folds_of
from ml.study.dataset import labels_of
from ml.study.labelling import Row

_CONFIG, _CONTROL = "2048-concat-sb", "2048-concat-bg"
_SEARCH_CLIPS = 300
# As on the first recipe, whose motion map the kernel ensemble reads.
_GAIT_WIDTH = gait.MAP + 8 * 20 * 4

MadeUpRace = tuple[dict[str, np.ndarray], Labels]


def made_up_race(runners: int) -> MadeUpRace:
    """Random features at their true widths, a few directions of which drift with race time.

    The variance along the kth axis falls as 1/k, as it does in I3D's features of simulated clips.
    """
    passages = simulator.plan_race(0, runners=runners).passages
    labels = labels_of(
        [Row(each.file, each.bib, each.point, each.crt_seconds) for each in passages]
    )
    rng, seconds = np.random.default_rng(0), labels.crt_seconds
    lateness = (seconds - seconds.mean()) / seconds.std()

    def features(width: int, drift: float) -> np.ndarray:
        axes = rng.normal(size=(len(labels), width))
        axes[:, :100] += drift * np.outer(lateness, rng.normal(size=100))
        mixed = axes / np.sqrt(np.arange(1, width + 1)) @ rng.normal(size=(width, width))
        return (1 + mixed / mixed.std()).clip(min=0).astype(np.float32)

    drifts = {"sb_rgb": 0.2, "sb_flow": 0.2, "bg_rgb": 0.1, "bg_flow": 0.0}
    vectors = {f"{name}_1024": features(1024, drift) for name, drift in drifts.items()}
    return vectors | {"gait": features(_GAIT_WIDTH, 0.3)}, labels


def splitsight(race: MadeUpRace) -> dict[str, Any]:
    watch = Stopwatch()
    with one_thread(DEFAULT), watch("all"):
        trained, peak_mb = with_allocated_mb(lambda: race_model.train(*race, _CONFIG))
    return {
        "cpu_seconds": round(watch.cpu_seconds["all"], 1),
        "mae_minutes": _mae_minutes(trained.held_out.video, race[1]),
        "peak_megabytes": peak_mb,
        "stored_megabytes": round(sum(array.nbytes for array in trained.arrays.values()) / 1e6),
    }


def estimate_cost(race: MadeUpRace) -> dict[str, Any]:
    """On scenes of noise, since the work does not depend on what they show."""
    (vectors, labels), watch = race, Stopwatch()
    scenes = np.random.default_rng(0).uniform(0, 255, (len(labels), scene.LENGTH))
    read = {
        configs.SCENE: scenes.astype(np.float32),
        configs.GAIT: vectors[configs.GAIT][:, : gait.MAP],
    }
    with watch("all"):
        trained = race_model.train(read, labels, configs.ESTIMATE)
    return {
        "cpu_seconds": round(watch.cpu_seconds["all"], 1),
        "stored_megabytes": round(sum(a.nbytes for a in trained.arrays.values()) / 1e6, 1),
    }


def _mae_minutes(predicted: np.ndarray, labels: Labels) -> float:
    return round(float(np.abs(predicted - labels.crt_seconds).mean() / 60), 1)


def _kernel_ridge(X: np.ndarray, labels: Labels, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """One Gaussian kernel, with the kernel ensemble's widths and ridges tried on as many clips."""
    scaler, y = StandardScaler(), labels.crt_seconds[train].astype(np.float32)
    scaled, centred = scaler.fit_transform(X[train]), y - y.mean()
    grid = {"gamma": [1 / (w * X.shape[1]) for w in (2, 32)], "alpha": np.logspace(-4, 2, 7)}
    search = GridSearchCV(
        KernelRidge(kernel="rbf"),
        grid,
        scoring="neg_mean_absolute_error",
        cv=GroupKFold(3),
        refit=False,
    )
    rows = np.random.default_rng(0).permutation(len(train))[:_SEARCH_CLIPS]
    search.fit(scaled[rows], centred[rows], groups=labels.runners[train][rows])
    model = KernelRidge(kernel="rbf", **search.best_params_).fit(scaled, centred)
    return y.mean() + model.predict(scaler.transform(X[test]))


def scikit_learn(race: MadeUpRace) -> dict[str, Any]:
    """The same folds and final fit of a model and its control, with no calibration or report."""
    (vectors, labels), predicted = race, {}
    everyone, folds = np.arange(len(labels)), folds_of("by_runner", labels)
    # It is left in single precision, which is faster and which the smallest ridge strains.
    quiet, watch = warnings.catch_warnings(action="ignore", category=LinAlgWarning), Stopwatch()
    with one_thread(), quiet, watch("all"):
        for config in (_CONFIG, _CONTROL):
            X, predicted[config] = (
                inputs_for(DEFAULT, config, vectors).values,
                np.zeros(len(labels)),
            )
            for train, test in folds:
                predicted[config][test] = _kernel_ridge(X, labels, train, test)
            _kernel_ridge(X, labels, everyone, everyone[:1])
    return {
        "cpu_seconds": round(watch.cpu_seconds["all"], 1),
        "mae_minutes": _mae_minutes(predicted[_CONFIG], labels),
    }

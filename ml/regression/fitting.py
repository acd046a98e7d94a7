"""Fitting a named regressor to CRT, once or fold by fold. Imports none of them until asked."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ml.encoders import gait
from ml.language import gettext, gettext_noop
from ml.progress import Progress, no_progress
from ml.regression import configs, estimate
from ml.regression.algebra import Arrays
from ml.regression.labels import Labels, TargetScaling, target_scaling
from ml.regression.protocols import Fold

DEFAULT = "default"
# Each one's class, and its name in words.
REGRESSORS = {
    "lr": ("linear:LeastSquares", gettext_noop("Linear regression")),
    "rf": ("trees:Forest", gettext_noop("Random forest")),
    "gb": ("trees:Boosting", gettext_noop("Gradient boosting")),
    "svm": ("svm:SupportVectors", gettext_noop("Support vector machine")),
    "mlp": ("mlp:BatchNormMLP", gettext_noop("The paper's MLP")),
    DEFAULT: ("kernel:KernelEnsemble", gettext_noop("Splitsight's default")),
}
# Some twenty folds are fitted for each model that is used, so theirs is a smaller support. They
# err slightly more for it, as they do for knowing fewer clips.
_FOLD_SUPPORT_CLIPS = 2048


def regressor_class(name: str) -> Any:
    return resolve_name(f"ml.regression.{REGRESSORS[name][0]}")


@contextmanager
def one_thread(*regressors: str) -> Iterator[None]:
    """Results do not depend on the cores, and a busy core stalls nothing."""
    # A limit reaches only the libraries that are loaded by then.
    for name in regressors:
        regressor_class(name)
    with threadpool_limits(1):
        yield


@dataclass(frozen=True)
class Inputs:
    """A row for each clip: the config's features, and then any gait."""

    values: np.ndarray
    streams: int
    gait_columns: int = 0
    # For the estimate, which reads each array by its name: their widths, in the columns' order.
    widths: Mapping[str, int] | None = None

    def __getitem__(self, rows: np.ndarray) -> "Inputs":
        return replace(self, values=self.values[rows])

    @property
    def embedding(self) -> np.ndarray:
        return self.values[:, : self.values.shape[1] - self.gait_columns]

    @property
    def named(self) -> Arrays:
        assert self.widths
        pieces = np.split(self.values, np.cumsum(list(self.widths.values()))[:-1], axis=1)
        return dict(zip(self.widths, pieces, strict=True))


def is_estimate(regressor: str, config: str) -> bool:
    """On one of the paper's configs, the default is the kernel ensemble."""
    return regressor == DEFAULT and not configs.is_papers(config)


def inputs_for(regressor: str, config: str, vectors: Mapping[str, np.ndarray]) -> Inputs:
    """Only the default reads the gait, and never beside the background, which has no runner."""
    if is_estimate(regressor, config):
        widths = {key: vectors[key].shape[1] for key in configs.keys(config)}
        return Inputs(configs.features(configs.joined(widths), vectors), 1, widths=widths)
    values, streams = configs.features(config, vectors), 2 if "-concat-" in config else 1
    # The kernel ensemble reads the motion map, which only the first recipe's gait has.
    has_map = "gait" in vectors and vectors["gait"].shape[1] > gait.MAP
    if regressor != DEFAULT or not has_map or config.endswith("-bg"):
        return Inputs(values, streams)
    return Inputs(np.hstack([values, vectors["gait"]]), streams, vectors["gait"].shape[1])


@dataclass(frozen=True)
class Fitted:
    regressor: str
    arrays: Arrays
    scaling: TargetScaling

    def predict_seconds(self, inputs: Inputs) -> np.ndarray:
        predict = regressor_class(self.regressor).predict_from
        return self.scaling.seconds(predict(self.arrays, inputs.values.astype(float))).clip(min=0)

    def stored(self, name: str) -> Arrays:
        arrays = self.arrays | {"scaling": np.array(astuple(self.scaling))}
        return {f"{name}.{key}": array for key, array in arrays.items()}

    @classmethod
    def restored(cls, regressor: str, stored: Mapping[str, np.ndarray], name: str) -> "Fitted":
        own = {key.partition(".")[2]: a for key, a in stored.items() if key.startswith(f"{name}.")}
        return cls(regressor, own, TargetScaling(*own.pop("scaling")))


@dataclass(frozen=True)
class Learner:
    regressor: str
    seed: int = 0
    # Choose settings on later clips, and not on other runners. Rows must come in time order.
    forward: bool = False

    def fit(self, inputs: Inputs, labels: Labels, **settings: int) -> Fitted:
        estimator, scaling = regressor_class(self.regressor)(), target_scaling(labels)
        offered = {
            "random_state": self.seed,
            "streams": inputs.streams,
            "gait_columns": inputs.gait_columns,
            "forward": self.forward,
            **settings,
        }
        estimator.set_params(**{key: offered[key] for key in offered.keys() & vars(estimator)})
        estimator.fit(inputs.values, scaling.scaled(labels.crt_seconds), labels.runners)
        return Fitted(self.regressor, estimator.arrays_, scaling)

    def held_out(
        self, inputs: Inputs, labels: Labels, folds: list[Fold], progress: Progress = no_progress
    ) -> np.ndarray:
        """Each clip's seconds from the fold that tested it, or NaN if none did."""
        predicted = np.full(len(labels), np.nan)
        with one_thread(self.regressor):
            if inputs.widths:
                return estimate.held_out(inputs.named, labels, folds, progress).seconds
            for index, (train, test) in enumerate(folds):
                progress(gettext("Training"), index / len(folds))
                fitted = self.fit(inputs[train], labels[train], support_clips=_FOLD_SUPPORT_CLIPS)
                predicted[test] = fitted.predict_seconds(inputs[test])
        return predicted

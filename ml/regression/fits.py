"""The two kinds of fit that a race's model can be: the estimate, or a regressor on embeddings."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from ml.language import gettext
from ml.progress import Progress
from ml.regression import calibration, configs, estimate
from ml.regression.estimate import Estimator, Reading, Vectors
from ml.regression.fitting import Fitted, Inputs, Learner, inputs_for, one_thread
from ml.regression.labels import Labels
from ml.regression.protocols import Fold

# A rival that knew far fewer clips than the model would win or lose for that reason alone.
LEAST_RIVAL_SHARE = 0.9


class Answers(NamedTuple):
    reading: Reading
    margins: np.ndarray
    # Each clip's row among the training clips, or -1.
    known: np.ndarray


def staged(progress: Progress, stage: str) -> Progress:
    return lambda _, share_done: progress(stage, share_done)


def _digests(inputs: Inputs) -> np.ndarray:
    """These tell a clip that comes back, and nothing of what it shows."""
    digests = (blake2b(row.tobytes(), digest_size=8).digest() for row in inputs.values)
    return np.frombuffer(b"".join(digests), "<i8")


class EstimateFit:
    def __init__(self, inputs: Inputs, labels: Labels) -> None:
        self.inputs, self.labels = inputs, labels

    def held_out(self, learner: Learner, folds: list[Fold], progress: Progress) -> Reading:
        with one_thread():
            return estimate.held_out(self.inputs.named, self.labels, folds, progress)

    def stored(self, learner: Learner, margin: float) -> dict[str, Any]:
        with one_thread():
            estimator = estimate.fit(self.inputs.named, self.labels).calibrated(margin)
        return {"known": _digests(self.inputs), **estimator.to_arrays()}

    @staticmethod
    def read(arrays: Vectors, vectors: Vectors, same_race: bool) -> Answers:
        rows = {digest: row for row, digest in enumerate(arrays["known"].tolist())}
        inputs = inputs_for(str(arrays["regressor"]), str(arrays["config"]), vectors)
        known = np.array([rows.get(digest, -1) for digest in _digests(inputs).tolist()])
        estimator = Estimator.from_arrays(arrays)
        reading = estimator.read(vectors)
        return Answers(reading, estimator.margins(reading, same_race), known)


def _scenery(regressor: str, config: str, vectors: Vectors) -> tuple[Inputs, np.ndarray] | None:
    """The control's inputs, and which clips have them."""
    control = configs.background_config(config, vectors)
    if not configs.is_possible(control, vectors):
        return None
    inputs = inputs_for(regressor, control, vectors)
    return inputs, np.isfinite(inputs.values).all(1)


class EmbeddingFit:
    """Its control is the same regressor on the background. Every clip has the same spread."""

    def __init__(
        self,
        regressor: str,
        config: str,
        vectors: Vectors,
        labels: Labels,
        protocols: Mapping[str, list[Fold]],
    ) -> None:
        self.inputs, self.labels = inputs_for(regressor, config, vectors), labels
        scenery = _scenery(regressor, config, vectors)
        self._scenery = scenery if scenery and scenery[1].mean() >= LEAST_RIVAL_SHARE else None
        every_fold = [fold for folds in protocols.values() for fold in folds]
        self._neighbours = calibration.Neighbours(self.inputs.embedding, labels.runners, every_fold)

    def held_out(self, learner: Learner, folds: list[Fold], progress: Progress) -> Reading:
        seconds = learner.held_out(self.inputs, self.labels, folds, progress)
        background = np.full(len(seconds), np.nan)
        if self._scenery:
            control, has_it = self._scenery
            kept = [(a[has_it[a]], b[has_it[b]]) for a, b in folds]
            kept = [(a, b) for a, b in kept if len(a) > 1 and len(b)]
            stage = staged(progress, gettext("Testing the scenery alone"))
            background = learner.held_out(control, self.labels, kept, stage)
        novel = self._neighbours.held_out_novelty(folds)
        return Reading(seconds, np.ones(len(seconds)), novel, background)

    def stored(self, learner: Learner, margin: float) -> dict[str, Any]:
        order = self.labels.time_order
        arrays: dict[str, Any] = {
            "reads_gait": bool(self.inputs.gait_columns),
            "known": self.inputs.embedding,
            "novelty_limit": self._neighbours.novelty_limit(order),
        }
        with one_thread(learner.regressor):
            arrays |= learner.fit(self.inputs[order], self.labels[order]).stored("model")
            if self._scenery:
                control, has_it = self._scenery
                rows = order[has_it[order]]
                arrays |= learner.fit(control[rows], self.labels[rows]).stored("control")
        return arrays

    @staticmethod
    def read(arrays: Vectors, vectors: Vectors, same_race: bool) -> Answers:
        regressor, config = str(arrays["regressor"]), str(arrays["config"])
        usable = {key: a for key, a in vectors.items() if key != "gait" or arrays["reads_gait"]}
        inputs, limit = inputs_for(regressor, config, usable), arrays["novelty_limit"]
        nearest, distance = calibration.nearest(inputs.embedding, arrays["known"])
        seconds = Fitted.restored(regressor, arrays, "model").predict_seconds(inputs)
        background = np.full(len(seconds), np.nan)
        if "control.scaling" in arrays and (scenery := _scenery(regressor, config, vectors)):
            control, has_it = scenery
            if has_it.any():
                fitted = Fitted.restored(regressor, arrays, "control")
                background[has_it] = fitted.predict_seconds(control[has_it])
        known = np.where(distance < calibration.SAME_CLIP_SHARE * limit, nearest, -1)
        reading = Reading(seconds, np.ones(len(seconds)), distance > limit, background)
        return Answers(reading, arrays["video_margin"] * reading.spread, known)

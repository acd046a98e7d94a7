"""A race's model: trained, evaluated, calibrated, and kept as plain arrays."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ml.progress import Progress, no_progress
from ml.regression import baselines, calibration, combined, configs
from ml.regression.algebra import Arrays
from ml.regression.evaluation import errors, is_scorable, require_learnable
from ml.regression.fitting import DEFAULT, Fitted, Learner, inputs_for
from ml.regression.labels import Labels, TargetScaling
from ml.regression.protocols import Fold, folds_of
from ml.regression.verdict import assess

Vectors = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Estimates:
    """One of each for every clip, in seconds, and NaN where there is none."""

    video: np.ndarray
    video_margin: np.ndarray
    out_of_range: np.ndarray
    combined: np.ndarray
    combined_margin: np.ndarray


@dataclass(frozen=True)
class Trained:
    # All that `predict` needs.
    arrays: Arrays
    held_out: Estimates
    # Plain JSON. `protocol` names the one of `protocols` that the model answers for.
    evaluation: dict[str, Any]


def _evaluate(
    learner: Learner,
    config: str,
    vectors: Vectors,
    labels: Labels,
    folds: list[Fold],
    progress: Progress,
) -> tuple[Estimates, dict[str, Any]]:
    def held_out(name: str, stage: str) -> np.ndarray:
        inputs = inputs_for(learner.regressor, name, vectors)
        return learner.held_out(inputs, labels, folds, lambda _, share: progress(stage, share))

    video, control = held_out(config, "Testing"), configs.background_config(config)
    background = None
    if configs.is_possible(control, vectors):
        background = held_out(control, "Testing the scenery alone")[None]
    report = assess(labels, [folds], video[None], background)

    actual, embedding = labels.crt_seconds, configs.features(config, vectors)
    blended = combined.held_out_blend(video, baselines.previous_split(labels, folds), actual, folds)
    between = calibration.distances(embedding, embedding)
    estimates = Estimates(
        video,
        calibration.margins(video, labels, folds, learner.forward)[0],
        calibration.held_out_novelty(between, labels.runners, folds),
        blended,
        calibration.margins(blended, labels, folds, learner.forward)[0],
    )
    held = (np.abs(video - actual) <= estimates.video_margin)[np.isfinite(estimates.video_margin)]
    return estimates, report | {
        "folds": len(folds),
        "coverage": float(held.mean()) if len(held) else None,
        "out_of_range": int(estimates.out_of_range.sum()),
        "combined": errors(labels, blended) if is_scorable(blended) else None,
    }


def train(
    vectors: Vectors,
    labels: Labels,
    config: str,
    regressor: str = DEFAULT,
    live: bool = False,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Trained:
    """A `live` model meets only later clips, so it is chosen, calibrated and judged on such."""
    require_learnable(labels)
    protocol, estimates, reports = "forward" if live else "by_runner", {}, {}
    folds = {name: folds_of(name, labels, seed) for name in ("by_runner", protocol)}
    for name in folds:
        learner = Learner(regressor, seed, forward=name == "forward")
        estimates[name], reports[name] = _evaluate(
            learner, config, vectors, labels, folds[name], progress
        )

    order, own = labels.time_order, estimates[protocol]
    inputs, actual = inputs_for(regressor, config, vectors), labels.crt_seconds
    with learner.alone():
        fitted = learner.fit(inputs[order], labels[order])
    from_split = baselines.previous_split(labels, folds[protocol])
    between = calibration.distances(inputs.embedding, inputs.embedding)
    arrays = {f"fitted_{name}": array for name, array in fitted.arrays.items()} | {
        "regressor": regressor,
        "config": config,
        "reads_gait": bool(inputs.gait_columns),
        "scaling": astuple(fitted.scaling),
        "known": inputs.embedding.astype(np.float32),
        "novelty_limit": calibration.novelty_limit(between, labels.runners),
        "field_ratios": baselines.field_ratios(labels),
        "video_weight": combined.video_weight(own.video, from_split, actual),
        "video_margin": calibration.margins(own.video, labels, folds[protocol], live)[1],
        "combined_margin": calibration.margins(own.combined, labels, folds[protocol], live)[1],
    }
    evaluation = {
        "protocol": protocol,
        "protocols": reports,
        "seed": seed,
        "clips": len(labels),
        "runners": labels.runner_count,
        "reads_gait": bool(inputs.gait_columns),
    }
    # The first clips of a replay have no interval, or no prediction, from earlier ones.
    replayed = np.isfinite(own.video_margin)
    pairs = zip(astuple(own), astuple(estimates["by_runner"]), strict=True)
    held_out = Estimates(*(np.where(replayed, ours, by_runner) for ours, by_runner in pairs))
    return Trained({name: np.asarray(a) for name, a in arrays.items()}, held_out, evaluation)


def predict(
    arrays: Vectors, vectors: Vectors, points: np.ndarray, previous: np.ndarray
) -> Estimates:
    """`points` and `previous` are as in `Labels`, and only the combined estimate reads them."""
    own = {n.removeprefix("fitted_"): arrays[n] for n in arrays if n.startswith("fitted_")}
    fitted = Fitted(str(arrays["regressor"]), own, TargetScaling(*arrays["scaling"]))
    usable = {n: v for n, v in vectors.items() if n != "gait" or arrays["reads_gait"]}
    inputs = inputs_for(fitted.regressor, str(arrays["config"]), usable)
    video = fitted.predict_seconds(inputs)
    from_split = baselines.scaled_by_field(arrays["field_ratios"], points, previous)
    return Estimates(
        video,
        np.full(len(video), arrays["video_margin"]),
        calibration.distances(inputs.embedding, arrays["known"]).min(1) > arrays["novelty_limit"],
        combined.blend(arrays["video_weight"], video, from_split),
        np.full(len(video), arrays["combined_margin"]),
    )

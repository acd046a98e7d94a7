"""A race's model: trained, evaluated, calibrated, and kept as plain arrays."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.regression import baselines, calibration, combined, configs
from ml.regression.algebra import Arrays
from ml.regression.evaluation import errors, is_scorable, require_learnable
from ml.regression.fitting import DEFAULT, Fitted, Inputs, Learner, inputs_for, one_thread
from ml.regression.labels import Labels
from ml.regression.protocols import Fold, folds_of
from ml.regression.verdict import assess

# Named as by the `embed` command. A clip whose background is not embedded yet has NaN there.
Vectors = Mapping[str, np.ndarray]
# A control that knew far fewer clips than the model would lose for that reason alone.
_LEAST_CONTROL_SHARE = 0.9


@dataclass(frozen=True)
class Estimates:
    """One of each for every clip, in seconds, and NaN where there is none."""

    video: np.ndarray
    video_margin: np.ndarray
    out_of_range: np.ndarray
    combined: np.ndarray
    combined_margin: np.ndarray
    # The model was trained on the clip, so its values come from a fold that was not.
    out_of_fold: np.ndarray


@dataclass(frozen=True)
class Trained:
    # All that `predict` needs.
    arrays: Arrays
    held_out: Estimates
    # Plain JSON. `protocol` names the one of `protocols` that the model answers for.
    evaluation: dict[str, Any]


def _scenery(regressor: str, config: str, vectors: Vectors) -> tuple[Inputs, np.ndarray] | None:
    """The control's inputs, and which clips have them; None if too few do."""
    control = configs.background_config(config, vectors)
    if not configs.is_possible(control, vectors):
        return None
    inputs = inputs_for(regressor, control, vectors)
    has_it = np.isfinite(inputs.values).all(1)
    return (inputs, has_it) if has_it.mean() >= _LEAST_CONTROL_SHARE else None


def _report(
    protocol: str,
    labels: Labels,
    folds: list[Fold],
    estimates: Estimates,
    background: np.ndarray | None,
    inputs: Inputs | None = None,
) -> dict[str, Any]:
    held = np.abs(estimates.video - labels.crt_seconds) <= estimates.video_margin
    held = held[np.isfinite(estimates.video_margin)]
    return assess(protocol, labels, [folds], estimates.video, background, inputs) | {
        "coverage": float(held.mean()) if len(held) else None,
        "out_of_range": int(estimates.out_of_range.sum()),
        "combined": errors(labels, estimates.combined) if is_scorable(estimates.combined) else None,
    }


def _evaluation(protocol: str, reports: dict[str, Any], labels: Labels) -> dict[str, Any]:
    counts = {"clips": len(labels), "runners": labels.runner_count}
    return {"protocol": protocol, "protocols": reports, **counts}


def _stage(progress: Progress, stage: str) -> Progress:
    return lambda _, share_done: progress(stage, share_done)


def _held_out(
    learner: Learner,
    inputs: Inputs,
    labels: Labels,
    folds: list[Fold],
    neighbours: calibration.Neighbours,
    progress: Progress,
) -> Estimates:
    video = learner.held_out(inputs, labels, folds, progress)
    from_split = baselines.previous_split(labels, folds)
    blended = combined.held_out_blend(video, from_split, labels.crt_seconds, folds)
    return Estimates(
        video,
        calibration.margins(video, labels, folds, learner.forward)[0],
        neighbours.held_out_novelty(folds),
        blended,
        calibration.margins(blended, labels, folds, learner.forward)[0],
        np.isfinite(video),
    )


def train(
    vectors: Vectors,
    labels: Labels,
    config: str,
    regressor: str = DEFAULT,
    *,
    live: bool = False,
    beside_mlp: bool = False,
    progress: Progress = no_progress,
) -> Trained:
    """A `live` model meets only later clips, so it is chosen, calibrated and judged on such."""
    require_learnable(labels)
    protocol, estimates, reports = "forward" if live else "by_runner", {}, {}
    inputs, scenery = inputs_for(regressor, config, vectors), _scenery(regressor, config, vectors)
    # The model's own protocol comes last, and leaves its learner and folds for what follows.
    protocols = {name: folds_of(name, labels) for name in ("by_runner", protocol)}
    every_fold = [fold for folds in protocols.values() for fold in folds]
    neighbours = calibration.Neighbours(inputs.embedding, labels.runners, every_fold)
    for name, folds in protocols.items():
        learner = Learner(regressor, forward=name == "forward")
        estimates[name] = _held_out(learner, inputs, labels, folds, neighbours, progress)
        background = None
        if scenery:
            control, has_it = scenery
            kept = [(a[has_it[a]], b[has_it[b]]) for a, b in folds]
            kept = [(a, b) for a, b in kept if len(a) > 1 and len(b)]
            stage = _stage(progress, gettext("Testing the scenery alone"))
            background = learner.held_out(control, labels, kept, stage)
        reports[name] = _report(name, labels, folds, estimates[name], background, inputs)
    if beside_mlp and regressor != "mlp":
        stage = _stage(progress, gettext("Testing the paper's MLP"))
        papers = Learner("mlp").held_out(inputs_for("mlp", config, vectors), labels, folds, stage)
        reports[protocol]["mlp"] = errors(labels, papers)

    own, order = estimates[protocol], labels.time_order
    # The first clips of a replay have no prediction, or no interval, from earlier ones.
    replayed = np.isfinite(own.video_margin)
    pairs = zip(astuple(own), astuple(estimates["by_runner"]), strict=True)
    shown = Estimates(*(np.where(replayed, ours, by_runner) for ours, by_runner in pairs))
    from_split = baselines.previous_split(labels, folds)
    arrays: dict[str, Any] = {
        "regressor": regressor,
        "config": config,
        "reads_gait": bool(inputs.gait_columns),
        "known": inputs.embedding,
        "known_video": shown.video,
        "known_margin": shown.video_margin,
        "known_out_of_range": shown.out_of_range,
        "novelty_limit": neighbours.novelty_limit(order),
        "field_ratios": baselines.field_ratios(labels),
        "video_weight": combined.video_weight(own.video, from_split, labels.crt_seconds),
        "video_margin": calibration.margins(own.video, labels, folds, live)[1],
        "combined_margin": calibration.margins(own.combined, labels, folds, live)[1],
    }
    with one_thread(regressor):
        arrays |= learner.fit(inputs[order], labels[order]).stored("model")
        if scenery:
            rows = order[has_it[order]]
            arrays |= learner.fit(control[rows], labels[rows]).stored("control")
    stored = {name: np.asarray(value) for name, value in arrays.items()}
    return Trained(stored, shown, _evaluation(protocol, reports, labels))


def predict(
    arrays: Vectors, vectors: Vectors, points: np.ndarray, previous: np.ndarray
) -> Estimates:
    """`points` and `previous` are as in `Labels`, and only the combined estimate reads them.

    A training clip can come back, uploaded again or to another race. It is known by its embedding,
    and gets its out-of-fold value.
    """
    regressor = str(arrays["regressor"])
    usable = {key: rows for key, rows in vectors.items() if key != "gait" or arrays["reads_gait"]}
    inputs = inputs_for(regressor, str(arrays["config"]), usable)
    nearest, distance = calibration.nearest(inputs.embedding, arrays["known"])
    limit = arrays["novelty_limit"]
    is_known = distance < calibration.SAME_CLIP_SHARE * limit
    fitted = Fitted.restored(regressor, arrays, "model").predict_seconds(inputs)
    video = np.where(is_known, arrays["known_video"][nearest], fitted)
    from_split = baselines.scaled_by_field(arrays["field_ratios"], points, previous)
    blended = combined.blend(arrays["video_weight"], video, from_split)
    return Estimates(
        video,
        np.where(is_known, arrays["known_margin"][nearest], arrays["video_margin"]),
        np.where(is_known, arrays["known_out_of_range"][nearest], distance > limit),
        blended,
        np.where(np.isnan(blended), np.nan, arrays["combined_margin"]),
        is_known,
    )


def evaluate_elsewhere(arrays: Vectors, vectors: Vectors, labels: Labels) -> dict[str, Any]:
    """Another race's model on this race, beside this race's own baselines."""
    require_learnable(labels)
    estimates = predict(arrays, vectors, labels.points, np.full((len(labels), 2), np.nan))
    regressor, background = str(arrays["regressor"]), None
    scenery = _scenery(regressor, str(arrays["config"]), vectors)
    if scenery and "control.scaling" in arrays:
        control, has_it = scenery
        background = np.full(len(labels), np.nan)
        fitted = Fitted.restored(regressor, arrays, "control")
        background[has_it] = fitted.predict_seconds(control[has_it])
        # The control was trained on these too, and has no out-of-fold values.
        background[estimates.out_of_fold] = np.nan
    report = _report("other_race", labels, folds_of("by_runner", labels), estimates, background)
    return _evaluation("other_race", {"other_race": report}, labels)

"""A race's model: trained, evaluated, calibrated, and kept as plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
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
from ml.regression.verdict import Rivals, assess, rivals_of

# Named as by the `embed` command. A clip whose background is not embedded yet has NaN there.
Vectors = Mapping[str, np.ndarray]
# A rival that knew far fewer clips than the model would win or lose for that reason alone.
LEAST_RIVAL_SHARE = 0.9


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
    # A live model's first clips have no earlier ones to be predicted from. They show their value
    # from folds by runner, which knew later clips, so they count in none of its errors.
    warm_up: np.ndarray
    # What other fits say of the same clips: "background", "gait" and "mlp". A live model also has
    # "by_runner" and "by_runner_background".
    rivals: Rivals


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
    return (inputs, has_it) if has_it.mean() >= LEAST_RIVAL_SHARE else None


def report(protocol: str, labels: Labels, estimates: Estimates, rivals: Rivals) -> dict[str, Any]:
    """Every figure of one protocol, on the clips that `estimates.video` has."""
    held = np.abs(estimates.video - labels.crt_seconds) <= estimates.video_margin
    held = held[np.isfinite(estimates.video + estimates.video_margin)]
    figures = assess(protocol, labels, estimates.video, rivals) | {
        "coverage": float(held.mean()) if len(held) else None,
        "out_of_range": int(estimates.out_of_range[np.isfinite(estimates.video)].sum()),
        "combined": errors(labels, estimates.combined) if is_scorable(estimates.combined) else None,
    }
    return figures | ({"mlp": errors(labels, rivals["mlp"])} if "mlp" in rivals else {})


def evaluation(protocol: str, reports: dict[str, Any], labels: Labels) -> dict[str, Any]:
    counts = {"clips": len(labels), "runners": labels.runner_count}
    return {"protocol": protocol, "protocols": reports, **counts}


def _replayed(forward: Estimates, by_runner: Estimates) -> Estimates:
    """The first clips of a replay have no prediction from earlier ones, and the next no width."""
    is_replayed = np.isfinite(forward.video)

    def chosen(name: str, is_forward: np.ndarray) -> np.ndarray:
        return np.where(is_forward, getattr(forward, name), getattr(by_runner, name))

    combined = chosen("combined", is_replayed)
    combined_margin = chosen("combined_margin", np.isfinite(forward.combined_margin))
    others = {"by_runner": by_runner.video}
    if "background" in by_runner.rivals:
        others["by_runner_background"] = by_runner.rivals["background"]
    return Estimates(
        chosen("video", is_replayed),
        chosen("video_margin", np.isfinite(forward.video_margin)),
        chosen("out_of_range", is_replayed),
        combined,
        np.where(np.isnan(combined), np.nan, combined_margin),
        by_runner.out_of_fold,
        ~is_replayed,
        {**forward.rivals, **others},
    )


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
        np.zeros(len(video), bool),
        {},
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
        own = _held_out(learner, inputs, labels, folds, neighbours, progress)
        background = None
        if scenery:
            control, has_it = scenery
            kept = [(a[has_it[a]], b[has_it[b]]) for a, b in folds]
            kept = [(a, b) for a, b in kept if len(a) > 1 and len(b)]
            stage = _stage(progress, gettext("Testing the scenery alone"))
            background = learner.held_out(control, labels, kept, stage)
        rivals = rivals_of(name, labels, [folds], own.video, background, inputs)
        if beside_mlp and regressor != "mlp" and name == protocol:
            stage = _stage(progress, gettext("Testing the paper's MLP"))
            papers = inputs_for("mlp", config, vectors)
            rivals["mlp"] = Learner("mlp").held_out(papers, labels, folds, stage)
        fitted = {key: rivals[key] for key in rivals if key in ("background", "gait", "mlp")}
        estimates[name] = replace(own, rivals=fitted)
        reports[name] = report(name, labels, own, rivals)

    order = labels.time_order
    shown = _replayed(estimates["forward"], estimates["by_runner"]) if live else estimates[protocol]
    from_split = baselines.previous_split(labels, folds)
    arrays: dict[str, Any] = {
        "regressor": regressor,
        "config": config,
        "reads_gait": bool(inputs.gait_columns),
        "known": inputs.embedding,
        "known_video": shown.video,
        "known_warm_up": shown.warm_up,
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
    return Trained(stored, shown, evaluation(protocol, reports, labels))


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
        is_known & arrays.get("known_warm_up", np.zeros(len(arrays["known"]), bool))[nearest],
        # The control was trained on the known clips too, and keeps no out-of-fold values.
        {"background": np.where(is_known, np.nan, _from_scenery(arrays, vectors, len(video)))},
    )


def _from_scenery(arrays: Vectors, vectors: Vectors, count: int) -> np.ndarray:
    regressor, seconds = str(arrays["regressor"]), np.full(count, np.nan)
    config = configs.background_config(str(arrays["config"]), vectors)
    if "control.scaling" in arrays and configs.is_possible(config, vectors):
        inputs = inputs_for(regressor, config, vectors)
        has_it = np.isfinite(inputs.values).all(1)
        if has_it.any():
            control = Fitted.restored(regressor, arrays, "control")
            seconds[has_it] = control.predict_seconds(inputs[has_it])
    return seconds

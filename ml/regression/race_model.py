"""A race's model: trained, evaluated, calibrated, and kept as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.regression import advice, baselines, calibration, combined, configs
from ml.regression.algebra import Arrays
from ml.regression.estimate import Estimator, Reading
from ml.regression.evaluation import errors, is_scorable, require_learnable
from ml.regression.fits import EmbeddingFit, EstimateFit, staged
from ml.regression.fitting import DEFAULT, Learner, inputs_for, is_estimate
from ml.regression.labels import Labels
from ml.regression.protocols import Fold, folds_of
from ml.regression.verdict import Rivals, assess, rivals_of

# Named as by the `embed` command. A clip whose background is not embedded yet has NaN there.
Vectors = Mapping[str, np.ndarray]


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
    # All that `predict` needs. `Estimator.from_arrays` takes the part with no row for each clip.
    arrays: Arrays
    held_out: Estimates
    # Plain JSON. `protocol` names the one of `protocols` that the model answers for.
    evaluation: dict[str, Any]


def report(
    protocol: str,
    labels: Labels,
    estimates: Estimates,
    rivals: Rivals,
    own_arrays: Sequence[str] = (),
) -> dict[str, Any]:
    """Every figure of one protocol, on the clips that `estimates.video` has."""
    held = np.abs(estimates.video - labels.crt_seconds) <= estimates.video_margin
    held = held[np.isfinite(estimates.video + estimates.video_margin)]
    figures = assess(protocol, labels, estimates.video, rivals)
    kind, minutes = figures["verdict"]["kind"], figures["model"]["mae_minutes"]
    figures |= {
        "verdict": advice.worded(kind, figures["leads"], minutes, own_arrays),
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


def _held_out(reading: Reading, labels: Labels, folds: list[Fold], forward: bool) -> Estimates:
    video = reading.seconds
    from_split = baselines.previous_split(labels, folds)
    blended = combined.held_out_blend(video, from_split, labels.crt_seconds, folds)
    return Estimates(
        video,
        calibration.margins(video, labels, folds, forward, reading.spread)[0],
        reading.out_of_range,
        blended,
        calibration.margins(blended, labels, folds, forward)[0],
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
    mlp_config: str | None = None,
    progress: Progress = no_progress,
) -> Trained:
    """A `live` model meets only later clips, so it is calibrated and judged on such.

    With `mlp_config`, the paper's MLP is tested on that config in the same folds.
    """
    require_learnable(labels)
    protocol, estimates, reports = "forward" if live else "by_runner", {}, {}
    # The model's own protocol comes last, and leaves its learner and folds for what follows.
    protocols = {name: folds_of(name, labels) for name in ("by_runner", protocol)}
    fit = (
        EstimateFit(inputs_for(regressor, config, vectors), labels)
        if is_estimate(regressor, config)
        else EmbeddingFit(regressor, config, vectors, labels, protocols)
    )
    for name, folds in protocols.items():
        learner = Learner(regressor, forward=name == "forward")
        reading = fit.held_out(learner, folds, progress)
        own = _held_out(reading, labels, folds, learner.forward)
        background = reading.scene_seconds if np.isfinite(reading.scene_seconds).any() else None
        rivals = rivals_of(name, labels, [folds], own.video, background, fit.inputs)
        if mlp_config and regressor != "mlp" and name == protocol:
            stage = staged(progress, gettext("Testing the paper's MLP"))
            papers = inputs_for("mlp", mlp_config, vectors)
            rivals["mlp"] = Learner("mlp").held_out(papers, labels, folds, stage)
        fitted = {key: rivals[key] for key in rivals if key in ("background", "gait", "mlp")}
        estimates[name] = replace(own, rivals=fitted)
        reports[name] = report(name, labels, own, rivals, configs.own_arrays(configs.keys(config)))

    shown = _replayed(estimates["forward"], estimates["by_runner"]) if live else estimates[protocol]
    from_split = baselines.previous_split(labels, folds)
    margin = calibration.margins(own.video, labels, folds, live, reading.spread)[1]
    arrays: dict[str, Any] = {
        "regressor": regressor,
        "config": config,
        "known_video": shown.video,
        "known_warm_up": shown.warm_up,
        "known_margin": shown.video_margin,
        "known_out_of_range": shown.out_of_range,
        "field_ratios": baselines.field_ratios(labels),
        "video_weight": combined.video_weight(own.video, from_split, labels.crt_seconds),
        "video_margin": margin,
        "combined_margin": calibration.margins(own.combined, labels, folds, live)[1],
        **fit.stored(learner, margin),
    }
    stored = {name: np.asarray(value) for name, value in arrays.items()}
    return Trained(stored, shown, evaluation(protocol, reports, labels))


def _from_estimator_alone(estimator: Estimator, vectors: Vectors, same_race: bool) -> Estimates:
    """A model from a file knows no clip and no course."""
    reading = estimator.read(vectors)
    unknown, never = np.full(len(reading.seconds), np.nan), np.zeros(len(reading.seconds), bool)
    return Estimates(
        reading.seconds,
        estimator.margins(reading, same_race),
        reading.out_of_range,
        unknown,
        unknown,
        never,
        never,
        {"background": reading.scene_seconds},
    )


def predict(
    arrays: Vectors,
    vectors: Vectors,
    points: np.ndarray,
    previous: np.ndarray,
    same_race: bool = True,
) -> Estimates:
    """`points` and `previous` are as in `Labels`, and only the combined estimate reads them.

    A training clip can come back, uploaded again or to another race. It gets its held-out value.
    """
    if "known" not in arrays:
        return _from_estimator_alone(Estimator.from_arrays(arrays), vectors, same_race)
    regressor, config = str(arrays["regressor"]), str(arrays["config"])
    read = EstimateFit.read if is_estimate(regressor, config) else EmbeddingFit.read
    reading, margins, known = read(arrays, vectors, same_race)
    is_known = known >= 0
    video = np.where(is_known, arrays["known_video"][known], reading.seconds)
    from_split = baselines.scaled_by_field(arrays["field_ratios"], points, previous)
    blended = combined.blend(arrays["video_weight"], video, from_split)
    return Estimates(
        video,
        np.where(is_known, arrays["known_margin"][known], margins),
        np.where(is_known, arrays["known_out_of_range"][known], reading.out_of_range),
        blended,
        np.where(np.isnan(blended), np.nan, arrays["combined_margin"]),
        is_known,
        is_known & arrays.get("known_warm_up", np.zeros(len(arrays["known"]), bool))[known],
        # The control was trained on the known clips too, and keeps no out-of-fold values.
        {"background": np.where(is_known, np.nan, reading.scene_seconds)},
    )

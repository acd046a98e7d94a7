"""Race time from video, beside its rivals, on simulated races that nothing was tuned on."""

from typing import Any

import numpy as np

from benchmarks.support import thumbnail_ridge
from benchmarks.support.embedded_races import ESTIMATE, REALISTIC, Way, embedded
from ml.regression import baselines, configs, estimate, race_model
from ml.regression.estimate import Estimator
from ml.regression.evaluation import errors
from ml.regression.fitting import Learner, inputs_for
from ml.regression.labels import Labels
from ml.regression.protocols import Fold, folds_of
from ml.study.dataset import Dataset, labels_of

CPU_MINUTES = 15
_SECOND_COURSE = REALISTIC._replace(seed=2002)
_NEXT_EDITIONS = {
    "cloudy": REALISTIC._replace(edition=1, cloud=0.7, runners=20),
    "clear": REALISTIC._replace(edition=2, cloud=0.15, runners=20),
}


def _minutes(labels: Labels, predicted: np.ndarray) -> float:
    return round(errors(labels, predicted)["mae_minutes"], 1)


def _rivals(dataset: Dataset, labels: Labels, folds: list[Fold]) -> dict[str, float]:
    vectors, scenes = dataset.vectors, dataset.vectors[configs.SCENE]
    predicted = {
        f"{name} alone": estimate.held_out({name: vectors[name]}, labels, folds).seconds
        for name in (configs.SCENE, configs.GAIT)
    }
    predicted["thumbnail ridge"] = thumbnail_ridge.held_out(scenes, labels, folds)
    if papers := configs.possible_configs(vectors):
        inputs = inputs_for("mlp", papers[-1], vectors)
        predicted["mlp"] = Learner("mlp").held_out(inputs, labels, folds)
    predicted["point median"] = baselines.point_median(labels, folds)
    return {name: _minutes(labels, seconds) for name, seconds in predicted.items()}


def _trained(dataset: Dataset, rows: Any = slice(None), live: bool = False) -> race_model.Trained:
    vectors = {name: array[rows] for name, array in dataset.vectors.items()}
    return race_model.train(vectors, labels_of(dataset.rows)[rows], configs.ESTIMATE, live=live)


def _on_new_runners(dataset: Dataset) -> float:
    """A whole model, margin and all, is made without a fifth of the runners and tried on them."""
    labels, held = labels_of(dataset.rows), []
    fifths = np.unique(labels.runners, return_inverse=True)[1] % 5
    for fifth in range(5):
        model = Estimator.from_arrays(_trained(dataset, fifths != fifth).arrays)
        said = model.predict(dataset.vectors, same_race=True)
        held += list(_is_held(said, labels)[fifths == fifth])
    return round(float(np.mean(held)), 2)


def _is_held(said: estimate.Estimate, labels: Labels) -> np.ndarray:
    return (said.low_seconds <= labels.crt_seconds) & (labels.crt_seconds <= said.high_seconds)


def within_race(dataset: Dataset, protocol: str = "by_runner") -> dict[str, Any]:
    labels, trained = labels_of(dataset.rows), _trained(dataset, live=protocol == "forward")
    report = trained.evaluation["protocols"][protocol]
    is_tested = ~trained.held_out.warm_up
    misses = np.abs(trained.held_out.video - labels.crt_seconds)[is_tested] / 60
    figures = {
        "clips": int(is_tested.sum()),
        "verdict": report["verdict"]["kind"],
        "default": round(report["model"]["mae_minutes"], 1),
        "its 95% interval": np.round(report["model"]["interval_minutes"], 1).tolist(),
        "its median miss": round(float(np.median(misses)), 1),
        **_rivals(dataset, labels, folds_of(protocol, labels)),
        "intervals held": round(report["coverage"], 2),
        "their half-width": round(float(trained.held_out.video_margin[is_tested].mean()) / 60),
        "out of range": report["out_of_range"],
    }
    if report["combined"]:
        figures["previous split"] = round(report["baselines"]["previous_split"]["mae_minutes"], 1)
        figures["combined"] = round(report["combined"]["mae_minutes"], 1)
    return figures


def by_runner(dataset: Dataset) -> dict[str, Any]:
    return within_race(dataset) | {"held on new runners": _on_new_runners(dataset)}


def next_edition(first: Dataset, second: Dataset) -> dict[str, Any]:
    model = Estimator.from_arrays(_trained(first).arrays)
    said, narrow = (model.predict(second.vectors, same_race=each) for each in (False, True))
    labels, both = labels_of(second.rows), labels_of(first.rows, second.rows)
    folds = [(np.arange(len(first.rows)), np.arange(len(first.rows), len(both)))]
    vectors = {key: np.vstack([first.vectors[key], second.vectors[key]]) for key in second.vectors}
    return {
        "clips": len(labels),
        "default": _minutes(labels, said.seconds),
        **_rivals(Dataset(first.rows + second.rows, vectors), both, folds),
        "intervals held": round(float(_is_held(said, labels).mean()), 2),
        "their half-width": round(float(np.mean(said.high_seconds - said.seconds)) / 60),
        "held without the margin for weather": round(float(_is_held(narrow, labels).mean()), 2),
        "out of range": int(said.out_of_range.sum()),
        "default, on its own clips by runner": within_race(second)["default"],
    }


def on_weights(weight_set: str) -> dict[str, Any]:
    """One point's clips, as DETR is slow."""
    point = REALISTIC.plan().points[0].name
    rows = [row for row, each in enumerate(REALISTIC.plan().passages) if each.point == point]
    return within_race(embedded(REALISTIC, Way(("sb",), weight_set), rows))


def run() -> dict[str, Any]:
    first = embedded(REALISTIC)
    return {
        "footage": "simulated; errors are in minutes",
        "by runner": by_runner(first),
        "by runner, on a second course": by_runner(embedded(_SECOND_COURSE)),
        "forward in time": within_race(first, "forward"),
        **{
            f"next edition, {weather}": next_edition(first, embedded(race, ESTIMATE))
            for weather, race in _NEXT_EDITIONS.items()
        },
        **{f"first point, {name} weights": on_weights(name) for name in ("paper", "hub")},
    }

"""Fitting the site's estimate on one race or several, as a model that travels."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ml.encoders.embeddings import MOST_COLUMNS
from ml.errors import InputError
from ml.progress import Progress, no_progress
from ml.regression import configs, estimate, race_model
from ml.regression.evaluation import LEAST_CLIPS
from ml.regression.fitting import one_thread
from ml.regression.labels import Labels, joined
from ml.regression.model_file import Card, Model, starts_apart
from ml.study.dataset import Dataset, config_of_all, labels_of, pooled
from ml.versions import library_versions


class LeftOut(NamedTuple):
    """How the other races' model does on a race. The last two are shares of its clips."""

    race: int
    mae_minutes: float
    in_interval: float
    out_of_range: float


def _keys(races: Sequence[Dataset], config: str | None) -> list[str]:
    config = config or config_of_all({key for race in races for key in race.vectors})
    if not config:
        raise InputError(
            "The embeddings have no array called scene, which the estimate reads; embed the clips "
            "again with this version, or name other arrays with --config."
        )
    keys = configs.keys(config)
    for race in races:
        race.require_usable(keys)
    for key in keys:
        widths = {race.vectors[key].shape[1] for race in races}
        if len(widths) > 1 or not 0 < max(widths) <= MOST_COLUMNS:
            raise InputError(
                f"{key} has {' and '.join(map(str, sorted(widths)))} columns; give it one number "
                f"of them in every race, from 1 to {MOST_COLUMNS}."
            )
    return keys


def fit_races(
    races: Sequence[Dataset],
    config: str | None = None,
    start_seconds: Sequence[int] = (),
    progress: Progress = no_progress,
) -> Model:
    """By default it reads the scene, the gait and each array of the user's own."""
    keys, every = _keys(races, config), pooled(races)
    if configs.SCENE in keys and any(
        starts_apart([a], [b]) for a, b in combinations(start_seconds, 2)
    ):
        raise InputError(
            "The races start at different times of day, and the estimate reads the light; train a "
            "model for each start."
        )
    vectors = {key: every.vectors[key] for key in keys}
    labels = _labels(races)
    trained = race_model.train(vectors, labels, configs.joined(keys), progress=progress)
    results = trained.evaluation["protocols"]["by_runner"]
    card = Card(
        races=len(races),
        clips=len(labels),
        runners=labels.runner_count,
        mae_minutes=results["model"]["mae_minutes"],
        verdict=results["verdict"]["text"],
        start_seconds=sorted(set(start_seconds)),
        is_simulated=every.is_simulated,
        versions=library_versions(),
    )
    encoders = {key: every.encoders[key] for key in keys if key in every.encoders}
    return Model(estimate.Estimator.from_arrays(trained.arrays), card, every.recipe, encoders)


def _labels(races: Sequence[Dataset]) -> Labels:
    return joined([labels_of(race.rows) for race in races])


def each_left_out(races: Sequence[Dataset], model: Model) -> list[LeftOut]:
    """Folds by runner share a race's weather, so this says more about a race that is to come."""
    found = []
    for index, race in enumerate(races):
        others = [*races[:index], *races[index + 1 :]]
        if sum(len(other.rows) for other in others) < LEAST_CLIPS:
            continue
        vectors = {k: np.vstack([o.vectors[k] for o in others]) for k in model.estimator.reads}
        with one_thread():
            fitted = estimate.fit(vectors, _labels(others))
        margin = float(model.estimator.fitted["margin_spreads"])
        seconds, low, high, novel = fitted.calibrated(margin).predict(race.vectors)
        actual = np.array([row.crt_seconds for row in race.rows])
        held = (low <= actual) & (actual <= high)
        found.append(
            LeftOut(index, np.abs(seconds - actual).mean() / 60, held.mean(), novel.mean())
        )
    return found

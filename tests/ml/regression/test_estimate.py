"""Race time from video, on made-up scenes and arrays whose source of information is known."""

from functools import cache

import numpy as np
import pytest

from ml.regression import race_model
from ml.regression.estimate import Estimator
from ml.regression.labels import Labels, joined, with_previous_splits
from tests.ml.regression.scenes import made_up_scenes


def field(seed=0, runners=24, points=2):
    """Runners who pass their first point by daylight, between 8 and 13 hours."""
    paces = np.random.default_rng(seed).uniform(8.5, 13, runners) * 3600
    bibs, places = np.divmod(np.arange(runners * points), points)
    return with_previous_splits(Labels(bibs, places, paces[bibs] * (1 + 0.25 * places)))


@cache
def trained():
    return race_model.train({"scene": made_up_scenes(field())}, field(), "scene")


def test_joined_races_share_no_runner_and_no_point():
    both = joined([field(0, runners=3), field(1, runners=2)])
    assert both.runners.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]
    assert both.points.tolist() == [0, 1, 0, 1, 0, 1, 2, 3, 2, 3]
    assert both.previous[7].tolist() == [2, both.crt_seconds[6]]


def test_the_estimator_alone_predicts_as_the_races_model_does():
    new = field(1, runners=4)
    vectors, alone = {"scene": made_up_scenes(new)}, Estimator.from_arrays(trained().arrays)
    whole, part = (
        race_model.predict(arrays, vectors, new.points, new.previous)
        for arrays in (trained().arrays, alone.to_arrays())
    )
    assert part.video == pytest.approx(whole.video)
    assert part.video_margin == pytest.approx(whole.video_margin)
    assert np.isnan(part.combined).all()

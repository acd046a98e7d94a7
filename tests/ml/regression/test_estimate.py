"""Race time from video, on made-up scenes and arrays whose source of information is known."""

from functools import cache

import numpy as np
import pytest

from benchmarks.support import thumbnail_ridge
from ml.encoders import scene
from ml.regression import estimate, race_model
from ml.regression.estimate import Estimator
from ml.regression.labels import Labels, joined, with_previous_splits
from tests.ml.regression.scenes import made_up_scene, made_up_scenes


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


def minutes_off(seconds, labels):
    return np.abs(seconds - labels.crt_seconds).mean() / 60


def on_new_runners(**conditions):
    new = field(1)
    scenes = made_up_scenes(new, **conditions)
    return Estimator.from_arrays(trained().arrays).predict({"scene": scenes}), new


def test_on_another_day_it_beats_a_kernel_ridge_on_a_thumbnail():
    said, new = on_new_runners(weather=1)
    scenes = np.vstack([made_up_scenes(field()), made_up_scenes(new, weather=1)])
    both, fold = joined([field(), new]), tuple(np.split(np.arange(len(scenes)), 2))
    yardstick = thumbnail_ridge.held_out(scenes, both, [fold])[fold[1]]
    assert minutes_off(said.seconds, new) < minutes_off(yardstick, new)


def test_intervals_allow_for_the_weather_of_another_race():
    new = field(1)
    scenes = {"scene": made_up_scenes(new, weather=1)}

    def held(arrays, same_race):
        said = race_model.predict(arrays, scenes, new.points, new.previous, same_race)
        return np.mean(np.abs(said.video - new.crt_seconds) <= said.video_margin)

    for arrays in (trained().arrays, Estimator.from_arrays(trained().arrays).to_arrays()):
        assert held(arrays, same_race=True) < 0.75 <= held(arrays, same_race=False)


def test_a_nudge_and_another_exposure_hardly_move_it():
    said, new = on_new_runners()
    model = Estimator.from_arrays(trained().arrays)
    moved = model.predict({"scene": 1.1 * made_up_scenes(new, aim=(1, 1))})
    assert np.abs(moved.seconds - said.seconds).mean() < 10 * 60


def test_it_does_not_lean_on_a_level_that_encoding_again_would_move():
    def exposed(labels):
        """Faint shadows, and an automatic exposure that drifts by a level in three hours."""
        rng = np.random.default_rng(int(labels.crt_seconds[0]))
        scenes = 0.1 * made_up_scenes(labels) + 0.9 * made_up_scene(0, 12 * 3600)
        brightness = scene.planes(scenes)[0]
        levels = rng.normal(120 + labels.crt_seconds / 10_800, 0.3) - brightness.mean((1, 2))
        brightness += rng.normal(levels[:, None, None], 1, brightness.shape)
        return scenes

    known, new = field(0, points=1), field(1, points=1)
    model, scenes = estimate.fit({"scene": exposed(known)}, known), exposed(new)
    before = model.read({"scene": scenes}).seconds
    scene.planes(scenes)[0][:] -= 1.5
    assert np.abs(model.read({"scene": scenes}).seconds - before).mean() < 5 * 60


def test_an_unknown_camera_is_out_of_range_and_a_known_one_is_not():
    said, new = on_new_runners()
    elsewhere = made_up_scenes(Labels(new.runners, new.points + 2, new.crt_seconds))
    assert said.out_of_range.mean() < 0.15
    assert Estimator.from_arrays(trained().arrays).predict({"scene": elsewhere}).out_of_range.all()


@pytest.mark.parametrize("noise_minutes", [3, 3000])
def test_the_blend_is_as_good_as_its_best_part(noise_minutes):
    def arrays(labels, seed):
        noise = np.random.default_rng(seed).normal(0, 60 * noise_minutes, (len(labels), 2))
        return {"scene": made_up_scenes(labels), "own": labels.crt_seconds[:, None] + noise}

    def error(*names):
        """Over six fields, since chance moves the ratio on one by several percent."""
        misses = []
        for (known, labels), (new, actual) in zip(races[::2], races[1::2], strict=True):
            model = estimate.fit({name: known[name] for name in names}, labels)
            misses.append(minutes_off(model.read(new).seconds, actual))
        return np.mean(misses)

    races = [(arrays(field(seed), seed), field(seed)) for seed in range(12)]
    assert error("scene", "own") <= 1.02 * min(error("scene"), error("own"))

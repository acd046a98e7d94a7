from dataclasses import replace

import numpy as np
import pytest

from ml import simulator
from ml.encoders import gait
from ml.encoders.gait_motion import Motion
from ml.encoders.gait_speed import speed_of
from ml.encoders.gait_steps import find_steps
from ml.encoders.pipeline import find_passages, load_pipeline, open_footage
from ml.encoders.recipe import obtain_recipe
from ml.weights import Folders
from tests.shared_data import shared

RACE = simulator.plan_race(31, runners=4, clip_seconds=2.5, views=["side-on"], daylight=False)


def filmed(passage):
    scene = simulator.stage_passage(RACE, passage)
    boxes = simulator.true_boxes(scene, scene.runners[0])
    jitter = np.random.default_rng(0).normal(0, 2, boxes.shape)
    return np.array(list(simulator.film(scene))), boxes + jitter


@pytest.mark.parametrize("passage", RACE.passages[::5])
def test_it_measures_a_simulated_runner(passage):
    vector, height_m = gait.measure(*filmed(passage)), RACE.runner(passage.bib).look.height_m
    assert vector.shape == (gait.MAP,)
    assert vector[gait.CADENCE] == pytest.approx(passage.cadence_spm, abs=3)
    assert vector[gait.BOUNCE] == pytest.approx(passage.gait.bounce_m / height_m, rel=0.25)
    assert vector[gait.SPEED] == pytest.approx(passage.gait.speed_mps / height_m, rel=0.25)
    assert vector[gait.RHYTHM] > gait.LEAST_RHYTHM
    assert vector[gait.RUNNING] == passage.gait.is_running


def test_a_slow_stepper_is_walking_whichever_way_they_go():
    passage = RACE.passages[-1]
    walk = RACE.runner(passage.bib).style.walk
    frames, boxes = filmed(replace(passage, gait=replace(walk, cadence_spm=108)))
    mirrored = np.c_[640 - boxes[:, 2], boxes[:, 1], 640 - boxes[:, 0], boxes[:, 3]]
    one, other = gait.measure(frames, boxes), gait.measure(frames[:, :, ::-1], mirrored)
    assert one[gait.CADENCE] == pytest.approx(108, abs=3)
    assert not one[gait.RUNNING]
    assert one == pytest.approx(other, rel=0.1)


def test_a_still_picture_has_no_rhythm():
    vector = gait.measure(np.zeros((25, 90, 160, 3), np.uint8), np.tile([9, 9, 9, 9], (25, 1)))
    assert np.isfinite(vector).all()
    assert vector[gait.RHYTHM] < gait.LEAST_RHYTHM


@pytest.mark.parametrize(
    ("name", "cadence_spm", "is_running"),
    [
        ("treadmill_side.mp4", pytest.approx(168.9, abs=3), True),
        # Their legs cross at 1.70 s, and six steps later at 4.90 s.
        ("walking_side.mp4", pytest.approx(112.5, abs=3), False),
        ("sprint_a3.mp4", pytest.approx(250, abs=30), True),
        ("sprint_a6.mp4", pytest.approx(250, abs=30), True),
    ],
)
def test_it_counts_real_steps(name, cadence_spm, is_running, paper_models, weights_downloads):
    folders = Folders(weights_downloads, paper_models)
    pipeline = load_pipeline(obtain_recipe(folders), folders)
    footage = open_footage(shared(f"footage/running/{name}"), pipeline)
    passage = find_passages(footage, pipeline)[0]
    frames = footage.window(passage.start_frame, passage.stop_frame)
    vector = gait.measure(frames, passage.boxes * np.tile(footage.size, 2))
    assert (vector[gait.CADENCE], vector[gait.RUNNING]) == (cadence_spm, is_running)


@pytest.mark.parametrize("cadence_spm", [85, 110, 170])
def test_a_short_clip_does_not_make_steps_seem_quicker(cadence_spm):
    steps = np.outer([1, 1, 1, 0.5, 0.5], np.arange(74) / 25 * cadence_spm / 60)
    phases = np.random.default_rng(0).random((4, 5, 1))
    found = [find_steps(Motion(*np.sin(2 * np.pi * (steps + each)))) for each in phases]
    assert np.mean([each.cadence_spm for each in found]) == pytest.approx(cadence_spm, abs=0.25)


def test_a_box_that_loses_the_head_for_a_moment_changes_no_speed():
    heights = 1.1 * 416 / (7 - 0.8 * np.arange(75) / 25)
    boxes = 100 + np.outer(heights, [-0.2, -0.3, 0.2, 0.7]) + [108, 0, 108, 0]
    boxes[5:20, 1] += 0.2 * heights[5:20]
    speed = speed_of(np.zeros((75, 234, 416), np.uint8), boxes, np.ones(74))
    assert speed.overall == pytest.approx(0.8, rel=0.03)

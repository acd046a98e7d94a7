from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from ml.scanning.close_ups import ZOOM, CloseUps, detect_closely, small_movements
from ml.simulator import film, plan_race, stage_passage, true_boxes
from ml.tracking.detection import load_detector
from ml.tracking.people import detect
from ml.tracking.tracks import overlaps


@pytest.fixture(scope="module")
def filmed():
    """Two frames of a runner who is seen side-on, and their box in the second."""
    race = plan_race(5, runners=1, points=1, daylight=False, views=("side-on",))
    scene = replace(stage_passage(race, race.passages[0]), bystanders=())
    frames = islice(film(scene), 60, 64, 3)
    small = [cv2.resize(f, (192, 108), interpolation=cv2.INTER_AREA) for f in frames]
    return small, true_boxes(scene, scene.runners[0])[63] * 192 / 640


@pytest.mark.parametrize("size", [(416, 234), (234, 416)])
def test_a_runner_who_is_too_small_for_the_detector_is_found_in_place(filmed, paper_models, size):
    detector, (left, top) = load_detector(paper_models / "yolox_nano.onnx"), (300, 400)
    enlarged = np.full((2, ZOOM * size[1], ZOOM * size[0], 3), 120, np.uint8)
    enlarged[:, top : top + 108, left : left + 192] = filmed[0]
    before, rgb = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in enlarged)
    true = ((filmed[1] + (left, top) * 2) / ZOOM)[None]

    def is_found(seen):
        return bool((overlaps(true, seen.boxes[seen.boxes[:, 4] > 0.5]) > 0.5).any())

    assert not is_found(detect(0, 0, rgb, detector))
    close_ups = CloseUps(
        small_movements(rgb, before), cv2.resize(enlarged[1], None, fx=1.5, fy=1.5)
    )
    assert is_found(detect_closely(0, 0, rgb, detector, close_ups))
    assert not len(small_movements(rgb, rgb))

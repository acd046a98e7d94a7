"""The scene holds the place and its light, and neither a person nor a clock."""

import cv2
import numpy as np
import pytest

from ml.encoders import scene

_WIDTH_PX, _HEIGHT_PX, _FRAMES = 384, 216, 20
_PLACE = cv2.resize(
    np.random.default_rng(0).uniform(70, 150, (4, 6, 3)), (_WIDTH_PX, _HEIGHT_PX)
).astype(np.uint8)
_CROSSING = np.array([[x, 0.4, x + 0.1, 0.8] for x in np.linspace(0.1, 0.8, _FRAMES)])


def filmed(boxes, shirt=255, clock=""):
    frames = [_PLACE.copy() for _ in boxes]
    for frame, box in zip(frames, boxes * ((_WIDTH_PX, _HEIGHT_PX) * 2), strict=True):
        left, top, right, bottom = box.astype(int)
        frame[top:bottom, left:right] = shirt
        cv2.putText(frame, clock, (10, 25), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 2)
    return frames


def most_levels(first, second):
    return np.abs(first - second).max()


@pytest.mark.parametrize("boxes", [_CROSSING, _CROSSING[[9] * _FRAMES]], ids=["across", "head-on"])
def test_the_runners_clothes_leave_no_trace(boxes):
    dark, light = (scene.measure(filmed(boxes, shirt), boxes) for shirt in (0, 255))
    assert most_levels(dark, light) < 1


def test_someone_else_who_passes_leaves_little():
    aside = np.tile([0.9, 0.05, 0.95, 0.2], (_FRAMES, 1))
    empty = scene.measure([_PLACE] * _FRAMES, aside)
    assert most_levels(scene.measure(filmed(_CROSSING), aside), empty) < 3


def test_a_burnt_in_clock_is_not_read():
    early, late = (
        scene.measure(filmed(_CROSSING, clock=clock), _CROSSING)
        for clock in ("2024-03-02 08:11:10", "2024-03-02 16:48:53")
    )
    assert most_levels(early, late) < 1


def test_trimming_two_frames_hardly_moves_it():
    frames = filmed(_CROSSING)
    whole, trimmed = scene.measure(frames, _CROSSING), scene.measure(frames[2:], _CROSSING[2:])
    assert most_levels(whole, trimmed) < 1

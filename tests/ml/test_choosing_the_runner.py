"""Tracking and choosing on painted blocks, so that each rule is tested apart from a detector."""

from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from ml.encoders.pipeline import Footage, find_passages
from ml.errors import InputError
from ml.tracking.passages import doubt
from ml.video import VideoInfo

SIZE = (416, 234)
COLOURS = [(255, 0, 0), (0, 0, 255)]
SCENERY = cv2.resize(
    np.random.default_rng(0).integers(30, 200, (30, 150, 3), np.uint8), (1200, 234)
)


class BlockDetector:
    long_side, frame_step, confident_score = 416, 3, 0.5

    def __call__(self, rgb):
        found = (cv2.boundingRect(cv2.inRange(rgb, colour, colour)) for colour in COLOURS)
        return np.reshape([(x, y, x + w, y + h, 0.9) for x, y, w, h in found if w], (-1, 5))


def passages_of(frame_count, *people, pan=lambda frame: 0):
    """Each person is a function from a frame to a left, top, width and height in the scenery."""
    frames = []
    for number in range(frame_count):
        picture = SCENERY.copy()
        for person, colour in zip(people, COLOURS, strict=False):
            if box := person(number):
                cv2.rectangle(picture, np.round(box).astype(int), colour, -1)
        frames.append(picture[:, pan(number) : pan(number) + SIZE[0]].copy())
    footage = Footage(Path(), VideoInfo(*SIZE, *SIZE, frame_count / 25, 0), SIZE, frames)
    return find_passages(footage, SimpleNamespace(clip_detector=BlockDetector()))


def height(passage):
    return round(np.median(passage.boxes[:, 3] - passage.boxes[:, 1]) * SIZE[1])


def runner(frame):
    return (20 + 4 * frame, 20, 20, 50)


def marshal(frame):
    """Large, always in view, swaying, and bending down for a second."""
    bent = 40 * (25 < frame < 50)
    return (300 + 4 * np.sin(frame / 9), 90 + bent, 50 + bent / 2, 140 - bent)


@pytest.mark.parametrize("pan", [lambda frame: 0, lambda frame: 4 * frame])
def test_a_large_marshal_is_not_chosen_even_when_the_camera_follows_the_runner(pan):
    passages = passages_of(70, runner, marshal, pan=pan)
    assert (height(passages[0]), doubt(passages)) == (50, None)


def slow_walker(frame):
    """Straight at the camera and far from it, so they grow by a tenth."""
    return (100 - frame / 40, 90 - frame / 16, 30 + frame / 20, 80 + frame / 8)


def standing(height):
    return lambda frame: (300, 90, height // 3, height)


@pytest.mark.parametrize("person", [slow_walker, standing(80)])
def test_a_lone_person_is_the_runner_whatever_their_speed(person):
    assert doubt(passages_of(70, person)) is None


def test_a_slow_walker_is_chosen_over_a_marshal_of_their_size():
    passages = passages_of(70, standing(80), slow_walker)
    assert (passages[0].boxes[0, 0] < 0.5, doubt(passages)) == (True, None)


def test_two_people_who_stand_about_are_a_question():
    two = passages_of(70, standing(80), lambda frame: (50, 90, 30, 90))
    assert "stays in one place" in doubt(two)


def test_a_runner_who_flashes_by_does_not_make_the_marshal_the_runner():
    passages = passages_of(70, marshal, lambda f: runner(2 * f) if f < 20 else None)
    assert "stays in one place" in doubt(passages)


def test_two_runners_are_a_question():
    assert "More than one" in doubt(passages_of(70, runner, lambda f: (9 + 4 * f, 120, 20, 55)))


def test_one_person_who_is_boxed_twice_is_no_question():
    passages = passages_of(70, lambda f: (10 + 4 * f, 17, 50, 60), runner)
    assert (len(passages), height(passages[0]), doubt(passages)) == (2, 60, None)


def test_someone_who_runs_straight_at_the_camera_is_a_runner():
    assert doubt(passages_of(70, lambda f: (200 - f / 5, 90 - f / 2, 20 + f / 2.5, 50 + f))) is None


def test_a_sprinter_whose_boxes_do_not_overlap_is_followed():
    (passage,) = passages_of(36, lambda f: (10 + 10 * f, 20, 20, 50))
    assert len(passage.boxes) == 36


def test_an_occlusion_does_not_split_a_track():
    (passage,) = passages_of(90, lambda f: None if 30 < f < 60 else runner(f))
    assert passage.boxes[45, 0] * SIZE[0] == pytest.approx(runner(45)[0], abs=2)


def test_a_long_stay_gives_the_seven_seconds_with_the_running():
    (passage,) = passages_of(300, lambda f: (20 + 2 * max(0, f - 125), 20, 20, 50))
    assert (len(passage.boxes), passage.start_frame) == (175, pytest.approx(125, abs=10))


def test_a_glimpse_is_too_short():
    with pytest.raises(InputError, match="whole second"):
        passages_of(70, lambda f: runner(f) if f < 20 else None)

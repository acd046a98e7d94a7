import cv2
import numpy as np
import pytest

from ml.encoders.flow import LIMIT_PIXELS, flow
from ml.encoders.masking import NEUTRAL, SIDE, framed, mask

SIZE = (400, 224)


def crossing(lefts, texture=255):
    """A block of 30 by 80 pixels at each of these places, on a dark frame."""
    frames = np.full((len(lefts), SIZE[1], SIZE[0], 3), 40, np.uint8)
    for frame, left in zip(frames, lefts, strict=True):
        frame[100:180, left : left + 30] = texture
    boxes = np.array([[left, 100, left + 30, 180] for left in lefts])
    return framed(frames, boxes / np.tile(SIZE, 2), SIZE)


@pytest.mark.parametrize(
    ("lefts", "padded"), [(range(300, 370, 5), False), (range(0, 370, 10), True)]
)
def test_the_square_holds_the_whole_track_and_is_padded_only_if_it_must_be(lefts, padded):
    squares, boxes = crossing(lefts)
    assert (squares[0, 0] == NEUTRAL).all() == padded
    for square, (left, top, right, bottom) in zip(squares, boxes, strict=True):
        bright = square[..., 0] > 200
        assert bright[top:bottom, left:right].sum() == bright.sum() > 600


def test_each_context_keeps_the_box_over_its_own_background():
    squares, boxes = crossing(range(100, 250, 5))
    left, top, right, bottom = boxes[0]
    for context, background in {"sb": squares.mean(0), "bb": NEUTRAL}.items():
        first = mask(squares, boxes, context).frames[0].astype(float)
        assert (first[top:bottom, left:right] == squares[0, top:bottom, left:right]).all()
        assert np.abs(first - background)[:, right:].max() <= 0.5


@pytest.mark.parametrize("lefts", [range(100, 250, 5), [150] * 10])
def test_the_background_alone_holds_no_trace_of_the_runner(lefts):
    assert np.abs(mask(*crossing(lefts), "bg").frames.astype(int) - 40).max() < 10


@pytest.mark.parametrize("method", ["dis", "tvl1"])
def test_flow_is_the_runners_motion_inside_the_box_and_zero_outside(method):
    noise = np.random.default_rng(0).integers(0, 256, (20, 8, 3), np.uint8)
    clip = mask(*crossing([100, 103, 106], cv2.resize(noise, (30, 80))), "bb")
    fields = flow(clip, method).frames
    assert fields.shape == (2, SIDE, SIDE, 2)
    left, top, right, bottom = clip.boxes[0]
    inside = fields[0, top:bottom, left:right]
    assert np.median(inside, axis=(0, 1)) * LIMIT_PIXELS == pytest.approx([3, 0], abs=0.3)
    inside[:] = 0
    assert not fields[0].any()

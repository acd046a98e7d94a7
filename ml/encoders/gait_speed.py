"""How fast a person goes past a camera that stands still, in body heights a second."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from ml.encoders.gait_motion import smoothed
from ml.video import FPS

# The focal length, which a file does not state, in the frame's long side: a view of 50 degrees.
_FOCAL_SIDES = 1.1
# A box that comes this close to the frame's edge may hold only a part of the person.
_EDGE_PIXELS = 2
_SMOOTHING_SECONDS = 1.0
# A box that is shorter than its neighbours by this share has likely lost the head or the feet, as
# happens in the dark. One that is too tall is rarer.
_TOO_SHORT, _TOO_TALL, _ROUNDS = 0.03, 0.09, 5
_LEAST_FRAMES = FPS * 3 // 4
# Slower than this is a treadmill, or a person who stands.
_LEAST_HEIGHTS_PER_SECOND = 0.15
# Scenery that slides faster than this shows that the camera follows the person.
_PAN_HEIGHTS_PER_SECOND = 0.2
_PAN_FRAMES, _CORNERS, _LEAST_CORNERS = 8, 60, 12


class Speed(NamedTuple):
    """Both are 0 where they cannot be measured."""

    overall: float = 0
    # The part that goes across the picture, which depends on no guess at the lens.
    across: float = 0


def _camera_follows(greys: Sequence[np.ndarray], boxes: np.ndarray) -> bool:
    slides = []
    for first, second in pairwise(range(0, len(greys), _PAN_FRAMES)):
        before, after, height = greys[first], greys[second], boxes[first, 3] - boxes[first, 1]
        corners = cv2.goodFeaturesToTrack(before, _CORNERS, 0.02, max(before.shape) / 30)
        points = np.reshape([] if corners is None else corners, (-1, 2)).astype(np.float32)
        # Near the person are their shadow and the light of their lamp, which go with them.
        points = points[np.abs(points[:, 0] - boxes[first, ::2].mean()) > height / 2]
        if len(points) >= _LEAST_CORNERS:
            moved = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy())[0]
            slides.append(np.quantile(np.linalg.norm(moved - points, axis=1), 0.3) / max(height, 4))
    return bool(slides) and np.median(slides) * FPS / _PAN_FRAMES > _PAN_HEIGHTS_PER_SECOND


def _longest_run(marked: np.ndarray) -> slice:
    edges = np.flatnonzero(np.diff(np.r_[0, marked, 0])).reshape(-1, 2)
    return slice(*max(edges, key=np.ptp, default=(0, 0)))


def _trust(heights: np.ndarray) -> np.ndarray:
    """For each frame, from 0 to 1, how well the box's height fits a steady approach."""
    trust = np.ones(len(heights))
    for _ in range(_ROUNDS):
        excess = heights * smoothed(1 / heights, 2 * _SMOOTHING_SECONDS, trust) - 1
        trust = (1 + (excess / np.where(excess < 0, _TOO_SHORT, _TOO_TALL)) ** 2) ** -2
    return trust


def speed_of(greys: Sequence[np.ndarray], boxes: np.ndarray, clarity: np.ndarray) -> Speed:
    """`clarity` says for each frame but the last how clearly the person is stepping."""
    size = np.array(greys[0].shape[::-1])
    is_whole = (np.c_[boxes[:, :2], size - boxes[:, 2:]] > _EDGE_PIXELS).all(1)
    whole = _longest_run(is_whole[:-1])
    if whole.stop - whole.start < _LEAST_FRAMES or _camera_follows(greys, boxes):
        return Speed()
    left, top, right, bottom = boxes[whole].T
    heights = (bottom - top).clip(min=4)
    trust = _trust(heights)
    distances = smoothed(1 / heights, _SMOOTHING_SECONDS, trust)
    across = smoothed((left + right - size[0]) / 2 * distances, _SMOOTHING_SECONDS / 2)
    rightward, away = FPS * np.gradient([across, _FOCAL_SIDES * size.max() * distances], axis=1)
    # A pixel's error in the height of someone far away is a large error in their distance.
    weights = (clarity[whole] + 0.05) * trust * heights**2
    overall, sideways = (
        float(np.average(speeds, weights=weights))
        for speeds in (np.hypot(rightward, away), np.abs(rightward))
    )
    return Speed(overall, sideways) if overall >= _LEAST_HEIGHTS_PER_SECOND else Speed()

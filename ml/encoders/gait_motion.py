"""How a person's body moves from frame to frame, from dense flow in a crop that follows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import rank_filter

from ml.threads import mapped_ahead
from ml.video import FPS

_CROP_WIDTH, _CROP_HEIGHT, _BODY_PIXELS = 64, 96, 80
_TORSO = np.s_[14:46, 24:40]
_LEFT_OF_LEGS, _RIGHT_OF_LEGS = np.s_[54:88, 16:32], np.s_[54:88, 32:48]
_SWAY_PIXELS = 0.5
# Long enough to hold no trace of the steps, which must show as motion inside the crop.
_CENTRE_SECONDS, _HEIGHT_SECONDS = 0.35, 0.6
# A repeated frame still differs a little once it is encoded: by under this share of a real change.
_REPEAT_SHARE = 0.05
# A first prediction waits for the flow, so the cores share it in runs of this length.
_RUN_FRAMES = 12


@dataclass(frozen=True)
class Path:
    """The person's smoothed centre and height in each frame, in pixels."""

    centres: np.ndarray
    heights: np.ndarray


class Motion(NamedTuple):
    """Speeds in body heights a second, between each frame and the next."""

    # These repeat with every step. The legs open and close only when seen from the side.
    torso_rise: np.ndarray
    leg_lift: np.ndarray
    leg_opening: np.ndarray
    # Seen from the front or from behind, these repeat with every second step.
    leg_alternation: np.ndarray
    torso_sway: np.ndarray


def smoothed(values: np.ndarray, seconds: float, weights: np.ndarray | float = 1) -> np.ndarray:
    """A line fitted around each frame, which unlike a moving average does not lag at the ends."""
    frames = np.arange(len(values))
    offsets = frames - frames[:, None]
    near = weights * np.exp(-0.5 * (offsets / (seconds * FPS)) ** 2)
    total, first, second = ((near * offsets**power).sum(1, keepdims=True) for power in range(3))
    return near * (second - offsets * first) / (total * second - first**2) @ values


def path_of(boxes: np.ndarray) -> Path:
    heights = (boxes[:, 3] - boxes[:, 1]).clip(min=4)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    # At a steady pace the distance, which is the inverse of the height, is linear in time.
    distances = smoothed(1 / heights, _HEIGHT_SECONDS).clip(min=0.5 / heights.max())
    return Path(smoothed(centres, _CENTRE_SECONDS), 1 / distances)


def _fresh_frames(greys: Sequence[np.ndarray], boxes: np.ndarray) -> np.ndarray:
    """The numbers of the frames that repeat no earlier one, as slow cameras and slow motion do."""
    changes = []
    for (before, after), box in zip(pairwise(greys), boxes.clip(min=0).astype(int), strict=False):
        inside = np.s_[box[1] : box[3] + 1, box[0] : box[2] + 1]
        changes.append(np.square(after[inside] - before[inside].astype(np.float32)).sum())
    # The second largest nearby, since the largest may be a cut.
    nearby = rank_filter(changes, -2, size=FPS // 2 | 1)
    return np.flatnonzero(np.r_[True, changes >= _REPEAT_SHARE * nearby])


def _crop(grey: np.ndarray, centre: np.ndarray, height: float) -> np.ndarray:
    step, (x, y) = height / _BODY_PIXELS, centre
    to_frame = [[step, 0, x - step * _CROP_WIDTH / 2], [0, step, y - step * _CROP_HEIGHT / 2]]
    return cv2.warpAffine(
        cv2.GaussianBlur(grey, (0, 0), 0.4 * step),
        np.array(to_frame),
        (_CROP_WIDTH, _CROP_HEIGHT),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _stretched(crops: np.ndarray) -> np.ndarray:
    """With the shadows lifted, so that dark clothes at night still have a flow."""
    roots = np.sqrt(crops, dtype=np.float32)
    darkest, brightest = np.percentile(roots[::4], [1, 99])
    return (255 * (roots - darkest) / max(brightest - darkest, 1)).clip(0, 255).astype(np.uint8)


def _shifts(flow: np.ndarray) -> list[float]:
    """What one field of flow shows of each part of `Motion`, in the crop's pixels."""
    torso = flow[_TORSO].reshape(-1, 2)
    # Scenery that shows beside a leaning body slides through the crop, and the body does not.
    sliding = np.abs(torso[:, 0])
    sway, fall = np.median(torso[sliding <= np.median(sliding) + _SWAY_PIXELS], axis=0)
    left, right = flow[_LEFT_OF_LEGS].mean((0, 1)), flow[_RIGHT_OF_LEGS].mean((0, 1))
    return [-fall, -(left + right)[1] / 2, *(right - left), sway]


def _shifts_along(crops: np.ndarray) -> list[list[float]]:
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(0)
    return [_shifts(dis.calc(a, b, None)) for a, b in pairwise(crops)]  # type: ignore[call-overload]


def motion_of(greys: Sequence[np.ndarray], boxes: np.ndarray) -> Motion:
    path, fresh = path_of(boxes), _fresh_frames(greys, boxes)
    crops = _stretched(np.array([_crop(greys[n], path.centres[n], path.heights[n]) for n in fresh]))
    runs = (crops[start : start + _RUN_FRAMES + 1] for start in range(0, len(crops), _RUN_FRAMES))
    shifts = chain.from_iterable(mapped_ahead(_shifts_along, runs))
    # A shift is spread over the frames that repeated the picture before it.
    places = np.cumsum([np.zeros(len(Motion._fields)), *shifts], axis=0) / _BODY_PIXELS
    frames = np.arange(len(boxes))
    return Motion(*(FPS * np.diff(np.interp(frames, fresh, place)) for place in places.T))

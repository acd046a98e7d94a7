"""Where one person is in the picture over time.

A trail is how a person is known again after passages have been found anew, and how they are kept
out of pictures. Its rows are seconds, then left, top, right and bottom as shares of the frame.
"""

from collections.abc import Sequence

import numpy as np

from ml.tracking.tracks import Track
from ml.video import FPS

Trail = np.ndarray

_STEP_SECONDS = 0.2
# Two boxes are one person's if no edge differs by more than this share of the box.
_SAME_PERSON_SHARE = 0.3
# A person is partly in the picture before the detector finds them, and limbs stick out of a box.
_COVER_SECONDS, _COVER_MARGIN_SHARE = 1.0, 0.25
_COVER_GREY = 128


def trail_of_track(track: Track, size: tuple[int, int]) -> Trail:
    _, kept = np.unique(track.seconds // _STEP_SECONDS, return_index=True)
    kept = np.union1d(kept, [len(track.seconds) - 1])
    return np.c_[track.seconds, track.boxes / np.tile(size, 2)][kept]


def trail_of_window(start_frame: int, box_shares: np.ndarray) -> Trail:
    return np.c_[(start_frame + np.arange(len(box_shares))) / FPS, box_shares]


def later(trail: Trail, seconds: float) -> Trail:
    return trail + np.array([seconds, 0, 0, 0, 0])


def boxes_at(trail: Trail, seconds: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(seconds, trail[:, 0], edge) for edge in trail.T[1:]])


def difference(first: Trail, second: Trail) -> float | None:
    """How far apart two trails of one person are, in box sizes. None if they are two people's."""
    short, long = sorted((first, second), key=lambda trail: trail[-1, 0] - trail[0, 0])
    is_shared = (short[:, 0] > long[0, 0] - _STEP_SECONDS) & (
        short[:, 0] < long[-1, 0] + _STEP_SECONDS
    )
    if is_shared.mean() < 0.5:
        return None
    own = short[is_shared, 1:]
    sides = np.tile(own[:, 2:] - own[:, :2], 2).clip(min=1e-6)
    gaps = np.abs(own - boxes_at(long, short[is_shared, 0])) / sides
    typical = float(np.median(gaps.max(1)))
    return typical if typical <= _SAME_PERSON_SHARE else None


def shows_between(trail: Trail, start_seconds: float, end_seconds: float) -> bool:
    first, last = trail[0, 0] - _COVER_SECONDS, trail[-1, 0] + _COVER_SECONDS
    return bool(first <= end_seconds and start_seconds <= last)


def _reach(trail: Trail, seconds: float) -> np.ndarray:
    """Their box. Beyond the trail's ends it also takes in where their last pace would put them."""
    nearest = float(np.clip(seconds, trail[0, 0], trail[-1, 0]))
    box, mirrored = boxes_at(trail, np.array([nearest, 2 * nearest - seconds]))
    onward = 2 * box - mirrored
    return np.r_[np.minimum(box, onward)[:2], np.maximum(box, onward)[2:]]


def covered(rgb: np.ndarray, seconds: float, trails: Sequence[Trail]) -> np.ndarray:
    """The frame with these people painted over in grey."""
    for trail in trails:
        if shows_between(trail, seconds, seconds):
            box = _reach(trail, seconds)
            margins = _COVER_MARGIN_SHARE * np.r_[box[:2] - box[2:], box[2:] - box[:2]]
            pixels = (box + margins).clip(0, 1) * np.tile(rgb.shape[1::-1], 2)
            left, top, right, bottom = pixels.round().astype(int)
            rgb = rgb.copy()
            rgb[top:bottom, left:right] = _COVER_GREY
    return rgb

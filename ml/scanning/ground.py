"""Where people are on the ground, which a camera that sees their height can tell without set-up.

Someone at a steady pace speeds up in the picture as they come nearer, but on the ground they keep
a straight line, and that can be followed through an occlusion.
"""

from dataclasses import dataclass

import numpy as np

from ml.tracking.tracks import Track, heights

_EDGE_SHARE = 0.015
# A limb that swings moves a box's side by about this much.
SWING_HEIGHTS = 0.1
# No stride moves the top of a head this far between two looks.
HEAD_HEIGHTS = 0.25
_LEAST_BOXES = 4
_NEAREST_HEIGHTS = 0.3


def at_side(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return (boxes[..., 0] < _EDGE_SHARE * size[0]) | (boxes[..., 2] > (1 - _EDGE_SHARE) * size[0])


def at_edge(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    above, below = (
        boxes[..., 1] < _EDGE_SHARE * size[1],
        boxes[..., 3] > (1 - _EDGE_SHARE) * size[1],
    )
    return at_side(boxes, size) | above | below


def outward_heights(boxes: np.ndarray, size: tuple[int, int]) -> float:
    """How far someone goes toward the side that they end nearest to, which may cut their box."""
    is_left = boxes[-1, 0] < size[0] - boxes[-1, 2]
    gone_px = boxes[0, 2] - boxes[-1, 2] if is_left else boxes[-1, 0] - boxes[0, 0]
    return float(gone_px / np.median(heights(boxes)))


def uncovers(boxes: np.ndarray, next_box: np.ndarray, size: tuple[int, int]) -> bool:
    """Whoever is leaving shows less and less, so a box that shows more is the next person's."""
    back_heights = -outward_heights(np.array([boxes[-1], next_box]), size)
    return bool(
        at_side(boxes[-1], size)
        and back_heights > SWING_HEIGHTS
        and outward_heights(boxes[-4:], size) > 0
    )


@dataclass(frozen=True)
class Course:
    """A straight line: to the right of the lens and away from it, in the person's own heights."""

    seconds: float
    position: np.ndarray
    velocity: np.ndarray
    size: tuple[int, int]

    def in_picture(self, seconds: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """The x of the person's middle, and their height, in pixels."""
        right, away = (self.position + np.multiply.outer(seconds - self.seconds, self.velocity)).T
        height = _focal_px(self.size) / np.maximum(away, _NEAREST_HEIGHTS)
        return self.size[0] / 2 + right * height, height

    @property
    def nearest_seconds(self) -> float:
        """When the line comes closest to the camera."""
        speed_squared = max(self.velocity @ self.velocity, 1e-6)
        return float(self.seconds - self.position @ self.velocity / speed_squared)


def _focal_px(size: tuple[int, int]) -> float:
    """An ordinary lens. Another only stretches distances, which keeps a line straight."""
    return max(size)


def course(track: Track, size: tuple[int, int], around_seconds: float, reach: float) -> Course:
    """The line through the detections within `reach` seconds of an instant."""
    near = np.abs(track.seconds - around_seconds) <= reach
    whole = near & ~at_edge(track.boxes, size)
    used = whole if whole.sum() >= _LEAST_BOXES else near
    boxes, seconds = track.boxes[used], track.seconds[used] - around_seconds
    right_px = (boxes[:, 0] + boxes[:, 2] - size[0]) / 2
    spots = np.c_[right_px, np.full(len(boxes), _focal_px(size))] / heights(boxes)[:, None]
    # Medians of slopes, since a half-hidden person's box is the wrong height.
    first, second = np.triu_indices(len(seconds), 1)
    slopes = (spots[second] - spots[first]) / (seconds[second] - seconds[first])[:, None]
    velocity = np.median(slopes, axis=0) if len(slopes) else np.zeros(2)
    position = np.median(spots - np.outer(seconds, velocity), axis=0)
    return Course(around_seconds, position, velocity, size)

"""What decides, for far less than a detection costs, whether a frame deserves one."""

from collections import deque

import av
import cv2
import numpy as np

from ml.tracking.tracks import overlaps

_CELLS_ACROSS = 80
# Enough pixels in each cell to average away sensor noise.
_SAMPLES_ACROSS = 4 * _CELLS_ACROSS
_LEAST_CHANGE_LEVELS = 5
_LEAST_CELLS = 2
_HABIT_MARGIN = 1.5
_HABIT_HALF_LIFE_SECONDS = 30
_BRIGHTNESS_PLANES = ("yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "nv12", "gray")

_SAME_SPOT_IOU = 0.55
_SPOT_MISSES = 4


def _cells(frame: av.VideoFrame) -> np.ndarray:
    """The frame's brightness on a coarse grid, read from the decoder's own memory if it can be."""
    ten_bit = frame.format.name in ("yuv420p10le", "yuv422p10le")
    if not ten_bit and frame.format.name not in _BRIGHTNESS_PLANES:
        frame = frame.reformat(format="gray")
    plane = np.frombuffer(memoryview(frame.planes[0]), np.uint16 if ten_bit else np.uint8)
    step = max(1, max(frame.width, frame.height) // _SAMPLES_ACROSS)
    samples = plane.reshape(frame.height, -1)[::step, : frame.width : step].astype(np.float32)
    size = [max(1, side // 4) for side in samples.shape[::-1]]
    return cv2.resize(samples, size, interpolation=cv2.INTER_AREA) / (4 if ten_bit else 1)


class Motion:
    """Change between frames, against the habits of the scene: leaves, flags and fidgeting."""

    def __init__(self) -> None:
        # Three samples span about a third of a second, in which even a walker moves a cell.
        self._recent: deque[np.ndarray] = deque(maxlen=3)
        self._change = self._habit = np.zeros((1, 1), np.float32)
        self._habit_seconds = 0.0

    def add(self, frame: av.VideoFrame) -> None:
        cells = _cells(frame)
        if not self._recent or self._recent[0].shape != cells.shape:
            self._recent.clear()
            self._habit = np.zeros_like(cells)
        self._recent.append(cells)
        change = cells - self._recent[0]
        # A cloud or the camera's exposure changes every cell alike.
        self._change = np.abs(change - change.mean())

    @property
    def cells(self) -> np.ndarray | None:
        """The latest frame's brightness on a coarse grid."""
        return self._recent[-1] if self._recent else None

    @property
    def any(self) -> bool:
        return int(np.sum(self._change > _LEAST_CHANGE_LEVELS)) >= _LEAST_CELLS

    @property
    def unusual(self) -> bool:
        limits = _LEAST_CHANGE_LEVELS + _HABIT_MARGIN * self._habit
        return int(np.sum(self._change > limits)) >= _LEAST_CELLS

    def dismiss(self, seconds: float) -> None:
        """Learn that the latest change was nobody going anywhere."""
        fading = 0.5 ** ((seconds - self._habit_seconds) / _HABIT_HALF_LIFE_SECONDS)
        spread = cv2.dilate(self._change, np.ones((3, 3), np.uint8))
        self._habit, self._habit_seconds = np.maximum(fading * self._habit, spread), seconds


class Spots:
    """Where people have been standing, look after look."""

    def __init__(self) -> None:
        self._boxes = np.empty((0, 4))
        self._misses = np.empty(0, int)

    def anyone_moved(self, detections: np.ndarray, confident_score: float) -> bool:
        same = overlaps(self._boxes, detections) > _SAME_SPOT_IOU
        arrived = detections[~same.any(0) & (detections[:, 4] > confident_score), :4]
        misses = np.where(same.any(1), 0, self._misses + 1)
        kept = misses <= _SPOT_MISSES
        self._boxes = np.vstack([self._boxes[kept], arrived])
        self._misses = np.r_[misses[kept], np.zeros(len(arrived), int)]
        return len(arrived) > 0

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ml.video import FPS


@dataclass(frozen=True)
class Track:
    """One person's detections, in time order. Frames between two of them may be missing."""

    frames: np.ndarray
    seconds: np.ndarray
    # Rows of left, top, right and bottom.
    boxes: np.ndarray
    scores: np.ndarray
    # See `appearance.colours`.
    colours: np.ndarray
    # The score of a bicycle under them, as a mean in which the closest looks count most.
    bicycle_score: float = 0.0

    @property
    def span(self) -> np.ndarray:
        """Every frame from the first detection to the last."""
        return np.arange(self.frames[0], self.frames[-1] + 1)

    def shifted(self, by_frames: int) -> "Track":
        return replace(self, frames=self.frames + by_frames, seconds=self.seconds + by_frames / FPS)

    def cut(self, start: int, stop: int) -> "Track":
        """The detections from frame `start` up to `stop`, which may be none."""
        return self.where((self.frames >= start) & (self.frames < stop))

    def where(self, kept: np.ndarray) -> "Track":
        arrays = (self.frames, self.seconds, self.boxes, self.scores)
        frames, seconds, boxes, scores = (array[kept] for array in arrays)
        return replace(self, frames=frames, seconds=seconds, boxes=boxes, scores=scores)

    def boxes_at(self, seconds: np.ndarray, outside: float | None = None) -> np.ndarray:
        """Interpolated boxes. Before and after the track they are `outside`, or its end boxes."""
        edges = [np.interp(seconds, self.seconds, edge, outside, outside) for edge in self.boxes.T]
        return np.column_stack(edges)

    def filled_boxes(self) -> np.ndarray:
        """A box for each frame of `span`: gaps interpolated, and the detector's jitter smoothed."""
        boxes = np.column_stack([np.interp(self.span, self.frames, edge) for edge in self.boxes.T])
        return gaussian_filter1d(boxes, 1, axis=0, mode="nearest")


def heights(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 3] - boxes[:, 1]


def leaving(boxes: np.ndarray, rightward_speeds: np.ndarray, frame_width: int) -> np.ndarray:
    """Which boxes touch the side of the frame that they are moving toward."""
    margin = 0.02 * frame_width
    return np.where(rightward_speeds < 0, boxes[:, 0] < margin, boxes[:, 2] > frame_width - margin)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The intersection over union of every box in `first` with every box in `second`."""
    a, b = first[:, None, :4], second[None, :, :4]
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(min=0).prod(-1)
    areas = (a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1)
    return shared / np.maximum(areas - shared, 1e-9)

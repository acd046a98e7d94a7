"""What a user may draw on a still. Coordinates are shares of the frame's width and height."""

from dataclasses import dataclass

import numpy as np

Quad = tuple[float, float, float, float]


@dataclass(frozen=True)
class Rules:
    # From (x, y) to (x, y). It counts people whose feet cross from its left to its right, as seen
    # on the still from its first end, or either way with `both_ways`.
    line: Quad | None = None
    both_ways: bool = False
    # Left, top, right and bottom of areas in which feet do not count.
    ignored: tuple[Quad, ...] = ()

    def heeds(self, feet: np.ndarray) -> np.ndarray:
        areas = np.reshape(self.ignored, (-1, 1, 4))
        within = (feet >= areas[..., :2]) & (feet <= areas[..., 2:])
        return within.all(axis=-1).sum(axis=0) == 0

    def crossing_seconds(self, seconds: np.ndarray, feet: np.ndarray) -> float | None:
        """When feet that start on one side of the line and end on the other first cross it."""
        start, end = np.array(self.line).reshape(2, 2)
        (along_x, along_y), offsets = end - start, feet - start
        side = along_x * offsets[:, 1] - along_y * offsets[:, 0]
        if self.both_ways and side[0] > 0:
            side = -side
        along = offsets @ (along_x, along_y) / (along_x**2 + along_y**2)
        # Nobody draws a line quite to the edge of the path.
        over = (side[:-1] <= 0) & (side[1:] > 0) & (np.abs(along[1:] - 0.5) < 0.6)
        if not over.any() or not side[0] <= 0 < side[-1]:
            return None
        step = slice(over.argmax(), over.argmax() + 2)
        return float(np.interp(0, side[step], seconds[step]))


def feet_shares(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return (np.c_[(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]] / size).clip(0, 1)

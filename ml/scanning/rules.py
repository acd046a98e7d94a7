"""What a user may draw on a still. Coordinates are shares of the frame's width and height."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ml.errors import InputError
from ml.language import gettext

Quad = tuple[float, float, float, float]
_LEAST_LINE_SHARE = 0.02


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


def checked_rules(drawn: Any) -> Rules:
    """Rules from JSON that anyone may have written."""
    try:
        line = drawn.get("line")
        ignored = drawn.get("ignored", [])
        quads = np.array([*ignored, *([line] if line else [])] or np.empty((0, 4)), float)
        if quads.shape[1:] != (4,) or not ((quads >= 0) & (quads <= 1)).all():
            raise ValueError
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            gettext("Lines and areas are four numbers from 0 to 1; draw them again.")
        ) from error
    if line and np.hypot(*(quads[-1, 2:] - quads[-1, :2])) < _LEAST_LINE_SHARE:
        raise InputError(gettext("The line is too short; drag it right across the path."))
    corners = np.sort(quads[: len(ignored)].reshape(-1, 2, 2), axis=1).reshape(-1, 4)
    areas = tuple(map(tuple, corners.tolist()))
    return Rules(tuple(quads[-1].tolist()) if line else None, bool(drawn.get("both_ways")), areas)

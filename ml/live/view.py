"""Whether a camera still shows what it did, from its brightness on a coarse grid."""

from enum import StrEnum

import cv2
import numpy as np

_GRID = (64, 36)
# In levels of brightness between neighbouring cells. A lens cap, fog or darkness leaves less.
_LEAST_EDGE_LEVELS = 0.6
# Correlations of the edges with the usual ones. Moving shadows and passers-by keep more.
_ALIKE = 0.5
# The usual view follows the light at this rate, for each look.
_LEARNING_SHARE = 0.05


class View(StrEnum):
    USUAL = ""
    DARK = "dark"
    MOVED = "moved"


def judge(cells: np.ndarray, usual: np.ndarray | None) -> tuple[View, np.ndarray | None]:
    """How the picture compares with the usual one, and what is usual from now on."""
    small = cv2.resize(cells, _GRID, interpolation=cv2.INTER_AREA)
    if np.hypot(*np.gradient(small)).mean() < _LEAST_EDGE_LEVELS:
        return View.DARK, usual
    # In logarithms, an edge stays as strong when the light changes. The root tames the strongest.
    edges = np.sqrt(np.hypot(*np.gradient(np.log(small + 8))))
    # The sky is bare and the ground is not, however the camera is turned.
    edges = (edges - cv2.GaussianBlur(edges, (0, 0), 3)).ravel()
    edges /= np.linalg.norm(edges)
    if usual is None:
        return View.USUAL, edges
    if edges @ usual < _ALIKE * np.linalg.norm(usual):
        return View.MOVED, usual
    return View.USUAL, usual + _LEARNING_SHARE * (edges - usual)

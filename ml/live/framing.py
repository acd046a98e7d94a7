"""Whether a camera shows runners whole, and large enough for their bibs to be read."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

# A bib's digits are about a twentieth of the runner's height, and are read from 12 pixels up.
_LEAST_HEIGHT_PX = 240
_EDGE_SHARE = 0.01


class Framing(StrEnum):
    UNKNOWN = "unknown"
    GOOD = "good"
    TOO_FAR = "too_far"
    TOO_NEAR = "too_near"


def framing(windows: Sequence[np.ndarray], picture_height_px: int) -> Framing:
    """Each window has one runner's boxes, as shares of the frame. Most of the runners decide."""
    if not windows:
        return Framing.UNKNOWN
    cut = [np.mean((w[:, 1] < _EDGE_SHARE) | (w[:, 3] > 1 - _EDGE_SHARE)) for w in windows]
    if np.median(cut) > 0.5:
        return Framing.TOO_NEAR
    heights_px = [np.max(w[:, 3] - w[:, 1]) * picture_height_px for w in windows]
    return Framing.GOOD if np.median(heights_px) >= _LEAST_HEIGHT_PX else Framing.TOO_FAR

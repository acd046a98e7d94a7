"""What a person wears, which tells two people apart where their paths cross."""

import cv2
import numpy as np

_LEVELS = 6
_BANDS = 3


def colours(rgb: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """For each box, a unit vector of colour counts from its top, middle and bottom."""
    counts = np.zeros((len(boxes), _BANDS, _LEVELS**3), np.float32)
    for index, (left, top, right, bottom) in enumerate(boxes[:, :4]):
        # The sides of a box are mostly background.
        width, height = max(1, round((right - left) * 0.6)), max(1, round(bottom - top))
        body = cv2.getRectSubPix(rgb, (width, height), ((left + right) / 2, (top + bottom) / 2))
        levels = cv2.resize(body, (12, 12 * _BANDS)).astype(int) * _LEVELS // 256
        bins = (levels @ [_LEVELS**2, _LEVELS, 1]).reshape(_BANDS, -1)
        counts[index] = [np.bincount(band, minlength=_LEVELS**3) for band in bins]
    return unit(np.sqrt(counts.reshape(len(boxes), _BANDS * _LEVELS**3)))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

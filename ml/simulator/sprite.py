"""Cut-out pictures, and laying them over a frame."""

from typing import NamedTuple

import cv2
import numpy as np

# Shapes are drawn at this multiple of their size and then shrunk, which smooths their edges.
OVERSAMPLE = 2
LENS_BLUR_PX = 0.55


class Sprite(NamedTuple):
    rgba: np.ndarray  # uint8, with colour already multiplied by alpha
    left: int
    top: int


def develop(canvas: np.ndarray) -> np.ndarray:
    """Shrink an oversampled drawing to its true size, as soft as a lens would leave it."""
    height, width = canvas.shape[:2]
    size = (width // OVERSAMPLE, height // OVERSAMPLE)
    small = cv2.resize(canvas, size, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small, (3, 3), LENS_BLUR_PX)


def paste(frame: np.ndarray, sprite: Sprite) -> None:
    height, width = sprite.rgba.shape[:2]
    left, top = max(sprite.left, 0), max(sprite.top, 0)
    right = min(sprite.left + width, frame.shape[1])
    bottom = min(sprite.top + height, frame.shape[0])
    if left >= right or top >= bottom:
        return
    rgba = sprite.rgba[
        top - sprite.top : bottom - sprite.top, left - sprite.left : right - sprite.left
    ]
    clear = cv2.cvtColor(255 - cv2.extractChannel(rgba, 3), cv2.COLOR_GRAY2RGB)
    behind = cv2.multiply(frame[top:bottom, left:right], clear, scale=1 / 255)
    frame[top:bottom, left:right] = cv2.add(behind, cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB))

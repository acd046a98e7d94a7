"""A view that moves with the runner, as a camera operator's would."""

import cv2
import numpy as np

from ml.video import FPS

_FULL_HD = (1920, 1080)
_RUNNER_SHARE_OF_HEIGHT = 0.55
# Enlarging more than this shows only grain.
_MOST_ZOOM, _LEAST_VIEW_PX = 3, 360
# Boxes pulse with each stride, which a pan must not follow, and a zoom even less.
_PAN_SECONDS, _ZOOM_SECONDS = 0.4, 1.2


def _smoothed(values: np.ndarray, seconds: float) -> np.ndarray:
    column = values.reshape(len(values), -1).astype(np.float64)
    return cv2.GaussianBlur(
        column, (1, 0), 0, sigmaY=seconds * FPS, borderType=cv2.BORDER_REPLICATE
    )


def following(box_shares: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, tuple[int, int]]:
    """Each frame's view, as a box in shares of the frame, and the size at which to show them."""
    least_share = min(1, max(1 / _MOST_ZOOM, _LEAST_VIEW_PX / min(size)))
    extents = (box_shares[:, 2:] - box_shares[:, :2]).max(1)
    shares = _smoothed(extents / _RUNNER_SHARE_OF_HEIGHT, _ZOOM_SECONDS).clip(least_share, 1)
    centres = _smoothed((box_shares[:, :2] + box_shares[:, 2:]) / 2, _PAN_SECONDS)
    corners = (centres - shares / 2).clip(0, 1 - shares)
    # The widest view keeps its pixels, but none is so small that the caption would be coarse.
    scale = max(float(shares.max()), 720 / min(size))
    scale = min(scale, 1, _FULL_HD[0] / max(size), _FULL_HD[1] / min(size))
    width, height = (max(2, 2 * round(side * scale / 2)) for side in size)
    return np.c_[corners, corners + shares], (width, height)


def cropped(rgb: np.ndarray, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """To a fraction of a pixel, since whole pixels make a slow pan jerk."""
    left, top, right, bottom = view * np.tile(rgb.shape[1::-1], 2)
    matrix = np.array([[(right - left) / size[0], 0, left], [0, (bottom - top) / size[1], top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(rgb, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def into_view(box_shares: np.ndarray, view: np.ndarray) -> np.ndarray:
    return (box_shares - np.tile(view[:2], 2)) / np.tile(view[2:] - view[:2], 2)


def out_of_view(box_shares: np.ndarray, view: np.ndarray) -> np.ndarray:
    return box_shares * np.tile(view[2:] - view[:2], 2) + np.tile(view[:2], 2)

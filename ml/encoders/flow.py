"""Optical flow of a masked clip: computed around the runner, and exactly zero elsewhere."""

from collections.abc import Callable

import cv2
import numpy as np

from ml.encoders.masking import SIDE, Masked

LIMIT_PIXELS = 20
_MARGIN_PIXELS = 8
# On smaller images OpenCV's DIS changes its own settings, and keeps them for the next call.
_LEAST_SIDE = 48

# Two grey images in; (height, width, 2) out, horizontal then vertical, in pixels.
_Method = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _dis() -> _Method:
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    # The preset works at a quarter of the size, where a runner's limbs are under a pixel wide.
    dis.setFinestScale(1)
    return lambda first, second: dis.calc(first, second, None)  # type: ignore[call-overload]


def _tvl1() -> _Method:
    from ml.encoders.tvl1 import tvl1  # numba is a slow import that DIS does without

    return tvl1


def _around(low: int, high: int) -> slice:
    length = min(SIDE, max(_LEAST_SIDE, high - low + 2 * _MARGIN_PIXELS))
    start = min(max(0, (low + high - length) // 2), SIDE - length)
    return slice(start, start + length)


def flow(clip: Masked, method: str) -> Masked:
    """Forward flow between neighbouring frames, scaled to ±1."""
    calculate = {"dis": _dis, "tvl1": _tvl1}[method]()
    fields = np.zeros((len(clip.frames) - 1, SIDE, SIDE, 2), np.float32)
    for index, field in enumerate(fields):
        left, top, right, bottom = clip.boxes[index]
        if left >= right or top >= bottom:
            continue
        both = clip.boxes[index : index + 2]
        rows = _around(both[:, 1].min(), both[:, 3].max())
        columns = _around(both[:, 0].min(), both[:, 2].max())
        first, second = clip.frames[index : index + 2, rows, columns]
        pixels = calculate(*(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in (first, second)))
        inside = pixels[
            top - rows.start : bottom - rows.start, left - columns.start : right - columns.start
        ]
        field[top:bottom, left:right] = inside.clip(-LIMIT_PIXELS, LIMIT_PIXELS) / LIMIT_PIXELS
    return Masked(fields, np.zeros_like(fields[0]), clip.boxes[:-1])

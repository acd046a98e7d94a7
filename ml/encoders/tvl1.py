"""TV-L1 optical flow (Zach, Pock and Bischof, 2007; Sánchez, Meinhardt-Llopis and Facciolo, 2013).

The settings, pyramid and borders are those of OpenCV's DualTVL1, whose flow I3D was trained on.
That one ships only in opencv-contrib, which cannot be installed beside the OpenCV that we need.
"""

import cv2
import numpy as np
from numba import njit

# The papers' lambda, for grey levels of 0 to 255, theta and tau.
_ATTACHMENT = 0.15
_TIGHTNESS = 0.3
_TIME_STEP = 0.25
_SCALES = 5
_SCALE_STEP = 0.8
_LEAST_SIDE = 16
_WARPS = 5
# After each warp come rounds of a median filter and some steps, until the flow has settled.
_ROUNDS = 10
_MEDIAN_SIDE = 5
_STEPS = 30
_SETTLED_PIXELS = 0.01

_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)


def tvl1(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two 8-bit grey images in; (height, width, 2) out, horizontal then vertical, in pixels.

    It keeps no state and frees the interpreter's lock, so threads may share out the pairs.
    """
    firsts, seconds = _pyramid(first), _pyramid(second)
    flow = np.zeros((2, *firsts[0].shape), np.float32)
    for before, after in zip(firsts, seconds, strict=True):
        flow = np.stack([cv2.resize(axis, before.shape[::-1]) for axis in flow]) / _SCALE_STEP
        _refine(flow, before, after)
    return np.dstack(tuple(flow))


def _pyramid(grey: np.ndarray) -> list[np.ndarray]:
    """The smallest first."""
    levels: list[np.ndarray] = [grey.astype(np.float32)]
    while len(levels) < _SCALES and round(min(levels[0].shape) * _SCALE_STEP) >= _LEAST_SIDE:
        levels.insert(0, cv2.resize(levels[0], None, fx=_SCALE_STEP, fy=_SCALE_STEP))
    return levels


def _refine(flow: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
    height, width = before.shape
    grid = np.indices(before.shape, np.float32)[::-1]
    gradient = [
        cv2.Sobel(after, cv2.CV_32F, *axis, ksize=1, scale=0.5, borderType=cv2.BORDER_REPLICATE)
        for axis in ((1, 0), (0, 1))
    ]
    # For each axis of the flow, along x and along y, flat and behind a row of zeros.
    duals = np.zeros((2, 2, (height + 1) * width), np.float32)
    for _ in range(_WARPS):
        x, y = grid + flow
        warped, *slopes = (cv2.remap(each, x, y, cv2.INTER_CUBIC) for each in (after, *gradient))
        mismatch_at_rest = warped - before - slopes[0] * flow[0] - slopes[1] * flow[1]
        for _ in range(_ROUNDS):
            flow[:] = [cv2.medianBlur(axis, _MEDIAN_SIDE) for axis in flow]
            if _settle(flow, duals, mismatch_at_rest, *slopes):
                break


@_compiled
def _settle(
    flow: np.ndarray, duals: np.ndarray, at_rest: np.ndarray, dx: np.ndarray, dy: np.ndarray
) -> bool:
    """Steps in place, and says whether the flow has stopped moving.

    Each pass is a short loop over flat arrays, which the compiler turns into vector instructions.
    """
    width = flow.shape[2]
    u, v = flow[0].ravel(), flow[1].ravel()
    at_rest, dx, dy = at_rest.ravel(), dx.ravel(), dy.ravel()
    steepness = dx * dx + dy * dy
    per_mismatch = np.where(steepness > np.float32(1e-7), np.float32(-1) / steepness, np.float32(0))
    has_right = (np.arange(1, len(u) + 1) % width > 0).astype(np.float32)
    reach, pull = np.float32(_ATTACHMENT * _TIGHTNESS), np.empty_like(u)
    for _ in range(_STEPS):
        for i in range(len(u)):
            mismatch = at_rest[i] + dx[i] * u[i] + dy[i] * v[i]
            pull[i] = min(max(mismatch * per_mismatch[i], -reach), reach)
        moved = _move(u, pull, dx, duals[0], width) + _move(v, pull, dy, duals[1], width)
        _follow(duals[0], u, has_right, width)
        _follow(duals[1], v, has_right, width)
        if moved <= _SETTLED_PIXELS**2 * len(u):
            return True
    return False


@_compiled
def _move(
    axis: np.ndarray, pull: np.ndarray, slope: np.ndarray, dual: np.ndarray, width: int
) -> np.float32:
    """Along the image's slope and by the dual's divergence; returns the sum of squared moves."""
    # The dual along x is zero in the last column, so a row may read the end of the one above.
    along_x, left, along_y, above = dual[0, width:], dual[0, width - 1 :], dual[1, width:], dual[1]
    total = np.float32(0)
    for i in range(len(axis)):
        divergence = along_x[i] - left[i] + along_y[i] - above[i]
        move = pull[i] * slope[i] + np.float32(_TIGHTNESS) * divergence
        axis[i] += move
        total += move * move
    return total


@_compiled
def _follow(dual: np.ndarray, axis: np.ndarray, has_right: np.ndarray, width: int) -> None:
    """Chambolle's step, which turns the dual towards the gradient of one axis of the flow."""
    along_x, along_y = dual[0, width:], dual[1, width:]
    # The last row stands below itself, so that its gradient is zero.
    longer = np.concatenate((axis, axis[-width:]))
    right, below, rate = longer[1:], longer[width:], np.float32(_TIME_STEP / _TIGHTNESS)
    for i in range(len(axis)):
        dx, dy = rate * (right[i] - longer[i]) * has_right[i], rate * (below[i] - longer[i])
        shrink = np.float32(1) / (np.float32(1) + np.sqrt(dx * dx + dy * dy))
        along_x[i] = (along_x[i] + dx) * shrink
        along_y[i] = (along_y[i] + dy) * shrink

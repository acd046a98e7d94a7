"""The scene of a clip: a small picture of the place and its light, with nobody and no text in it.

Each cell averages many pixels of every frame, so trimming or encoding a clip again hardly moves it.
"""

from collections.abc import Sequence

import cv2
import numpy as np

# The vector holds the brightness of these cells, as width and height, in levels from 0 to 255.
# The two colour differences (Cr and Cb, about zero) follow on a coarser grid.
CELLS, COLOUR_CELLS = (64, 36), (16, 9)
_BRIGHTNESS_LENGTH = CELLS[0] * CELLS[1]
LENGTH = _BRIGHTNESS_LENGTH + 2 * COLOUR_CELLS[0] * COLOUR_CELLS[1]

# A hand, a pole or a shadow may stick out of the runner's box. In the box's heights.
_BOX_MARGIN = 0.15
# A frame in which a cell is this far from its usual level has someone passing there.
_PASSER_LEVELS = 12.0
# A cell that is free for less than this share of the clip is partly filled from those around it.
_LEAST_FREE_SHARE = 0.1

# Text is looked for at this size, where its strokes are thinner than `_STROKE` pixels.
_TEXT_SIZE, _STROKE = (6 * CELLS[0], 6 * CELLS[1]), 9
_TEXT_FRAMES = 5
# Strokes with less contrast than the first are scenery, and with more than the second are text.
_TEXT_LEVELS = (70.0, 110.0)


def _ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """No threshold is sharp, so that no small change to a clip makes a large one to its scene."""
    return np.clip((values - low) / (high - low), 0, 1)


def _stroke_contrast(rgb: np.ndarray) -> np.ndarray:
    """The contrast of a row of thin upright strokes, light or dark, over all of its area."""
    resized = cv2.resize(rgb, _TEXT_SIZE, interpolation=cv2.INTER_LINEAR)
    across = np.ones((1, _STROKE), np.uint8)
    light, dark = (
        cv2.morphologyEx(resized, kind, across) for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
    )
    strokes = cv2.dilate(np.maximum.reduce(cv2.split(cv2.max(light, dark))), np.ones((3, 1)))
    # Closing joins the letters of a line, and opening then drops a lone post or pole.
    joined = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((1, 2 * _STROKE + 1)))
    lines = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((3, 2 * _STROKE + 1)))
    return cv2.dilate(lines, np.ones((_STROKE + 2, 4 * _STROKE + 1)))


def _text_cover(frames: Sequence[np.ndarray]) -> np.ndarray:
    """For each cell, 1 where text such as a burnt-in clock stays through the clip."""
    picked = np.linspace(0, len(frames) - 1, _TEXT_FRAMES).round().astype(int)
    contrast = np.sort([_stroke_contrast(frames[index]) for index in picked], axis=0)[1]
    cover = _ramp(contrast.astype(np.float32), *_TEXT_LEVELS)
    return cv2.resize(cover, CELLS, interpolation=cv2.INTER_AREA)


def _runner_cover(box_shares: np.ndarray) -> np.ndarray:
    """(frames, height, width): the share of each cell that the runner's box takes."""
    margin = _BOX_MARGIN * (box_shares[:, 3] - box_shares[:, 1])
    margins = np.c_[margin * CELLS[1] / CELLS[0], margin]
    low, high = (box_shares[:, :2] - margins) * CELLS, (box_shares[:, 2:] + margins) * CELLS
    across, down = (
        (np.minimum(high[:, [axis]], cells + 1) - np.maximum(low[:, [axis]], cells)).clip(min=0)
        for axis, cells in enumerate(map(np.arange, CELLS))
    )
    return (down[:, :, None] * across[:, None, :]).astype(np.float32)


def _usual(cells: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Each cell's colour through the clip, with little say for frames in which someone passes."""
    brightness = cells[..., 0]
    middle = (brightness * free).sum(0) / free.sum(0)
    for _ in range(4):
        weights = free / (1 + ((brightness - middle) / _PASSER_LEVELS) ** 2)
        middle = (brightness * weights).sum(0) / weights.sum(0)
    return np.einsum("fhw,fhwc->hwc", weights / weights.sum(0), cells)


def _filled(picture: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Cells that were not seen take the colour of the nearest that were."""
    weighted = np.dstack([picture * seen[..., None], seen])
    blurred = [cv2.GaussianBlur(weighted, (0, 0), width) / width**4 for width in (1.5, 5, 15)]
    around = np.sum(blurred, axis=0)
    guessed = around[..., :3] / np.maximum(around[..., 3:], 1e-20)
    return weighted[..., :3] + (1 - seen[..., None]) * guessed


def _cells(rgb: np.ndarray) -> np.ndarray:
    # Area averaging by a whole factor is several times faster than by any other.
    resized = cv2.resize(rgb, (4 * CELLS[0], 4 * CELLS[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(resized, CELLS, interpolation=cv2.INTER_AREA)


def measure(frames: Sequence[np.ndarray], box_shares: np.ndarray) -> np.ndarray:
    """The scene vector. `box_shares` are the runner's boxes, as in `Passage`."""
    rgb = np.array([_cells(frame) for frame in frames], np.float32)
    cells = cv2.cvtColor(rgb.reshape(-1, CELLS[0], 3), cv2.COLOR_RGB2YCrCb).reshape(rgb.shape)
    # OpenCV centres the colour differences of floats on a half.
    cells = cells - np.array([0, 0.5, 0.5], np.float32)
    free = 1 - _runner_cover(box_shares)
    seen = _ramp(free.mean(0), 0, _LEAST_FREE_SHARE) * (1 - _text_cover(frames))
    picture = _filled(_usual(cells, free + 1e-6), seen + 1e-6 * (seen.max() == 0))
    colour = cv2.resize(picture[..., 1:], COLOUR_CELLS, interpolation=cv2.INTER_AREA)
    return np.r_[picture[..., 0].ravel(), colour.ravel()].astype(np.float32)


def planes(scenes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows of scene vectors as (clips, height, width) and (clips, height, width, 2)."""
    brightness, colour = np.split(scenes, [_BRIGHTNESS_LENGTH], axis=1)
    return brightness.reshape(-1, *CELLS[::-1]), colour.reshape(-1, *COLOUR_CELLS[::-1], 2)

"""A passage's frames as the backbone sees them: one square, and only the runner moves in it."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

SIDE = 224
NEUTRAL = 128


@dataclass(frozen=True)
class Masked:
    """A clip that equals its background everywhere outside each frame's box."""

    # (frames, side, side, channels)
    frames: np.ndarray
    # (side, side, channels)
    background: np.ndarray
    # Whole pixels: left, top, right and bottom, the last two exclusive.
    boxes: np.ndarray


def _square(boxes: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, int]:
    """The corner and side of the frame's short-side square, moved and widened to hold the boxes."""
    low, high = np.round(boxes[:, :2].min(0)), np.round(boxes[:, 2:].max(0))
    side = max(min(size), *(high - low))
    spare = np.subtract(size, side)
    corner = np.where(spare >= 0, np.clip((low + high - side) // 2, 0, spare), spare // 2)
    return corner.astype(int), int(side)


def framed(
    frames: Iterable[np.ndarray], box_shares: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The frames cut to one fixed square of 224 pixels, and the boxes in that square."""
    boxes = box_shares * np.tile(size, 2)
    corner, side = _square(boxes, size)
    scale = SIDE / side
    (left, top), (right, bottom) = np.maximum(corner, 0), np.minimum(corner + side, size)
    placed = np.round((np.array([[left, top], [right, bottom]]) - corner) * scale).astype(int)
    (x0, y0), (x1, y1) = placed
    squares = np.full((len(boxes), SIDE, SIDE, 3), NEUTRAL, np.uint8)
    # Area averaging is slow, and only needed where bilinear would skip pixels.
    method = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
    for square, frame in zip(squares, frames, strict=True):
        crop = frame[top:bottom, left:right]
        square[y0:y1, x0:x1] = cv2.resize(crop, (x1 - x0, y1 - y0), interpolation=method)
    boxes = (boxes - np.tile(corner, 2)) * scale
    return squares, np.c_[np.floor(boxes[:, :2]), np.ceil(boxes[:, 2:])].clip(0, SIDE).astype(int)


def centre_boxes(frame_count: int, size: tuple[int, int]) -> np.ndarray:
    """Boxes that fill the central square, for a clip that is neither tracked nor masked."""
    corner = np.subtract(size, min(size)) // 2
    return np.tile(np.r_[corner, corner + min(size)] / np.tile(size, 2), (frame_count, 1))


def mask(squares: np.ndarray, boxes: np.ndarray, context: str) -> Masked:
    """Keep each frame's box, over the background that the context names.

    sb: the clip's average frame. bb and full: one neutral colour, which a full box hides.
    bg: the scene with nobody in the box, and no box.
    """
    if context == "bg":
        background = _scene_without_runner(squares, boxes)
        return Masked(np.broadcast_to(background, squares.shape), background, np.zeros_like(boxes))
    if context == "sb":
        background = np.round(squares.sum(0, dtype=np.uint32) / len(squares)).astype(np.uint8)
    else:
        background = np.full_like(squares[0], NEUTRAL)
    frames = np.repeat(background[None], len(squares), axis=0)
    for frame, square, (left, top, right, bottom) in zip(frames, squares, boxes, strict=True):
        frame[top:bottom, left:right] = square[top:bottom, left:right]
    return Masked(frames, background, boxes)


def _scene_without_runner(squares: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The plain average holds a ghost of the runner, which a control must not see."""
    total = squares.sum(0, dtype=np.uint32)
    count = np.full((SIDE, SIDE, 1), len(squares))
    for square, box in zip(squares, boxes, strict=True):
        # A hand or a foot may stick out of the box.
        margin = (box[3] - box[1]) // 8
        left, top, right, bottom = (box + np.array([-1, -1, 1, 1]) * margin).clip(min=0)
        total[top:bottom, left:right] -= square[top:bottom, left:right]
        count[top:bottom, left:right] -= 1
    scene = np.round(total / np.maximum(count, 1)).astype(np.uint8)
    return cv2.inpaint(scene, (count == 0).astype(np.uint8), 3, cv2.INPAINT_TELEA)

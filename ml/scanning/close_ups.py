"""Finding people who are too small for the detector, at no cost in detections.

YOLOX takes a square, of which a wide frame fills little over half. The rest shows it enlargements
of the small things that move.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ml.tracking.bytetrack import Detections
from ml.tracking.detection import Detector
from ml.tracking.people import detect
from ml.tracking.tracks import overlaps

ZOOM = 3
_TILES = 3
# These lengths are in the frame's working pixels. The detector finds taller people by itself.
_LEAST_MOVING_PX, _MOST_MOVING_PX = 7, 32
_LEAST_CHANGE_LEVELS = 12
# Changes as near as this are limbs of one person.
_LIMBS = np.ones((7, 7), np.uint8)
_SAME_PERSON_IOU = 0.3


@dataclass(frozen=True)
class CloseUps:
    # Left, top, right and bottom of each, in the frame's working pixels.
    areas: np.ndarray
    # The frame at `ZOOM` times its working size, or larger.
    enlarged: np.ndarray


def small_movements(rgb: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Areas around the small things that differ from another frame, the largest of them first."""
    size = np.array(rgb.shape[1::-1])
    spare, along = np.ptp(size) // ZOOM, size.max() // _TILES // ZOOM
    sides = np.array([along, spare] if size[0] > size[1] else [spare, along])
    if not _MOST_MOVING_PX < spare <= size.min():
        return np.empty((0, 4), int)
    change = cv2.blur(cv2.cvtColor(cv2.absdiff(rgb, other), cv2.COLOR_RGB2GRAY), (3, 3))
    moving = cv2.dilate((change > _LEAST_CHANGE_LEVELS).astype(np.uint8), _LIMBS)
    blobs = cv2.connectedComponentsWithStats(moving)[2][1:]
    moving_px = blobs[:, 3] - len(_LIMBS) + 1
    blobs = blobs[(moving_px >= _LEAST_MOVING_PX) & (moving_px <= _MOST_MOVING_PX)]
    areas: list[np.ndarray] = []
    for blob in blobs[np.argsort(-blobs[:, 4])]:
        start, stop = blob[:2], blob[:2] + blob[2:4]
        if not any((area[:2] <= start).all() and (stop <= area[2:]).all() for area in areas):
            corner = ((start + stop - sides) // 2).clip(0, size - sides)
            areas.append(np.r_[corner, corner + sides])
        if len(areas) == _TILES:
            break
    return np.reshape(areas, (-1, 4)).astype(int)


def detect_closely(
    number: int, seconds: float, rgb: np.ndarray, detector: Detector, close_ups: CloseUps
) -> Detections:
    height, width = rgb.shape[:2]
    square = np.full((max(height, width),) * 2 + (3,), 114, np.uint8)
    square[:height, :width] = rgb
    offsets = np.arange(len(close_ups.areas)) * (len(square) // _TILES)
    corners = np.array([(at, height) if width > height else (width, at) for at in offsets])
    scale = np.tile(np.divide(close_ups.enlarged.shape[1::-1], (width, height)), 2)
    for (x, y), area in zip(corners, close_ups.areas, strict=True):
        left, top, right, bottom = np.round(area * scale).astype(int)
        sides = (ZOOM * (area[2:] - area[:2])).tolist()
        tile = cv2.resize(
            close_ups.enlarged[top:bottom, left:right], sides, interpolation=cv2.INTER_AREA
        )
        square[y : y + len(tile), x : x + tile.shape[1]] = tile
    seen = detect(number, seconds, square, detector)
    boxes = seen.boxes.copy()
    centres = (boxes[:, :2] + boxes[:, 2:4]) / 2
    kept = (centres < (width, height)).all(1)
    boxes[kept, 2:4] = np.minimum(boxes[kept, 2:4], (width, height))
    for corner, area in zip(corners, close_ups.areas, strict=True):
        placed = (seen.boxes[:, :4] - np.tile(corner, 2)) / ZOOM + np.tile(area[:2], 2)
        # A box at a tile's edge is part of someone, who may be large.
        whole = ((placed[:, :2] > area[:2] + 0.5) & (placed[:, 2:] < area[2:] - 0.5)).all(1)
        same = overlaps(placed[whole], boxes[kept]) > _SAME_PERSON_IOU
        better = same & (boxes[whole, 4, None] > boxes[kept, 4])
        kept[kept], whole[whole] = ~better.any(0), ~(same & ~better).any(1)
        boxes[whole, :4], kept = placed[whole], kept | whole
    return replace(seen, width=width, boxes=boxes[kept], colours=seen.colours[kept])

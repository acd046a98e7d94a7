"""Blurring everyone but the runner.

Whoever the detector misses stays sharp. So it looks at each picture whole and in halves, its
faintest detections count, and each counts for some looks before and after it.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np
from more_itertools import chunked, windowed

from ml.keepsake.framing import into_view, out_of_view
from ml.threads import mapped_ahead
from ml.tracking.detection import Detector
from ml.tracking.tracks import overlaps

# The frame's long side in blurred cells. A face that fills a fifth of it is left with four.
_CELLS = 20
_SAME_PERSON_IOU = 0.5
_MARGIN_SHARE = 0.15
_LOOKS_EITHER_SIDE = 3
_HALF_SHARE = 0.6
# The mask is drawn this many times smaller than the frame, and its enlarging softens its edge.
_MASK_SHRINK = 8
# As shares of the runner's box: narrow at the head, where the faces of others would show.
_OUTLINE = np.array(
    [(0.25, 0), (0.75, 0), (0.75, 0.17), (1, 0.3), (1, 1), (0, 1), (0, 0.3), (0.25, 0.17)]
)


class _Frame(NamedTuple):
    rgb: np.ndarray
    # Both as shares of the camera's whole frame.
    box: np.ndarray
    view: np.ndarray


class _Look(NamedTuple):
    frames: list[_Frame]
    # In the middle one, as shares of the camera's whole frame.
    others: np.ndarray
    sees_runner: bool


def blurred(rgb: np.ndarray) -> np.ndarray:
    """Shrinking throws the detail away, where a filter's blur could be partly undone."""
    size = rgb.shape[1::-1]
    cells = [max(1, round(side * _CELLS / max(size))) for side in size]
    small = cv2.resize(rgb, cells, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, size, interpolation=cv2.INTER_CUBIC)


def _in_halves(rgb: np.ndarray, detector: Detector) -> np.ndarray:
    """A detector shrinks a picture to its own size, and in half of one sees smaller people."""
    height, width = rgb.shape[:2]
    sides = (
        (round(width * _HALF_SHARE), height)
        if width > height
        else (width, round(height * _HALF_SHARE))
    )
    return np.vstack(
        [
            detector(rgb[top : top + sides[1], left : left + sides[0]])[:, :4] + (left, top) * 2
            for left, top in ((0, 0), (width - sides[0], height - sides[1]))
        ]
    )


def _look(frames: list[_Frame], detector: Detector) -> _Look:
    rgb, box, view = frames[len(frames) // 2]
    pixels = np.tile(rgb.shape[1::-1], 2)
    own, people = into_view(box, view) * pixels, detector(rgb)[:, :4]
    shared = overlaps(own[None], people)[0]
    if sees_runner := bool((shared >= _SAME_PERSON_IOU).any()):
        people = np.delete(people, shared.argmax(), axis=0)
    # A half may cut the runner in two, so only the whole picture says who else is at their place.
    small = _in_halves(rgb, detector)
    centres = (small[:, :2] + small[:, 2:]) / 2
    small = small[((centres < own[:2]) | (centres > own[2:])).any(1)]
    return _Look(frames, out_of_view(np.vstack([people, small]) / pixels, view), sees_runner)


def _paint(mask: np.ndarray, box_shares: np.ndarray, view: np.ndarray) -> None:
    boxes = into_view(box_shares, view) * np.tile(mask.shape[::-1], 2)
    margins = 1 + _MARGIN_SHARE * (boxes[:, 2:] - boxes[:, :2]).min(1, keepdims=True)
    grown = np.c_[np.floor(boxes[:, :2] - margins), np.ceil(boxes[:, 2:] + margins)]
    for left, top, right, bottom in grown.clip(0).astype(int):
        mask[top:bottom, left:right] = 1


def _hidden(frame: _Frame, own: _Look, around: list[_Look]) -> np.ndarray:
    rgb, box, view = frame
    mask = np.zeros([max(1, side // _MASK_SHRINK) for side in rgb.shape[:2]], np.float32)
    _paint(mask, np.vstack([each.others for each in around]), view)
    if own.sees_runner:
        # Where the runner is now, only those who are there now count.
        corner, far_corner = into_view(box, view).reshape(2, 2) * mask.shape[::-1]
        cv2.fillPoly(
            mask, [np.round(corner + _OUTLINE * (far_corner - corner)).astype(np.int32)], 0
        )
        _paint(mask, own.others, view)
    else:
        # Their box may then be on whoever hides them.
        _paint(mask, box[None], view)
    if not mask.any():
        return rgb
    weight = cv2.resize(cv2.blur(mask, (3, 3)), rgb.shape[1::-1])
    return cv2.blendLinear(blurred(rgb), rgb, weight, 1 - weight)


def others_blurred(
    frames: Iterable[np.ndarray], box_shares: np.ndarray, views: np.ndarray, detector: Detector
) -> Iterator[np.ndarray]:
    """Each frame shows its view of the camera's picture, in which the runner has that box."""
    batches = chunked(map(_Frame, frames, box_shares, views), detector.frame_step)
    looks = mapped_ahead(lambda batch: _look(batch, detector), batches)
    padding = [None] * _LOOKS_EITHER_SIDE
    for window in windowed(chain(padding, looks, padding), 2 * _LOOKS_EITHER_SIDE + 1):
        if own := window[_LOOKS_EITHER_SIDE]:
            around = [each for each in window if each]
            yield from (_hidden(frame, own, around) for frame in own.frames)

"""A passage in which only its runner can be made out.

Everything is blurred, and the runner is then cut back in. So nobody has to be detected in order to
be hidden: the detector only ever takes sharpness away.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import cv2
import numpy as np
from more_itertools import chunked

from ml.threads import mapped_ahead
from ml.tracking.detection import Detector
from ml.tracking.tracks import overlaps

# The frame's long side in blurred cells. A face that fills a fifth of it is left with four.
_CELLS = 20
_SAME_PERSON_IOU = 0.5
_MARGIN_SHARE = 0.1
# As shares of the runner's box: narrow at the head, where the faces of others would show.
_OUTLINE = np.array(
    [(0.25, 0), (0.75, 0), (0.75, 0.17), (1, 0.3), (1, 1), (0, 1), (0, 0.3), (0.25, 0.17)]
)
_FEATHER_PX = 7


def blurred(rgb: np.ndarray) -> np.ndarray:
    """Shrinking throws the detail away, where a filter's blur could be partly undone."""
    size = rgb.shape[1::-1]
    cells = [max(1, round(side * _CELLS / max(size))) for side in size]
    small = cv2.resize(rgb, cells, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, size, interpolation=cv2.INTER_CUBIC)


def _bystanders(detections: np.ndarray, box: np.ndarray) -> np.ndarray | None:
    """None if the runner is not seen, since then their box may be on whoever hides them."""
    shared = overlaps(box[None], detections)[0]
    if not (shared >= _SAME_PERSON_IOU).any():
        return None
    return np.delete(detections, shared.argmax(), axis=0)[:, :4]


def _with_runner(rgb: np.ndarray, box: np.ndarray, bystanders: np.ndarray) -> np.ndarray:
    sharp = np.zeros(rgb.shape[:2], np.uint8)
    cv2.fillPoly(sharp, [np.round(box[:2] + _OUTLINE * (box[2:] - box[:2])).astype(np.int32)], 1)
    for other in bystanders:
        margin = _MARGIN_SHARE * (other[2:] - other[:2])
        left, top, right, bottom = np.r_[other[:2] - margin, other[2:] + margin].clip(0).astype(int)
        sharp[top:bottom, left:right] = 0
    # The soft edge lies inside the outline.
    weight = (2 * cv2.blur(sharp.astype(np.float32), (_FEATHER_PX,) * 2) - 1).clip(0) * sharp
    return cv2.blendLinear(rgb, blurred(rgb), weight, 1 - weight)


def only_the_runner(
    frames: Iterable[np.ndarray], box_shares: np.ndarray, detector: Detector
) -> Iterator[np.ndarray]:
    """People are looked for every few frames. Those between two looks must pass both."""
    pending = (
        (rgb, shares * np.tile(rgb.shape[1::-1], 2))
        for rgb, shares in zip(frames, box_shares, strict=True)
    )
    batches = chain([list(islice(pending, 1))], chunked(pending, detector.frame_step))
    before: np.ndarray | None = np.empty((0, 4))
    for batch, people in mapped_ahead(lambda each: (each, detector(each[-1][0])), batches):
        after = _bystanders(people, batch[-1][1])
        for rgb, box in batch:
            if before is None or after is None:
                yield blurred(rgb)
            else:
                yield _with_runner(rgb, box, np.vstack([before, after]))
        before = after

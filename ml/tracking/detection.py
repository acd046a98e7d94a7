"""People in a frame, by YOLOX."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
import onnxruntime

from ml.errors import InputError
from ml.language import gettext
from ml.tracking.onnx_sizes import for_any_size

# ByteTrack uses even faint detections to carry a track through an occlusion.
SCORE_FLOOR = 0.1
_NMS_IOU = 0.6
# Columns of YOLOX's output. A bicycle that is seen from ahead often passes for a motorbike.
_PERSON, _TWO_WHEELERS = [5], [6, 8]
_STRIDES = (8, 16, 32)


class Detector(Protocol):
    # Frames larger than this on their long side tell the detector nothing more.
    long_side: int
    # In a clip at 25 fps, detect on one frame in this many; the track fills in the rest.
    frame_step: int
    # Scores above this may start a track, and are matched first.
    confident_score: float

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        """Rows of left, top, right, bottom and score, in the frame's pixels.

        A sixth column may give the score of a bicycle that is under the person.
        A call takes one core, and threads may call at once: frames share out better than layers.
        """


def without_overlaps(detections: np.ndarray) -> np.ndarray:
    corners = detections[:, :2]
    sizes = detections[:, 2:4] - corners
    boxes = np.hstack([corners, sizes]).tolist()
    kept = cv2.dnn.NMSBoxes(boxes, detections[:, 4].tolist(), SCORE_FLOOR, _NMS_IOU)
    return detections[np.asarray(kept, dtype=int)]


def with_bicycles(people: np.ndarray, bicycles: np.ndarray) -> np.ndarray:
    """Each person's row, and then the score of a bicycle that is where theirs would be."""
    person, bicycle = people[:, None], bicycles[None]
    width, height = np.moveaxis(person[..., 2:4] - person[..., :2], -1, 0)
    left, top, right, bottom = np.moveaxis(bicycle[..., :4] - person[..., :4], -1, 0)
    reach = np.maximum(0.25 * (bicycle[..., 2] - bicycle[..., 0]), 0.3 * width)
    # Handlebars are at about a rider's waist, and wheels reach below their feet.
    under = (np.abs(left + right) / 2 < reach) & (np.abs(top / height - 0.45) < 0.3)
    under &= (bottom > -0.05 * height) & (bottom < 0.5 * height)
    return np.c_[people, (under * bicycle[..., 4]).max(1, initial=0)]


class Yolox:
    frame_step = 3
    confident_score = 0.45

    def __init__(self, path: Path, is_square: bool = True) -> None:
        """Unless `is_square`, the canvas is hardly larger than the frame: a third less work."""
        try:
            self._session = _session(path)
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise InputError(
                gettext("{path} is not a YOLOX model; download it again.").format(path=path)
            ) from error
        model_input = self._session.get_inputs()[0]
        self._input_name, self.long_side = model_input.name, model_input.shape[-1]
        # The canvas's sides are multiples of this.
        self._side_step = self.long_side
        # An export may have its size in its layers too, and then takes only the square.
        with suppress(Exception):
            if not is_square:
                session = _session(for_any_size(path.read_bytes()))
                session.run(None, {self._input_name: _blank(_STRIDES[-1], self.long_side)})
                self._session, self._side_step = session, _STRIDES[-1]

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        scale = self.long_side / max(rgb.shape[:2])
        height, width = (max(1, int(side * scale)) for side in rgb.shape[:2])
        sides = [side + -side % self._side_step for side in (height, width)]
        canvas = _blank(*sides)
        canvas[0, ::-1, :height, :width] = cv2.split(cv2.resize(rgb, (width, height)))
        rows = self._session.run(None, {self._input_name: canvas})[0][0]
        # A score is at most that of there being any object.
        likely = rows[:, 4] > SCORE_FLOOR
        rows, cells = rows[likely], _cells(*sides)[likely]
        people, bicycles = (_found(rows, cells, kinds, scale) for kinds in (_PERSON, _TWO_WHEELERS))
        return with_bicycles(people, bicycles)


def _session(model: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def _blank(height: int, width: int) -> np.ndarray:
    return np.full((1, 3, height, width), 114, np.float32)


@cache
def _cells(height: int, width: int) -> np.ndarray:
    """The column, row and stride of each row of YOLOX's output."""
    cells = [
        (column, row, stride)
        for stride in _STRIDES
        for row, column in np.ndindex(height // stride, width // stride)
    ]
    return np.array(cells, np.float32)


def _found(rows: np.ndarray, cells: np.ndarray, kinds: list[int], scale: float) -> np.ndarray:
    scores = rows[:, 4] * rows[:, kinds].max(1)
    found = scores > SCORE_FLOOR
    rows, cells = rows[found], cells[found]
    centres = (rows[:, :2] + cells[:, :2]) * cells[:, 2:] / scale
    halves = np.exp(rows[:, 2:4]) * cells[:, 2:] / scale / 2
    return without_overlaps(np.c_[centres - halves, centres + halves, scores[found]])


def load_detector(path: Path, device: str = "cpu") -> Detector:
    """YOLOX-nano always runs on the CPU, where it costs less than decoding the frame."""
    if path.suffix == ".onnx":
        return Yolox(path)
    from ml.tracking.detr import Detr  # transformers takes seconds to import

    return Detr(path, device)

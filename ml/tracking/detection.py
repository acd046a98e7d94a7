"""People in a frame, by YOLOX."""

from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
import onnxruntime

from ml.errors import InputError
from ml.language import gettext

# ByteTrack uses even faint detections to carry a track through an occlusion.
SCORE_FLOOR = 0.1
_NMS_IOU = 0.6


class Detector(Protocol):
    # Frames larger than this on their long side tell the detector nothing more.
    long_side: int
    # In a clip at 25 fps, detect on one frame in this many; the track fills in the rest.
    frame_step: int
    # Scores above this may start a track, and are matched first.
    confident_score: float

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        """Rows of left, top, right, bottom and score, in the frame's pixels.

        A call takes one core, and threads may call at once: frames share out better than layers.
        """


def without_overlaps(detections: np.ndarray) -> np.ndarray:
    corners = detections[:, :2]
    sizes = detections[:, 2:4] - corners
    boxes = np.hstack([corners, sizes]).tolist()
    kept = cv2.dnn.NMSBoxes(boxes, detections[:, 4].tolist(), SCORE_FLOOR, _NMS_IOU)
    return detections[np.asarray(kept, dtype=int)]


class Yolox:
    frame_step = 3
    confident_score = 0.45

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise InputError(
                gettext("{path} is not a YOLOX model; download it again.").format(path=path)
            ) from error
        model_input = self._session.get_inputs()[0]
        self._input_name, self.long_side = model_input.name, model_input.shape[-1]
        self._cells = np.array(
            [
                (column, row, stride)
                for stride in (8, 16, 32)
                for row, column in np.ndindex(self.long_side // stride, self.long_side // stride)
            ],
            dtype=np.float32,
        )

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        scale = self.long_side / max(rgb.shape[:2])
        height, width = (max(1, int(side * scale)) for side in rgb.shape[:2])
        canvas = np.full((1, 3, self.long_side, self.long_side), 114, np.float32)
        canvas[0, ::-1, :height, :width] = cv2.resize(rgb, (width, height)).transpose(2, 0, 1)
        rows = self._session.run(None, {self._input_name: canvas})[0][0]
        scores = rows[:, 4] * rows[:, 5]
        found = scores > SCORE_FLOOR
        rows, cells = rows[found], self._cells[found]
        centres = (rows[:, :2] + cells[:, :2]) * cells[:, 2:] / scale
        halves = np.exp(rows[:, 2:4]) * cells[:, 2:] / scale / 2
        return without_overlaps(np.c_[centres - halves, centres + halves, scores[found]])


def load_detector(path: Path, device: str = "cpu") -> Detector:
    """YOLOX-nano always runs on the CPU, where it costs less than decoding the frame."""
    if path.suffix == ".onnx":
        return Yolox(path)
    from ml.tracking.detr import Detr  # transformers takes seconds to import

    return Detr(path, device)

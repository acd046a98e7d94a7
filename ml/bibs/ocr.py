"""Lines of text in part of a picture, by RapidOCR."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np

# The text detector halves its input five times.
_SIDE_STEP_PX = 32


@dataclass(frozen=True)
class Line:
    text: str
    score: float
    # Left, top, right and bottom, in the whole picture's pixels.
    box: np.ndarray
    letter_height_px: float

    @property
    def centre(self) -> np.ndarray:
        return (self.box[:2] + self.box[2:]) / 2


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR  # only workers and commands read text, and the import is slow

    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.use_cls": False,
            # By default every input is enlarged to 736 px, and every line padded to 320 px.
            "Det.limit_type": "max",
            "Det.limit_side_len": 2000,
            "Rec.rec_img_shape": [3, 48, 96],
            "Rec.rec_batch_num": 1,
            # Crops are too small to share out, and a second thread would only spin.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )


def read_lines(rgb: np.ndarray, region: np.ndarray, long_side_px: int) -> list[Line]:
    """The text in a region (left, top, right, bottom), which is first scaled to `long_side_px`."""
    left, top, right, bottom = np.round(region).clip(0, np.tile(rgb.shape[1::-1], 2)).astype(int)
    sides = np.array([right - left, bottom - top])
    if sides.min() < 2:
        return []
    size = np.ceil(sides * long_side_px / sides.max() / _SIDE_STEP_PX).astype(int) * _SIDE_STEP_PX
    method = cv2.INTER_CUBIC if long_side_px > sides.max() else cv2.INTER_AREA
    crop = cv2.resize(rgb[top:bottom, left:right], size.tolist(), interpolation=method)
    result = _engine()(cv2.cvtColor(crop, cv2.COLOR_RGB2BGR))
    if not getattr(result, "txts", None):
        return []
    quads = result.boxes * sides / size + (left, top)
    return [
        Line(text, score, np.r_[quad.min(0), quad.max(0)], float(np.hypot(*(quad[3] - quad[0]))))
        for text, score, quad in zip(result.txts, result.scores, quads, strict=True)
    ]

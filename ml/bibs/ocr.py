"""Lines of text in part of a picture, by RapidOCR."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import cv2
import numpy as np

# The text detector halves its input five times.
_SIDE_STEP_PX = 32
_LEAST_SCORE = 0.5
# A bib's seven characters are no wider than this for their height.
_LONGEST_HEIGHTS = 6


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
            "Global.use_vertical_padding": False,
            # The same values as the defaults, which take 2 ms a call to look up.
            "Det.mean": None,
            "Det.std": None,
            # By default every input is enlarged to 736 px, and every line padded to 320 px.
            "Det.limit_type": "max",
            "Det.limit_side_len": 2000,
            "Rec.rec_img_shape": [3, 48, 96],
            "Rec.rec_batch_num": 1,
            # Crops are too small to share out, and a second thread would only spin.
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        }
    )


def read_lines(
    rgb: np.ndarray, region: np.ndarray, long_side_px: float, is_wanted: Callable[[Line], bool]
) -> list[Line]:
    """The short texts in a region (left, top, right, bottom), scaled first to `long_side_px`.

    `is_wanted` sees where each line is before it is read. Threads may call this at once.
    """
    from rapidocr.main import RapidOCRError

    left, top, right, bottom = np.round(region).clip(0, np.tile(rgb.shape[1::-1], 2)).astype(int)
    sides = np.array([right - left, bottom - top])
    if sides.min() < 2:
        return []
    size = np.ceil(sides * long_side_px / sides.max() / _SIDE_STEP_PX).astype(int) * _SIDE_STEP_PX
    method = cv2.INTER_CUBIC if long_side_px > sides.max() else cv2.INTER_AREA
    crop = cv2.resize(rgb[top:bottom, left:right], size.tolist(), interpolation=method)
    try:
        strips, found = _engine().detect_and_crop(cv2.cvtColor(crop, cv2.COLOR_RGB2BGR), {})
    except RapidOCRError:  # Its way of saying that there is no text.
        return []
    lines = []
    for strip, quad in zip(strips, found.boxes * sides / size + (left, top), strict=True):
        line = Line("", 0, np.r_[quad.min(0), quad.max(0)], float(np.hypot(*(quad[3] - quad[0]))))
        if strip.shape[1] <= _LONGEST_HEIGHTS * len(strip) and is_wanted(line):
            read = _engine().recognize_txt([strip])
            lines.append(replace(line, text=read.txts[0], score=read.scores[0]))
    return [line for line in lines if line.score >= _LEAST_SCORE]

"""The baseline for bibs: every line of 2 to 6 digits that RapidOCR reads in a picture."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

import ml  # noqa: F401  It turns ONNX Runtime's telemetry off.

# One core for each call, so that pictures can go side by side, and no picture enlarged.
_TUNING = {
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
    "Global.use_cls": False,
    "Det.limit_type": "max",
    "Det.limit_side_len": 960,
}


def plain_reader(tuned: bool) -> Callable[[np.ndarray], list[str]]:
    from rapidocr import RapidOCR

    engine: Any = RapidOCR(params={"Global.log_level": "error"} | (_TUNING if tuned else {}))

    def read(rgb: np.ndarray) -> list[str]:
        texts = engine(rgb[..., ::-1].copy()).txts or []
        return [text for text in texts if re.fullmatch(r"[0-9]{2,6}", text)]

    return read

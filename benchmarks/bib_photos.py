"""`read_bibs` on labelled race photos, beside OCR on the whole photo."""

import csv
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from ml.bibs.photos import open_photo, read_photo
from ml.detection import load_detector
from ml.progress import no_progress
from webapp.footage.weight_folders import obtain_detector


def _scores(
    read: Callable[[np.ndarray], list[str]], labels: dict[Path, set[str]]
) -> dict[str, float]:
    began, right, given = time.process_time(), 0, 0
    for path, true in labels.items():
        # The labels are integers.
        found = {re.sub(r"^0+(?=\d)", "", bib) for bib in read(open_photo(path))}
        right, given = right + len(found & true), given + len(found)
    labelled = sum(map(len, labels.values()))
    return {
        "precision": round(right / given, 3),
        "recall": round(right / labelled, 3),
        "f": round(2 * right / (given + labelled), 3),
        "cpu_seconds_a_photo": round((time.process_time() - began) / len(labels), 2),
    }


def run() -> dict[str, Any]:
    table = settings.BASE_DIR.parent / "shared" / "bibs" / "bibs.csv"
    if not table.exists():
        return {"skipped": "needs ../shared/bibs/bibs.csv, with the columns file and bibs"}
    rows = csv.DictReader(table.read_text().splitlines())
    labels = {table.parent / row["file"]: set(row["bibs"].split()) for row in rows}
    detector_path = obtain_detector(None, no_progress)
    detector = load_detector(detector_path)
    from rapidocr import RapidOCR  # after ml, which turns ONNX Runtime's telemetry off

    engine: Any = RapidOCR(
        params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    )

    def whole_photo(rgb: np.ndarray) -> list[str]:
        texts = engine(rgb[..., ::-1].copy()).txts or []
        return [text for text in texts if re.fullmatch(r"[0-9]{2,6}", text)]

    return {
        "photos": len(labels),
        "detector": detector_path.stem,
        "read_bibs": _scores(lambda rgb: read_photo(rgb, detector), labels),
        "whole_photo": _scores(whole_photo, labels),
    }

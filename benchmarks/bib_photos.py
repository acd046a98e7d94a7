"""`read_bibs` on labelled race photos, beside RapidOCR on the whole photo."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from benchmarks.support.plain_ocr import plain_reader
from benchmarks.support.timed import timed
from ml.bibs.photos import open_photo, read_photo
from ml.progress import no_progress
from ml.threads import mapped_ahead
from ml.tracking.detection import load_detector
from webapp.footage.weight_folders import obtain_detector


def _measured(
    read: Callable[[np.ndarray], list[str]], labels: dict[Path, set[str]], threads: int | None
) -> dict[str, float]:
    def numbers(path: Path) -> set[str]:
        # The labels are integers.
        return {re.sub(r"^0+(?=\d)", "", bib) for bib in read(open_photo(path))}

    numbers(next(iter(labels)))
    found: list[set[str]] = []
    cost = timed(lambda: found.extend(mapped_ahead(numbers, labels, threads)))
    right = sum(len(own & true) for own, true in zip(found, labels.values(), strict=True))
    given, labelled = sum(map(len, found)), sum(map(len, labels.values()))
    return {
        "precision": round(right / given, 3),
        "recall": round(right / labelled, 3),
        "f": round(2 * right / (given + labelled), 3),
        **{f"{unit}_a_photo": round(total / len(labels), 3) for unit, total in cost.items()},
    }


def run() -> dict[str, Any]:
    table = settings.BASE_DIR.parent / "shared" / "bibs" / "bibs.csv"
    if not table.exists():
        return {"skipped": "needs ../shared/bibs/bibs.csv, with the columns file and bibs"}
    rows = csv.DictReader(table.read_text().splitlines())
    labels = {table.parent / row["file"]: set(row["bibs"].split()) for row in rows}
    detector_path = obtain_detector(None, no_progress)
    detector = load_detector(detector_path)
    return {
        "photos": len(labels),
        "detector": detector_path.stem,
        "read_bibs": _measured(lambda rgb: read_photo(rgb, detector), labels, threads=None),
        "rapidocr_as_it_comes": _measured(plain_reader(tuned=False), labels, threads=1),
        "rapidocr_tuned": _measured(plain_reader(tuned=True), labels, threads=None),
    }

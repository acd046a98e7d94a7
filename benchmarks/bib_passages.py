"""Reading each passage's bib in simulated 1080p, beside RapidOCR on the same views of them."""

from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np

from benchmarks.support.camera_files import Encoding, camera_file
from benchmarks.support.plain_ocr import plain_reader
from benchmarks.support.raw_scores import Found, identified
from benchmarks.support.timed import timed
from ml import video
from ml.bibs.views import View
from ml.progress import no_progress
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, pictured, read_bib_at, scan_stretch
from ml.simulator.recording import plan_recording
from ml.tracking.detection import load_detector
from webapp.footage.weight_folders import obtain_detector

_AGREEING_VIEWS = 3


def _voted(
    read: Callable[[np.ndarray], list[str]], stretch: Stretch, views: list[View]
) -> str | None:
    """The text that is read most often in the person's box. It stops early, as ours does."""
    votes: Counter[str] = Counter()
    for view, rgb in pictured(stretch, views):
        left, top, right, bottom = (view.box.clip(0, 1) * np.tile(rgb.shape[1::-1], 2)).astype(int)
        votes.update(read(rgb[top:bottom, left:right]))
        if _AGREEING_VIEWS in votes.values():
            break
    return max(votes, key=votes.__getitem__, default=None)


def _measured(
    read: Callable[[list[View]], str | None], passages: list[tuple[list[View], str | None]]
) -> dict[str, float]:
    read(passages[0][0])
    bibs: list[str | None] = []
    cost = timed(lambda: bibs.extend(read(views) for views, _ in passages))
    verdicts = [bib == true for bib, (_, true) in zip(bibs, passages, strict=True) if bib]
    return {
        "right": verdicts.count(True),
        "wrong": verdicts.count(False),
        **{f"{unit}_a_passage": round(total / len(bibs), 2) for unit, total in cost.items()},
    }


def run() -> dict[str, Any]:
    plan = plan_recording(2005, datetime(2024, 3, 2, tzinfo=UTC), seconds=50, runners=16)
    path = camera_file(plan, Encoding())
    stretch = Stretch([(path, video.probe(path))])
    scanned, _ = scan_stretch(stretch, load_detector(obtain_detector(None, no_progress)), Rules())
    found = [Found(p.seconds, [(v.seconds, v.box) for v in p.views], None) for p, _ in scanned]
    passages = [
        (scanned[row][0].views, None if crossing.bib_hidden else crossing.runner.bib or None)
        for row, crossing in identified(plan, found).items()
    ]
    readers: dict[str, Callable[[list[View]], str | None]] = {
        "splitsight": lambda views: read_bib_at(stretch, views).bib,
        "rapidocr_as_it_comes": partial(_voted, plain_reader(tuned=False), stretch),
        "rapidocr_tuned": partial(_voted, plain_reader(tuned=True), stretch),
    }
    return {
        "simulated": True,
        "passages": len(passages),
        "bibs_worn": sum(bib is not None for _, bib in passages),
        **{name: _measured(read, passages) for name, read in readers.items()},
    }

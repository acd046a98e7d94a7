"""A simulated hour at a checkpoint, from the video file to named passages."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ml import video
from ml.bibs.reading import Reading
from ml.detection import load_detector
from ml.matching.clock import estimate_offset
from ml.matching.evidence import Seen, Visit
from ml.matching.joint import match
from ml.progress import no_progress
from ml.scanning.passing import Passing
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.simulator.camera import HEIGHT_PX, WIDTH_PX
from ml.simulator.long_take import crossing_boxes, write_recording
from ml.simulator.recording import RawRecording, plan_recording
from ml.tracking.tracks import overlaps
from webapp.footage.weight_folders import obtain_detector

CPU_MINUTES = 8
SEED = 2029
STARTS_AT = datetime(2024, 3, 2, 18, 30, tzinfo=UTC)


def run(seed: int = SEED) -> dict[str, Any]:
    recording = plan_recording(seed, STARTS_AT)
    detector_path = obtain_detector(None, no_progress)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "hour.mp4"
        write_recording(recording, path)
        began = time.process_time()
        stretch = Stretch([(path, video.probe(path, allow_damage=True))])
        found, _ = scan_stretch(stretch, load_detector(detector_path), Rules())
        cpu_seconds = time.process_time() - began
    setting = {"simulated": True, "seed": seed, "detector": detector_path.stem}
    return setting | score(recording, found) | {"cpu_seconds": round(cpu_seconds)}


def score(recording: RawRecording, found: Sequence[tuple[Passing, Reading]]) -> dict[str, Any]:
    """Match as the site does, from the mat's whole seconds alone, and compare with the truth."""
    runners = [crossing for crossing in recording.crossings if crossing.runner.bib]
    visits = [
        Visit(
            int(each.runner.bib), each.runner.bib, np.nan if each.mat_missed else each.mat_seconds
        )
        for each in runners
    ]
    seen = [
        Seen(
            passing.seconds + recording.clock_error_seconds,
            False,
            read.confidences,
            passing.colours,
        )
        for passing, read in found
    ]
    if offset := estimate_offset(seen, visits):
        seen = [
            replace(one, seconds=one.seconds + offset.seconds, clock_is_set=True) for one in seen
        ]
    matches = match(seen, visits, {})

    passings = [passing for passing, _ in found]
    truth = {row: recording.crossings[column] for row, column in _identified(recording, passings)}
    named = {row: runners[m.visit] for row, m in enumerate(matches) if m.visit is not None}
    wrong = sum(truth.get(row) is not crossing for row, crossing in named.items())
    errors = [abs(passings[row].seconds - each.seconds) for row, each in truth.items()]
    # The mat drops each fraction, so a clock that is set by it runs half a second behind.
    clock_errors = [abs(seen[row].seconds - each.seconds) for row, each in truth.items()]
    people = len(recording.crossings)
    return {
        "people": people,
        "runner_passages": len(runners),
        "found_share": len(truth) / people,
        "extra_share": (len(found) - len(truth)) / people,
        "automatic_share": len(named) / len(runners),
        "wrong_share": wrong / max(1, len(named)),
        "clock_error_seconds": recording.clock_error_seconds,
        "estimated_offset_seconds": offset and round(offset.seconds, 2),
        "median_time_error_seconds": round(float(np.median(errors)), 2),
        "largest_time_error_seconds": round(max(errors), 2),
        "largest_time_error_by_set_clock_seconds": round(max(clock_errors), 2),
    }


def _identified(recording: RawRecording, passings: list[Passing]) -> list[tuple[int, int]]:
    """Who each passage truly is, by where its boxes are: neither bibs nor times have a say."""
    overlap = np.zeros((len(passings), len(recording.crossings)))
    for row, passing in enumerate(passings):
        seconds = np.array([view.seconds for view in passing.views])
        boxes = np.array([view.box for view in passing.views]) * ((WIDTH_PX, HEIGHT_PX) * 2)
        for column, crossing in enumerate(recording.crossings):
            if np.abs(seconds - crossing.seconds).max() < 15:
                true = crossing_boxes(recording, crossing, seconds)
                overlap[row, column] = overlaps(boxes, true).diagonal().mean()
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return [(row, column) for row, column in pairs if overlap[row, column] >= 0.4]

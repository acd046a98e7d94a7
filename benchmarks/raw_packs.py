"""Finding and naming runners in a busy simulated recording: single file, nightfall, cyclists."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.support.raw_scores import matched_scores
from ml import video
from ml.progress import no_progress
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.simulator.long_take import write_recording
from ml.simulator.recording import RawRecording, plan_recording
from ml.tracking.detection import load_detector
from webapp.footage.weight_folders import obtain_detector

CPU_MINUTES = 2
_SEED = 2004


def planned(seed: int) -> RawRecording:
    starts_at = datetime(2024, 3, 2, 18, 30, tzinfo=UTC)
    return plan_recording(seed, starts_at, seconds=360, runners=40, cyclist_share=0.1)


def run() -> dict[str, Any]:
    recording, detector = planned(_SEED), load_detector(obtain_detector(None, no_progress))
    with TemporaryDirectory() as folder:
        write_recording(recording, path := Path(folder, "raw.mp4"))
        found, _ = scan_stretch(Stretch([(path, video.probe(path))]), detector, Rules())
    return {"simulated": True, "seed": _SEED, **matched_scores(recording, found)}

"""Finding and naming runners in a busy simulated recording: single file, nightfall, cyclists."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.support.raw_scores import matched_scores, scores_without_a_mat
from ml import video
from ml.progress import no_progress
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.simulator.layout import View
from ml.simulator.long_take import write_recording
from ml.simulator.recording import RawRecording, plan_recording
from ml.tracking.detection import load_detector
from webapp.footage.weight_folders import obtain_detector

CPU_MINUTES = 5
_VIEWS: dict[int, View] = {2004: "oblique", 2006: "oblique", 2008: "head-on"}


def planned(seed: int) -> RawRecording:
    starts_at = datetime(2024, 3, 2, 18, 30, tzinfo=UTC)
    return plan_recording(
        seed, starts_at, seconds=360, runners=40, cyclist_share=0.1, view=_VIEWS[seed]
    )


def measured(recording: RawRecording, path: Path) -> dict[str, Any]:
    detector = load_detector(obtain_detector(None, no_progress))
    found, _ = scan_stretch(Stretch([(path, video.probe(path))]), detector, Rules())
    return {
        **matched_scores(recording, found),
        "taken_for_cyclists": sum(passage.is_cyclist for passage, _ in found),
        "without_a_mat": scores_without_a_mat(recording, found),
    }


def run() -> dict[str, Any]:
    figures: dict[str, Any] = {"simulated": True}
    for seed, view in _VIEWS.items():
        with TemporaryDirectory() as folder:
            write_recording(recording := planned(seed), path := Path(folder, "raw.mp4"))
            figures[f"{view}_{seed}"] = measured(recording, path)
    return figures

"""What `passages` costs on 1080p footage in which nobody passes, beside only decoding it."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.support.camera_files import Encoding, camera_file, decoding_seconds
from benchmarks.support.timed import timed
from ml import video
from ml.progress import no_progress
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.simulator.recording import plan_recording
from ml.tracking.detection import Detector, load_detector
from webapp.footage.weight_folders import obtain_detector

_SECONDS = 120
# The less a file costs to decode, the more the rest shows.
_ENCODINGS = {
    "camera": Encoding(),
    "camera_with_b_frames": Encoding(b_frames=2),
    "low_bit_rate": Encoding(bits_per_second=2_000_000),
}


def _scan(path: Path, detector: Detector) -> None:
    scan_stretch(Stretch([(path, video.probe(path, allow_damage=True))]), detector, Rules())


def run() -> dict[str, Any]:
    detector_path = obtain_detector(None, no_progress)
    detector = load_detector(detector_path)
    plan = plan_recording(1, datetime(2024, 3, 2, tzinfo=UTC), seconds=_SECONDS, runners=1)
    # Two marshals fidget.
    quiet = replace(plan, crossings=())
    results: dict[str, Any] = {"simulated": True, "detector": detector_path.stem}
    for name, encoding in _ENCODINGS.items():
        path = camera_file(quiet, encoding)
        decoding, scanning = decoding_seconds(path, _SECONDS), timed(partial(_scan, path, detector))
        results[name] = {
            "decoding": decoding,
            "passages": scanning,
            "ratio": {unit: round(scanning[unit] / decoding[unit], 2) for unit in decoding},
        }
    return results

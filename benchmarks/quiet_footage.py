"""What `passages` costs on 1080p footage in which nobody passes, beside only decoding it."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import av

from ml import video
from ml.detection import load_detector
from ml.progress import no_progress
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.simulator.long_take import film_recording
from ml.simulator.recording import plan_recording
from webapp.footage.weight_folders import obtain_detector

_SIZE = (1920, 1080)
_LOOP_SECONDS, _LOOPS = 4, 30
# The less a file costs to decode, the more the rest shows.
_ENCODINGS = {"camera": ("12M", 0), "camera_with_b_frames": ("12M", 2), "low_bit_rate": ("2M", 0)}


def _write_quiet(path: Path, bit_rate: str, b_frames: int) -> None:
    """Two marshals who fidget. One short take is repeated, to save time."""
    plan = replace(plan_recording(1, datetime.now(UTC), runners=1), crossings=())
    options = {
        "preset": "veryfast",
        "b": bit_rate,
        "g": "50",
        "bf": str(b_frames),
        "b_strategy": "0",
    }
    frame_count = _LOOP_SECONDS * video.FPS
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", video.FPS, options)
        stream.width, stream.height = _SIZE
        frames = map(av.VideoFrame.from_ndarray, film_recording(plan, range(frame_count)))
        packets = [packet for frame in frames for packet in stream.encode(frame)]
        packets += stream.encode()
        for loop in range(_LOOPS):
            for packet in packets:
                copy = av.Packet(bytes(packet))
                copy.pts, copy.dts = (
                    (t or 0) + loop * frame_count for t in (packet.pts, packet.dts)
                )
                copy.stream, copy.time_base = stream, packet.time_base
                copy.is_keyframe = packet.is_keyframe
                container.mux(copy)


def _decode(path: Path) -> None:
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def _cpu_seconds(work: Callable[[Path], object], path: Path) -> float:
    began = time.process_time()
    work(path)
    return round(time.process_time() - began, 2)


def run() -> dict[str, Any]:
    detector_path = obtain_detector(None, no_progress)
    detector = load_detector(detector_path)

    def scan(path: Path) -> object:
        return scan_stretch(Stretch([(path, video.probe(path, True))]), detector, Rules())

    results: dict[str, Any] = {"simulated": True, "detector": detector_path.stem}
    for name, (bit_rate, b_frames) in _ENCODINGS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "quiet.mp4"
            _write_quiet(path, bit_rate, b_frames)
            decoding, scanning = _cpu_seconds(_decode, path), _cpu_seconds(scan, path)
        results[name] = {
            "decode_cpu_seconds": decoding,
            "passages_cpu_seconds": scanning,
            "ratio": round(scanning / decoding, 2),
        }
    return results

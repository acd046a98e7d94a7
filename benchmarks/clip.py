"""From a file to both embeddings of one context, beside the tuned baseline, on `paper` weights."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np

from benchmarks.support.tuned_baseline import tuned_baseline
from ml import simulator, weights
from ml.pipeline import Pipeline, embed, find_passages, load_pipeline, open_footage
from ml.recipe import obtain_recipe
from ml.video import FPS
from webapp.footage.weight_folders import weight_folders

_ROUNDS = 5
# Seconds, size and bits a second: a phone's 1080p, and a small clip like the demo's.
_CLIPS = {"7 s, 1080p": (7, (1920, 1080), 12_000_000), "3 s, 360p": (3, (640, 360), 1_000_000)}


def _write(path: Path, seconds: int, size: tuple[int, int], bit_rate: int) -> None:
    race = simulator.plan_race(77, runners=9, points=2, clip_seconds=seconds)
    # The slowest runner stays in shot longest.
    scene = simulator.stage_passage(race, race.passages[-1])
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "veryfast"})
        (stream.width, stream.height), stream.bit_rate = size, bit_rate
        for rgb in simulator.film(scene):
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(*size)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(path: Path, pipeline: Pipeline) -> dict[str, Any]:
    def ours() -> np.ndarray:
        footage = open_footage(path, pipeline)
        return embed(footage, find_passages(footage, pipeline)[0], ["sb"], pipeline)["sb_rgb_1024"]

    footage = open_footage(path, pipeline)
    passage = find_passages(footage, pipeline)[0]
    rgb_weights = weights.obtain("rgb_imagenet.pt", weight_folders())
    baseline = tuned_baseline(path, footage.size, passage, pipeline.detector, rgb_weights)
    found, expected = ours(), baseline()
    # In turn, so that a busy moment on the machine costs both the same.
    rounds = [(_seconds(ours), _seconds(baseline)) for _ in range(_ROUNDS)]
    own_seconds, baseline_seconds = (median(times) for times in zip(*rounds, strict=True))
    return {
        "frames_embedded": len(passage.boxes),
        "seconds": round(own_seconds, 2),
        "baseline_seconds": round(baseline_seconds, 2),
        "ratio": round(baseline_seconds / own_seconds, 2),
        "rgb_difference": round(
            float(np.linalg.norm(found - expected) / np.linalg.norm(expected)), 4
        ),
    }


def run() -> dict[str, Any]:
    recipe = obtain_recipe(weight_folders(), weight_set="paper")
    pipeline = load_pipeline(recipe, weight_folders(), device="cpu")
    results = {}
    with TemporaryDirectory() as folder:
        for name, clip in _CLIPS.items():
            path = Path(folder, "clip.mp4")
            _write(path, *clip)
            results[name] = compare(path, pipeline)
    return results

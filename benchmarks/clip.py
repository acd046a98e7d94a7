"""From a file to both embeddings of one context, beside the tuned baseline, on `paper` weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.support.apart import apart
from benchmarks.support.clips import HEADLINE, Shot, clip_file
from benchmarks.support.prediction import to_prediction
from benchmarks.support.timed import Stopwatch, peak_memory_mb
from benchmarks.support.tuned_baseline import TunedBaseline
from ml import weights
from ml.encoders import gait, masking, scene
from ml.encoders.backbones.streams import stream_threads
from ml.encoders.flow import flow
from ml.encoders.pipeline import Pipeline, embed, find_passages, load_pipeline, open_footage
from ml.encoders.recipe import obtain_recipe
from webapp.footage.weight_folders import weight_folders

_ROUNDS = 5
_SHOTS = {"7 s, 1080p": HEADLINE, "3 s, 360p": Shot(77, 3, (640, 360), 1_000_000)}


def paper_pipeline(
    device: str = "cpu", precision: str = "auto", flow_method: str = "dis"
) -> Pipeline:
    recipe = obtain_recipe(weight_folders(), weight_set="paper", flow=flow_method)
    return load_pipeline(recipe, weight_folders(), device, precision)


def rgb_weights() -> Path:
    return weights.obtain("rgb_imagenet.pt", weight_folders())


def embedded(path: Path, pipeline: Pipeline, stage: Stopwatch) -> dict[str, np.ndarray]:
    with stage("decode and detect"):
        footage = open_footage(path, pipeline)
        passage = find_passages(footage, pipeline)[0]
    with stage("mask, flow and streams"):
        return embed(footage, passage, ["sb"], pipeline)


def relative_difference(found: np.ndarray, expected: np.ndarray) -> float:
    return float(f"{np.linalg.norm(found - expected) / np.linalg.norm(expected):.2g}")


def compare(path: Path, precision: str = "auto", rounds: int = _ROUNDS) -> dict[str, Any]:
    pipeline = paper_pipeline(precision=precision)
    footage = open_footage(path, pipeline)
    passage = find_passages(footage, pipeline)[0]
    baseline = TunedBaseline(passage, pipeline.detector, rgb_weights(), precision)
    found = embedded(path, pipeline, Stopwatch())["sb_rgb_1024"]
    expected = baseline(path, footage.size, Stopwatch())
    ours, theirs = Stopwatch(), Stopwatch()
    # In turn, so that a busy moment on the machine costs both the same.
    for _ in range(rounds):
        with ours("all"):
            embedded(path, pipeline, ours)
        with theirs("all"):
            baseline(path, footage.size, theirs)
    return {
        "frames_embedded": len(passage.boxes),
        "rgb_difference": relative_difference(found, expected),
        "stages": {
            name: {
                "seconds": round(seconds, 2),
                "baseline_seconds": round(theirs.seconds[name], 2),
                "ratio": round(theirs.seconds[name] / seconds, 2),
            }
            for name, seconds in ours.seconds.items()
        },
    }


def _cpu_seconds_by_step(path: Path) -> dict[str, float]:
    """One after another, though the pipeline overlaps them."""
    pipeline, step = paper_pipeline(), Stopwatch()
    assert pipeline.flow
    threads = stream_threads(pipeline.clips_at_once)
    for _ in range(_ROUNDS):
        with step("open"):
            footage = open_footage(path, pipeline)
        with step("decode and scale"):
            footage.kept = frames = list(footage.window(0, footage.info.frame_count))
        with step("detect and track"):
            passage = find_passages(footage, pipeline)[0]
        frames = frames[passage.start_frame : passage.stop_frame]
        with step("mask"):
            clip = masking.mask(*masking.framed(frames, passage.boxes, footage.size), "sb")
        with step("flow"):
            fields = flow(clip, pipeline.recipe.flow)
        with step("RGB stream"):
            threads.submit(pipeline.rgb, clip).result()
        with step("flow stream"):
            threads.submit(pipeline.flow, fields).result()
        with step("gait"):
            gait.measure(frames, passage.boxes * np.tile(footage.size, 2))
        with step("scene"):
            scene.measure(frames, passage.boxes)
    return {name: round(seconds, 2) for name, seconds in step.cpu_seconds.items()}


def _peak_memory_mb(path: Path, with_baseline: bool) -> int:
    pipeline = paper_pipeline()
    if with_baseline:
        footage = open_footage(path, pipeline)
        passage = find_passages(footage, pipeline)[0]
        TunedBaseline(passage, pipeline.detector, rgb_weights())(path, footage.size, Stopwatch())
    else:
        embedded(path, pipeline, Stopwatch())
    return peak_memory_mb()


def run(videos: Sequence[Path] = ()) -> dict[str, Any]:
    if videos:
        return {path.name: compare(path) for path in videos}
    headline = clip_file(HEADLINE)
    return {name: compare(clip_file(shot)) for name, shot in _SHOTS.items()} | {
        "7 s, 1080p, on the site": apart(
            to_prediction, headline, _ROUNDS, SPLITSIGHT_WEIGHTS="paper"
        ),
        "7 s, 1080p, CPU seconds": _cpu_seconds_by_step(headline),
        "7 s, 1080p, peak memory": {
            "mb": apart(_peak_memory_mb, headline, False),
            "baseline_mb_with_compiling": apart(_peak_memory_mb, headline, True),
        },
    }

"""A clip with `--flow tvl1` beside the paper's own way: OpenCV's TV-L1, and eager I3D in fp32.

The baseline is handed the runner's track and measures no gait. Its flow is of the masked frames,
on which TV-L1 settles sooner than on the whole scene, and it gets every core.
"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from benchmarks.clip import embedded, paper_pipeline, rgb_weights
from benchmarks.support import contrib_tvl1
from benchmarks.support.camera_files import FOLDER
from benchmarks.support.clips import HEADLINE, clip_file
from benchmarks.support.plain_i3d import PlainI3D, stream_tensors
from benchmarks.support.timed import Stopwatch
from ml.encoders.flow import LIMIT_PIXELS
from ml.encoders.masking import mask
from ml.encoders.pipeline import Pipeline, find_passages, open_footage
from ml.encoders.tvl1 import tvl1

CPU_MINUTES = 2
_ROUNDS = 3
_SIZE = (341, 256)
_CENTRE = np.s_[:, 16:240, 58:282]
_CONTRIB = FOLDER / "opencv-contrib"


def _decoded(path: Path, size: tuple[int, int], pipeline: Pipeline) -> np.ndarray:
    capture, frames = cv2.VideoCapture(str(path)), []
    while (bgr := capture.read()[1]) is not None:
        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        pipeline.detector(cv2.resize(rgb, size))
        frames.append(cv2.resize(rgb, _SIZE))
    return np.array(frames)


def _baseline(path: Path, pipeline: Pipeline) -> tuple[dict[str, Any], dict[str, float]]:
    """Its cost by stage, and how far our TV-L1 is from its own on the same frames."""
    footage, stage = open_footage(path, pipeline), Stopwatch()
    passage = find_passages(footage, pipeline)[0]
    boxes = np.round(passage.boxes * np.tile(_SIZE, 2)).clip(min=0).astype(int)
    with stage("decode and detect"):
        frames = _decoded(path, footage.size, pipeline)[passage.start_frame : passage.stop_frame]
    with stage("mask"):
        masked = mask(frames, boxes, "sb").frames
        greys = np.array([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in masked])
    fields, flow_cost = contrib_tvl1.flow_between(greys, _CONTRIB)
    streams = {
        "RGB stream": masked[_CENTRE].astype(np.float32) / 127.5 - 1,
        "flow stream": (fields[_CENTRE] / LIMIT_PIXELS).clip(-1, 1),
    }
    for name, values in streams.items():
        network = PlainI3D(stream_tensors(rgb_weights(), values.shape[3]))
        with stage(name), torch.inference_mode():
            network(torch.from_numpy(values).permute(3, 0, 1, 2)[None].contiguous())
    return stage.costs | {"flow": flow_cost}, _agreement(greys, boxes, fields)


def _agreement(greys: np.ndarray, boxes: np.ndarray, fields: np.ndarray) -> dict[str, float]:
    """Mean lengths in pixels, inside the runner's box, over every tenth pair."""
    lengths = []
    for index in range(0, len(fields), 10):
        left, top, right, bottom = boxes[index]
        both = np.array([fields[index], fields[index] - tvl1(greys[index], greys[index + 1])])
        lengths.append(np.linalg.norm(both[:, top:bottom, left:right], axis=3).mean((1, 2)))
    motion, difference = np.mean(lengths, axis=0).tolist()
    return {"motion": round(motion, 2), "difference": round(difference, 2)}


def _with_total(costs: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    units = ("seconds", "cpu_seconds")
    return costs | {"all": {u: round(sum(cost[u] for cost in costs.values()), 2) for u in units}}


def run() -> dict[str, Any]:
    contrib_tvl1.install(_CONTRIB)
    path, stage = clip_file(HEADLINE), Stopwatch()
    pipeline = paper_pipeline(flow_method="tvl1")
    embedded(path, pipeline, Stopwatch())
    for _ in range(_ROUNDS):
        embedded(path, pipeline, stage)
    baseline, agreement = _baseline(path, pipeline)
    ours, theirs = _with_total(stage.costs), _with_total(baseline)
    return {
        "splitsight": ours,
        "baseline": theirs,
        "ratio": {unit: round(theirs["all"][unit] / own, 1) for unit, own in ours["all"].items()},
        "tvl1_against_opencv_pixels": agreement,
    }

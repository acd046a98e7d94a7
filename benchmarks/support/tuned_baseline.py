"""The best pipeline that other tools give, with the same weights, frames, cores and precision.

PyAV scales as it decodes, YOLOX runs on every frame and DIS on the whole masked frame, both on a
pool of threads, and I3D on OpenVINO. It is handed the runner's track, and measures no gait.
"""

import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import av
import cv2
import numpy as np
import torch

from benchmarks.support.plain_i3d import PlainI3D, stream_tensors
from benchmarks.support.timed import Stopwatch
from ml.encoders.masking import SIDE, framed, mask
from ml.threads import core_count
from ml.tracking.detection import Detector
from ml.tracking.passages import Passage
from ml.video import FPS

# With its telemetry package missing, OpenVINO reports to nobody.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402


def _compiled(path: Path, channels: int, frames: int, precision: str) -> openvino.CompiledModel:
    example = torch.zeros(1, channels, frames, SIDE, SIDE)
    network = PlainI3D(stream_tensors(path, channels))
    # The trace is used for this one shape, so it may well treat the paddings as constants.
    with warnings.catch_warnings(action="ignore", category=torch.jit.TracerWarning):
        model = openvino.convert_model(network, example.shape, example_input=example)
    # By default OpenVINO takes bfloat16 wherever the processor has it, as Splitsight does.
    hints = {"INFERENCE_PRECISION_HINT": "f32"} if precision == "fp32" else {}
    return openvino.compile_model(model, "CPU", hints | {"PERFORMANCE_HINT": "LATENCY"})


def _frames(path: Path, size: tuple[int, int]) -> Iterator[np.ndarray]:
    """For each 25th of a second, the source's frame that Splitsight takes."""
    scaler, count = av.video.reformatter.VideoReformatter(), 0
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        frame_seconds = 1 / float(container.streams.video[0].guessed_rate or FPS)
        for frame in container.decode(video=0):
            while ((frame.time or 0) + frame_seconds) * FPS > count + 0.25:
                count += 1
                scaled = scaler.reformat(frame, *size, "rgb24", interpolation="AREA", threads=1)
                yield scaled.to_ndarray()


class TunedBaseline:
    """Making one compiles the networks for the passage's length, which is not timed."""

    def __init__(
        self, passage: Passage, detector: Detector, weights: Path, precision: str = "auto"
    ) -> None:
        self._passage, self._detector = passage, detector
        self._rgb = _compiled(weights, 3, len(passage.boxes), precision)
        self._flow = _compiled(weights, 2, len(passage.boxes) - 1, precision)

    def __call__(self, path: Path, size: tuple[int, int], stage: Stopwatch) -> np.ndarray:
        """The RGB stream's features."""
        passage = self._passage
        with stage("decode and detect"), ThreadPoolExecutor(core_count()) as pool:
            frames = []
            for rgb in _frames(path, size):
                frames.append(rgb)
                pool.submit(self._detector, rgb)
        with stage("mask, flow and streams"):
            window = frames[passage.start_frame : passage.stop_frame]
            masked = mask(*framed(window, passage.boxes, size), "sb").frames
            grey = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in masked]
            with ThreadPoolExecutor(core_count()) as pool:
                fields = np.stack(list(pool.map(_dis_flow, grey, grey[1:])))
            self._flow(_channels_first(fields).clamp_(-20, 20).div_(20).numpy())
            return self._rgb(_channels_first(masked).div(127.5).sub_(1).numpy())[1]


@lru_cache(maxsize=64)
def _dis_of(thread: int) -> cv2.DISOpticalFlow:
    return cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)


def _dis_flow(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _dis_of(threading.get_ident()).calc(first, second, None)  # type: ignore[call-overload]


def _channels_first(frames: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(frames).permute(3, 0, 1, 2)[None].contiguous()

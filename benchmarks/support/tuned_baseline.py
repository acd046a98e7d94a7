"""The best pipeline that other tools give, with the same weights, frames, cores and precision.

PyAV scales as it decodes, YOLOX runs on every frame, DIS on the whole masked frame, and I3D on
OpenVINO. It is handed the runner's track, so it pays nothing for tracking.
"""

import sys
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np
import torch

from benchmarks.support.plain_i3d import PlainI3D
from ml.backbones.layers import for_flow
from ml.checkpoints import read_tensors
from ml.detection import Detector
from ml.masking import SIDE, framed, mask
from ml.tracking.passages import Passage
from ml.video import FPS

# With its telemetry package missing, OpenVINO reports to nobody.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402


def _compiled(path: Path, channels: int, frame_count: int) -> openvino.CompiledModel:
    tensors = read_tensors(path)
    stem = "Conv3d_1a_7x7.conv3d.weight"
    if tensors[stem].shape[1] != channels:
        tensors[stem] = for_flow(tensors[stem])
    example = torch.zeros(1, channels, frame_count, SIDE, SIDE)
    # The trace is used for this one shape, so it may well treat the paddings as constants.
    with warnings.catch_warnings(action="ignore", category=torch.jit.TracerWarning):
        model = openvino.convert_model(PlainI3D(tensors), example.shape, example_input=example)
    # By default OpenVINO takes bfloat16 wherever the processor has it, as Splitsight does.
    return openvino.compile_model(model, "CPU", {"PERFORMANCE_HINT": "LATENCY"})


def tuned_baseline(
    path: Path, size: tuple[int, int], passage: Passage, detector: Detector, weights: Path
) -> Callable[[], np.ndarray]:
    """Compiles the networks for this clip's length, and returns the work that is timed."""
    frame_count = len(passage.boxes)
    rgb_network = _compiled(weights, 3, frame_count)
    flow_network = _compiled(weights, 2, frame_count - 1)
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)

    def embed() -> np.ndarray:
        frames: list[np.ndarray] = []
        scaler = av.video.reformatter.VideoReformatter()
        with av.open(path) as container:
            container.streams.video[0].thread_type = "AUTO"
            for frame in container.decode(video=0):
                if (frame.time or 0) * FPS > len(frames) - 0.5:
                    scaled = scaler.reformat(frame, *size, "rgb24", interpolation="AREA")
                    frames.append(scaled.to_ndarray())
                    detector(frames[-1])
        window = frames[passage.start_frame : passage.stop_frame]
        masked = mask(*framed(window, passage.boxes, size), "sb").frames
        grey = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in masked]
        fields = np.stack([dis.calc(a, b, None) for a, b in pairwise(grey)])  # type: ignore[call-overload]
        flow_network(
            torch.from_numpy(fields)
            .clamp_(-20, 20)
            .div_(20)
            .permute(3, 0, 1, 2)[None]
            .contiguous()
            .numpy()
        )
        pixels = torch.from_numpy(masked).permute(3, 0, 1, 2)[None].contiguous()
        return rgb_network(pixels.div(127.5).sub_(1).numpy())[1]

    return embed

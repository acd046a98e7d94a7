"""On a GPU: agreement with the CPU, both streams beside eager PyTorch, and clips a second."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch

from benchmarks import many_clips
from benchmarks.clip import embedded, paper_pipeline, relative_difference, rgb_weights
from benchmarks.support.clips import HEADLINE, clip_file
from benchmarks.support.plain_i3d import PlainI3D, stream_tensors
from benchmarks.support.timed import Stopwatch
from ml.encoders import masking
from ml.encoders.backbones.batch import MOST_CLIPS
from ml.encoders.flow import flow
from ml.encoders.pipeline import find_passages, open_footage
from ml.errors import InputError

CPU_MINUTES = 10
_ROUNDS = 5


def run() -> dict[str, Any]:
    if not torch.cuda.is_available():
        raise InputError("This machine has no GPU that torch can use.")
    files = many_clips.compare(is_large=True)
    return {
        "device": torch.cuda.get_device_name(),
        "difference_from_cpu_in_fp32": agreement("cuda"),
        "both_streams": beside_eager("cuda"),
        "peak_gpu_mb": torch.cuda.max_memory_allocated() // 10**6,
        "clips_per_second": {
            way: round(files["clips"] / files[f"{way}_seconds"], 1) for way in ("embed", "site")
        },
    }


def agreement(device: str) -> dict[str, dict[str, float]]:
    path = clip_file(HEADLINE)
    expected = embedded(path, paper_pipeline("cpu", "fp32"), Stopwatch())
    return {
        precision: {
            name: relative_difference(vector, expected[name])
            for name, vector in embedded(
                path, paper_pipeline(device, precision), Stopwatch()
            ).items()
        }
        for precision in ("fp32", "auto")
    }


def beside_eager(device: str, clips: int = MOST_CLIPS, rounds: int = _ROUNDS) -> dict[str, float]:
    """From masked frames and flow in main memory to features in main memory, in 16 bits."""
    pipeline = paper_pipeline(device)
    footage = open_footage(clip_file(HEADLINE), pipeline)
    passage = find_passages(footage, pipeline)[0]
    frames = footage.window(passage.start_frame, passage.stop_frame)
    clip = masking.mask(*masking.framed(frames, passage.boxes, footage.size), "sb")
    fields = flow(clip, pipeline.recipe.flow)
    plain_rgb, plain_flow = (
        PlainI3D({key: t.to(device) for key, t in stream_tensors(rgb_weights(), channels).items()})
        for channels in (3, 2)
    )

    def ours(_: int) -> None:
        assert pipeline.flow
        pipeline.rgb(clip)
        pipeline.flow(fields)

    @torch.inference_mode()
    def eager(_: int) -> None:
        pixels, motion = (torch.from_numpy(x.frames).to(device)[None] for x in (clip, fields))
        with torch.autocast(device):
            plain_rgb(pixels.movedim(-1, 1) / 127.5 - 1)[1].cpu()
            plain_flow(motion.movedim(-1, 1))[1].cpu()

    watch = Stopwatch()
    with ThreadPoolExecutor(clips) as pool:
        for work in (ours, eager) * rounds:
            with watch(work.__name__):
                list(pool.map(work, range(clips)))
    return {
        "seconds_a_clip": round(watch.seconds["ours"] / clips, 4),
        "eager_seconds_a_clip": round(watch.seconds["eager"] / clips, 4),
        "ratio": round(watch.seconds["eager"] / watch.seconds["ours"], 2),
    }

"""Simulated single-runner clips as a phone would encode them, kept between runs."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from benchmarks.support.camera_files import FOLDER
from ml import simulator
from ml.simulator.camera import FPS, HEIGHT_PX, WIDTH_PX
from ml.video import h264


@dataclass(frozen=True)
class Shot:
    seed: int
    seconds: int = 7
    size: tuple[int, int] = (1920, 1080)
    bits_per_second: int = 12_000_000
    fps: int = FPS
    # The camera follows the runner and zooms to keep them at this share of the frame's height.
    runner_share: float | None = None


HEADLINE = Shot(77)


@dataclass(frozen=True)
class _Retimed(simulator.Scene):
    fps: int

    @property
    def frame_seconds(self) -> np.ndarray:
        return np.arange(round(self.seconds * self.fps)) / self.fps


def clip_file(shot: Shot) -> Path:
    path = FOLDER / f"clip-{hashlib.sha256(repr(shot).encode()).hexdigest()[:16]}.mp4"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        frames = (av.VideoFrame.from_ndarray(rgb).reformat(*shot.size) for rgb in _filmed(shot))
        options = {"preset": "veryfast", "b": str(shot.bits_per_second)}
        h264.write(
            frames, shot.size, unfinished := path.with_suffix(".part"), options, fps=shot.fps
        )
        unfinished.rename(path)
    return path


def _filmed(shot: Shot) -> Iterator[np.ndarray]:
    race = simulator.plan_race(shot.seed, runners=9, points=2, clip_seconds=shot.seconds)
    # The slowest runner stays in shot longest.
    scene = _Retimed(**vars(simulator.stage_passage(race, race.passages[-1])), fps=shot.fps)
    if shot.runner_share is None:
        yield from simulator.film(scene)
        return
    boxes = simulator.true_boxes(scene, scene.runners[0])
    for rgb, box in zip(simulator.film(scene), boxes, strict=True):
        height = min(HEIGHT_PX, (box[3] - box[1]) / shot.runner_share)
        sides = np.array([height * shot.size[0] / shot.size[1], height])
        corner = np.clip((box[:2] + box[2:] - sides) / 2, 0, (WIDTH_PX, HEIGHT_PX) - sides)
        (left, top), (right, bottom) = np.round([corner, corner + sides]).astype(int)
        yield np.ascontiguousarray(rgb[top:bottom, left:right])

"""The files that a race leaves behind: video and timing."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import av
import cv2
import numpy as np

from ml.simulator.camera import FPS, HEIGHT_PX, WIDTH_PX
from ml.simulator.field import PlannedPass, SimulatedRace
from ml.simulator.filming import film
from ml.simulator.scene import Scene, stage_passage
from ml.video import h264
from ml.video.tags import SIMULATED

# One thread gives the same bytes whatever the number of cores.
X264_OPTIONS = {"preset": "superfast", "crf": "23", "threads": "1"}


def write_clip(race: SimulatedRace, passage: PlannedPass, path: Path) -> None:
    write_scene(stage_passage(race, passage), path)


def write_scene(scene: Scene, path: Path) -> None:
    write_frames(film(scene), path, {})


def write_frames(frames: Iterable[np.ndarray], path: Path, tags: dict[str, str]) -> None:
    """Write an H.264 mp4, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    planes = (np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420), np.uint8) for rgb in frames)
    pictures = (av.VideoFrame.from_ndarray(each, format="yuv420p") for each in planes)
    tags = {"comment": SIMULATED} | tags
    h264.write(pictures, (WIDTH_PX, HEIGHT_PX), path, X264_OPTIONS, tags, FPS)


def timing_csv(race: SimulatedRace) -> str:
    """One row a runner and one column a point, with elapsed times as H:MM:SS."""
    crt_seconds = {(passage.bib, passage.point): passage.crt_seconds for passage in race.passages}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["Bib", "Name", *(point.name for point in race.points)])
    for runner in race.runners:
        splits = (_elapsed(crt_seconds[runner.bib, point.name]) for point in race.points)
        writer.writerow([runner.bib, runner.name, *splits])
    return text.getvalue()


def _elapsed(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"

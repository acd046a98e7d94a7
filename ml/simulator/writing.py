"""The files that a race leaves behind: video and timing."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import av
import cv2
import numpy as np

from ml.simulator.camera import FPS, HEIGHT_PX, WIDTH_PX
from ml.simulator.field import Passage, SimulatedRace
from ml.simulator.filming import film
from ml.simulator.scene import Scene, stage_passage

# One thread gives the same bytes whatever the number of cores. OpenCV converts by BT.601, and
# saying so keeps browsers from guessing.
X264_OPTIONS = {"preset": "superfast", "crf": "23", "threads": "1", "colorspace": "smpte170m"}


def write_clip(race: SimulatedRace, passage: Passage, path: Path) -> None:
    write_scene(stage_passage(race, passage), path)


def write_scene(scene: Scene, path: Path) -> None:
    write_frames(film(scene), path, {})


def write_frames(frames: Iterable[np.ndarray], path: Path, tags: dict[str, str]) -> None:
    """Write an H.264 mp4, making its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", format="mp4", options={"movflags": "faststart"}) as container:
        container.metadata.update(tags)
        stream = container.add_stream("libx264", rate=FPS, options=X264_OPTIONS)
        stream.width, stream.height, stream.pix_fmt = WIDTH_PX, HEIGHT_PX, "yuv420p"
        for rgb in frames:
            planes = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())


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

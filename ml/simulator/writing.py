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
    """One row a runner and one column a point: elapsed H:MM:SS, or nothing after a drop."""
    elapsed = {(each.bib, each.point): _elapsed(each.crt_seconds) for each in race.passages}
    names = [point.name for point in race.points]
    rows = (
        [runner.bib, runner.name, *(elapsed.get((runner.bib, name), "") for name in names)]
        for runner in race.runners
    )
    return _csv([["Bib", "Name", *names], *rows])


def labels_csv(race: SimulatedRace) -> str:
    """One row a clip: its label for `study`, and then the truth about it."""
    rows = [_truth(race, passage) for passage in race.passages]
    return _csv([rows[0].keys(), *(row.values() for row in rows)])


def _truth(race: SimulatedRace, passage: PlannedPass) -> dict[str, object]:
    runner, point = race.runner(passage.bib), race.point(passage.point)
    return {
        "file": passage.file,
        "bib": passage.bib,
        "point": passage.point,
        "crt_seconds": passage.crt_seconds,
        "running": int(passage.gait.is_running),
        "cadence_spm": round(passage.cadence_spm, 1),
        "speed_mps": round(passage.gait.speed_mps, 3),
        "step_m": round(passage.gait.step_m, 3),
        "height_m": round(runner.look.height_m, 3),
        "in_trouble": int(passage.in_trouble),
        "dropped_at": runner.dropped_at or "",
        "company": passage.company or "",
        "view": point.view,
        "sun_degrees": round(race.light(point, passage.crt_seconds).sun_degrees, 1),
    }


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _elapsed(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"

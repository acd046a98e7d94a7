"""Raw recordings in which each runner is a box of one colour, which needs no network to find."""

from datetime import timedelta
from pathlib import Path

import cv2
import numpy as np

from ml import video
from ml.bibs.ocr import Line
from ml.bibs.reading import Reading
from ml.scanning.motion import Motion
from ml.scanning.parts import Part
from ml.tracking.appearance import unit
from ml.tracking.tracks import Track
from ml.video import h264
from tests.site.footage.raw import CRT
from tests.site.support import run_jobs
from webapp.footage.intake import take_in
from webapp.jobs.models import Job

SIZE = (192, 108)
COLOURS = {"101": (255, 0, 0), "102": (0, 255, 0), "103": (0, 0, 255), "104": (255, 0, 255)}
# When each is in the middle. They take four seconds to cross, so each is seen with the next.
MIDDLE_SECONDS = {"101": 1, "102": 2.5, "103": 4, "104": 5.5}
SECONDS = 8
_X264 = {"preset": "ultrafast", "g": "25"}


def write(path, race, start_seconds=0, stop_seconds=SECONDS):
    def frames():
        for number in range(start_seconds * video.FPS, stop_seconds * video.FPS):
            # Grain, without which the file would be too small to tell from another.
            grain = np.random.default_rng(number).integers(60, 90, (*SIZE[::-1], 1), np.uint8)
            rgb = grain.repeat(3, axis=2)
            for bib, seconds in MIDDLE_SECONDS.items():
                left = round(88 + 48 * (number / video.FPS - seconds))
                rgb[50:90, max(left, 0) : max(left + 16, 0)] = COLOURS[bib]
            yield rgb

    stamp = race.start + timedelta(seconds=CRT + start_seconds)
    h264.write(frames(), SIZE, path, _X264, {"creation_time": stamp.isoformat()})
    return path.read_bytes()


def take(race, name, content, tmp_path):
    """Uploads it as a raw recording, and does all the work."""
    (tmp_path / "taken").write_bytes(content)
    recording, _ = take_in(race, name, tmp_path / "taken", is_raw=True)
    work()
    return recording


def work():
    run_jobs()
    assert not Job.objects.exclude(status=Job.Status.DONE).values_list("kind", "reason")


def _pixels_of(bib, rgb):
    return (np.abs(rgb.astype(int) - COLOURS[bib]) < 60).all(-1)


def bibs_in(file):
    """Everyone who can be seen in a stored picture or video."""
    if file.name.endswith("jpg"):
        pictures = [cv2.imread(file.path)[..., ::-1]]
    else:
        info = video.probe(path := Path(file.path))
        pictures = list(video.frames(path, info, SIZE))[::3]
    return {bib for bib in COLOURS for rgb in pictures if _pixels_of(bib, rgb).sum() > 10}


class Scanner:
    def __init__(self, info, index, detector):
        self.motion = Motion()

    def scanning(self, source, info):
        yield 0
        self._part = _scanned(source, info, self.motion)

    def part(self):
        return self._part


def _scanned(source, info, motion):
    found, seconds = {bib: [] for bib in COLOURS}, 0
    for frame in video.decoded(source, info):
        rgb, seconds = frame.rgb(SIZE), frame.seconds
        motion.add(frame.raw)
        for bib, rows in found.items() if round(seconds * video.FPS) % 3 == 0 else ():
            if len(columns := np.flatnonzero(_pixels_of(bib, rgb[70]))) > 4:
                rows.append([seconds, columns[0], 50, columns[-1] + 1, 90])
    pieces = [_track(bib, np.array(rows)) for bib, rows in found.items() if len(rows) > 1]
    lost = [(seconds, info.seconds)] if info.seconds - seconds > 1 else []
    return Part(0, SIZE, pieces, np.tile([0.0, 0, 1], (info.frame_count, 1)), lost)


def _track(bib, rows):
    colours = unit(np.random.default_rng(int(bib)).random(648) ** 6)
    frames = np.round(rows[:, 0] * video.FPS).astype(int)
    return Track(frames, rows[:, 0], rows[:, 1:], np.full(len(rows), 0.9), colours)


def read_views(views):
    """Its close-up is the whole frame, so that it shows whoever else has not been painted over."""
    view, rgb = next(iter(views))
    x, y = ((view.box[:2] + view.box[2:]) / 2 * SIZE).astype(int)
    return Reading({bib: 0.85 for bib in COLOURS if _pixels_of(bib, rgb[y, x])}, rgb)


def read_worn(rgb, box, crop_px):
    x, y = ((box[:2] + box[2:]) / 2).astype(int)
    return [Line(bib, 1, box, 10) for bib in COLOURS if _pixels_of(bib, rgb[y, x])]


def skip(job, progress):
    pass

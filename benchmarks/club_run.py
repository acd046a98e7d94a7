"""Passages in a real, dense club run, against the heads of the people who come by.

The top of each head was read off stills 0.2 s apart with no detections drawn (model-labelled).
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from ml import video
from ml.progress import no_progress
from ml.scanning.rules import Rules
from ml.scanning.stretch import Stretch, scan_stretch
from ml.tracking.detection import load_detector
from ml.tracking.passages import Passage
from webapp.footage.weight_folders import obtain_detector

_SIZE = (464, 832)
# How far a head may be from the middle of a box's top, in the box's widths and heights.
_REACH = (0.5, 0.12)
# A clip changes person if it shows others in this many stills.
_LEAST_STILLS = 2

Heads = dict[float, dict[str, tuple[float, float]]]


def labelled_heads() -> Heads:
    table = Path(__file__).parent / "support" / "club_run_heads.csv"
    heads: Heads = defaultdict(dict)
    for row in csv.DictReader(table.read_text().splitlines()):
        heads[float(row["seconds"])][row["person"]] = float(row["x_px"]), float(row["y_px"])
    return heads


def people_shown(passage: Passage, heads: Heads) -> Counter[str]:
    """In how many stills the clip's box is on each person."""
    shown: Counter[str] = Counter()
    for seconds, people in heads.items():
        frame = round(seconds * video.FPS) - passage.start_frame
        is_seen = passage.trail[0, 0] - 0.05 <= seconds <= passage.trail[-1, 0] + 0.05
        if is_seen and 0 <= frame < len(passage.boxes):
            left, top, right, bottom = passage.boxes[frame] * np.tile(_SIZE, 2)
            offsets = np.array([*people.values()]) - ((left + right) / 2, top)
            misses = np.hypot(*(offsets / (right - left, bottom - top) / _REACH).T)
            if misses.min() <= 1:
                shown[[*people][misses.argmin()]] += 1
    return shown


def scores(passages: Sequence[Passage]) -> dict[str, int]:
    """A passage is of the person whom its clip shows most."""
    heads = labelled_heads()
    shown = [people_shown(passage, heads).most_common() for passage in passages]
    owners = [each[0][0] for each in shown if each]
    people = {person for still in heads.values() for person in still}
    return {
        "people": len(people),
        "passages": len(passages),
        "missed": len(people - set(owners)),
        "doubled": len(owners) - len(set(owners)),
        "of_nobody_labelled": len(passages) - len(owners),
        "change_person": sum(sum(n for _, n in each[1:]) >= _LEAST_STILLS for each in shown),
    }


def run() -> dict[str, Any]:
    path = settings.BASE_DIR.parent / "shared/footage/running/club_run_toward_camera.mp4"
    if not path.exists():
        return {"skipped": "needs ../shared/footage/running/club_run_toward_camera.mp4"}
    detector = load_detector(obtain_detector(None, no_progress))
    found, _ = scan_stretch(Stretch([(path, video.probe(path))]), detector, Rules())
    return scores([passage for passage, _ in found])

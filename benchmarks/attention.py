"""How long the list of whom to look at gets, in replays of a folder's races.

Each `NAME_times.csv` has Bib, Status, perhaps Category, and then a race time for each point. A
`NAME_course.csv` beside it gives each Point's km and Cut-off. No earlier edition is used. Published
results do not say when a drop was reported, so each becomes known 30 minutes after the last time.
"""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from ml.errors import InputError
from ml.forecast.race import Race, last_point
from webapp.board.flags import URGENT, Flags, Kind
from webapp.board.judging import standing_at
from webapp.board.snapshot import Entrant, Entrants, Snapshot
from webapp.races.models import RecordingPoint

# Of the median finisher's time.
_INSTANTS = (0.3, 0.5, 0.7, 0.9)
_DROP_KNOWN_AFTER_SECONDS = 1800


def run(folder: Path | None = None) -> dict[str, Any]:
    files = sorted(folder.glob("*_times.csv")) if folder else []
    if not files:
        raise InputError("It needs a folder of races: `./run bench attention --races FOLDER`.")
    return {path.name.removesuffix("_times.csv"): _replayed(_snapshot(path)) for path in files}


def _replayed(snapshot: Snapshot) -> dict[str, Any]:
    """Means over the instants."""
    finish = np.nanmedian(snapshot.arrays.in_seconds[:, -1])
    stopped, counts = snapshot.has_status("DNF"), []
    for share in _INSTANTS:
        no_contact = np.full(len(snapshot.points), np.nan)
        standing = standing_at(snapshot, share * finish, no_contact, live=False)
        flags, out = Flags(standing, [], [], 0).by_kind, standing.on_course
        listed = np.any([flag.is_listed for flag in flags.values()], axis=0)
        urgent = np.any([flags[kind].is_listed for kind in URGENT], axis=0)
        slowed = flags[Kind.SLOWING].has
        masks = {"on_course": out, "listed": listed, "urgent": urgent, "slowed": slowed}
        masks |= {f"{name}_who_dropped": masks[name] & stopped for name in list(masks)}
        counts.append({name: mask.sum() for name, mask in masks.items()})
    means = {name: float(np.mean([each[name] for each in counts])) for name in counts[0]}
    return means | {"most_listed": int(max(each["listed"] for each in counts))}


def _seconds(cell: str | None) -> float:
    return float(np.polyval([float(part) for part in cell.split(":")], 60)) if cell else np.nan


def _read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines())) if path.exists() else []


def _snapshot(path: Path) -> Snapshot:
    lines = [line for line in _read(path) if line["Status"] != "DNS"]
    names = [name for name in lines[0] if name not in ("Bib", "Status", "Category")]
    listed = _read(path.with_name(path.name.replace("_times", "_course")))
    course = [next((each for each in listed if each["Point"] == name), {}) for name in names]
    seconds = np.array([[_seconds(line[name]) for name in names] for line in lines])
    km = np.array([float(each.get("km") or "nan") for each in course])
    points = [
        RecordingPoint(
            pk=pk,
            place_id=pk,
            name=name,
            cutoff_seconds=_seconds(each["Cut-off"]) if each.get("Cut-off") else None,
        )
        for pk, (name, each) in enumerate(zip(names, course, strict=True), start=1)
    ]
    last = last_point(~np.isnan(seconds)).tolist()
    known = np.nanmax(seconds, axis=1, initial=0) + _DROP_KNOWN_AFTER_SECONDS
    entrants = [
        Entrant(row, line["Bib"], "", "finished", stated_status="finished")
        if line["Status"] == "Finished"
        else Entrant(row, line["Bib"], "", "DNF", last[row] + 1, known[row])
        for row, line in enumerate(lines)
    ]
    rows, arrays = np.arange(len(lines)), Race.of(seconds, km=km)
    doubted = np.zeros(seconds.shape, bool)
    return Snapshot(0, Entrants(points, entrants), rows, rows, arrays, doubted, None, [])

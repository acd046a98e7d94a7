"""A user's own tracks, in MOTChallenge's columns: frame, id, left, top, width, height and flag."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ml.errors import InputError, listed
from ml.timing.small_tables import Record, has_decimal_commas, read_rows
from ml.tracking.tracks import Track
from ml.video import FPS, VideoInfo

# Each column, and what a header may call it.
_COLUMNS = {
    "frame": r"frame(id|no|number)?",
    "id": r"(track|object|person|target)?id(entity)?|track",
    "left": r"(bb|bbox)?(left|x|x1|xmin)",
    "top": r"(bb|bbox)?(top|y|y1|ymin)",
    "width": r"(bb|bbox)?(width|w)",
    "height": r"(bb|bbox)?(height|h)",
    "flag": r"flag|conf(idence)?|score",
}
_BOX_COLUMNS = 6
# How a tracks file's path may go on after the video's name.
_ENDING = re.compile(r"(/gt/gt|[._]gt)?\.(txt|csv)$", re.IGNORECASE)
# A longer gap is not bridged: the person has left and come back.
_LONGEST_GAP_SECONDS = 3
_LEAST_HEIGHT_PIXELS = 2


def read_tracks(path: Path) -> np.ndarray:
    """Rows of frame, id, left, top, width and height, without the rows that the flag 0 ignores."""
    # Some trackers separate by spaces.
    rows = [row[0].split() if len(row) == 1 else row for row in read_rows(path)]
    commas, columns, table = has_decimal_commas(rows), list(_COLUMNS), list[list[float]]()
    for number, row in enumerate(rows, start=1):
        where = f"{path.name}, row {number}"
        if not any(row) or (not table and not _is_data(row)):
            columns = _header(row, where) or columns
            continue
        if row[0].startswith("#") or _header(row, where):
            continue
        record = Record(where, dict(zip(columns, row, strict=False)), commas)
        if not all(record.cells.get(name) for name in list(_COLUMNS)[:_BOX_COLUMNS]):
            raise InputError(f"{where} needs a frame, id, left, top, width and height.")
        table.append([record.number(name) if record.cells.get(name) else 1 for name in _COLUMNS])
    return checked_tracks(np.reshape(table, (-1, len(_COLUMNS))), path.name)


def _is_data(row: list[str]) -> bool:
    return sum(bool(re.fullmatch(r"[-+]?\d[\d.,e+-]*", cell)) for cell in row) > len(row) / 2


def _header(row: list[str], where: str) -> list[str] | None:
    """The columns' names, if this row is a header."""
    if not row or row[0][:1].isdigit():
        return None
    words = [re.sub(r"[\W_]", "", cell.casefold()) for cell in row]
    names = [next((n for n, p in _COLUMNS.items() if re.fullmatch(p, word)), "") for word in words]
    # Beside bb_left and bb_top, MOTChallenge's x and y are places in the world.
    order = sorted(range(len(row)), key=lambda index: words[index] in ("x", "y"))
    places = {names[index]: index for index in reversed(order)}
    names = [name if places[name] == index else "" for index, name in enumerate(names)]
    lacking = [name for name in list(_COLUMNS)[:_BOX_COLUMNS] if name not in names]
    if "frame" in lacking or len(lacking) == _BOX_COLUMNS - 1:
        return None
    if lacking:
        raise InputError(
            f"{where} is a header without {listed(lacking)}; MOTChallenge's columns are frame, id, "
            "left, top, width and height."
        )
    return names


def checked_tracks(table: np.ndarray, name: str) -> np.ndarray:
    """The first six columns of the rows that count, by id and then by frame."""
    if table.ndim != 2 or table.shape[1] < _BOX_COLUMNS or not len(table):
        raise InputError(f"{name} has no rows of frame, id, left, top, width and height.")
    if table.shape[1] > _BOX_COLUMNS:
        table = table[table[:, _BOX_COLUMNS] != 0]
    if not len(table):
        raise InputError(f"Every row of {name} has the flag 0, which means that it is ignored.")
    table = np.unique(table[:, :_BOX_COLUMNS].astype(float), axis=0)
    table = table[np.argsort(table[:, 1], kind="stable")]
    numbers = table[:, :2]
    faults = {
        "has a value that is not finite": ~np.isfinite(table).all(1),
        "is not numbered in whole numbers": (numbers != numbers.round()).any(1),
        "is before the video starts; count frames from 1": table[:, 0] < 1,
        "has no size; give its width and height": table[:, 4:].min(1) <= 0,
        "is the second there; give each person an id of their own": np.r_[
            False, (numbers[1:] == numbers[:-1]).all(1)
        ],
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"{_box(table[rows][0], name)} {fault}.")
    if np.median(table[:, 5]) < _LEAST_HEIGHT_PIXELS:
        raise InputError(f"The boxes of {name} are under 2 high; give them in pixels.")
    return table


def _box(row: np.ndarray, name: str) -> str:
    return f"In {name}, the box of id {row[1]:.10g} in frame {row[0]:.10g}"


def inside_video(table: np.ndarray, name: str, info: VideoInfo, frame_count: int) -> np.ndarray:
    """The rows whose box shows in the picture. Datasets follow people a little past its edge."""
    if (late := table[:, 0] > frame_count).any():
        raise InputError(
            f"{_box(table[late][-1], name)} is past the end of the video, which has {frame_count} "
            "frames; check that the tracks are this video's, and count its own frames."
        )
    corners, sides = table[:, 2:4], table[:, 4:6]
    size = (info.source_width, info.source_height)
    beyond = np.maximum(corners - size, -(corners + sides))
    shows = (beyond < 0).all(1)
    outside = (beyond > sides).any(1) | ~np.isin(table[:, 1], table[shows, 1])
    if outside.any():
        raise InputError(
            f"{_box(table[outside][0], name)} is outside the picture, which is {size[0]} by "
            f"{size[1]} pixels; check that the tracks are this video's, at its own size."
        )
    return table[shows]


def resampled(
    table: np.ndarray, frame_seconds: np.ndarray, scale: np.ndarray
) -> list[tuple[int, Track]]:
    """Each id's unbroken tracks, with a box for every frame at 25 fps, and pixels times `scale`.

    `frame_seconds` says when each of the source's own frames is shown.
    """
    last_seconds = frame_seconds[-1] + np.median(np.diff(frame_seconds))
    # Which of the source's frames each frame at 25 fps is, by the rule of `video.frames`.
    instants = (np.arange(round(last_seconds * FPS)) + 0.25) / FPS
    shown = np.searchsorted(frame_seconds, instants, "right").clip(min=1)
    seconds = frame_seconds[table[:, 0].astype(int) - 1]
    breaks = (np.diff(table[:, 1]) != 0) | (np.diff(seconds) > _LONGEST_GAP_SECONDS)
    tracks = []
    for rows in np.split(table, np.flatnonzero(breaks) + 1):
        frames = np.arange(*np.searchsorted(shown, [rows[0, 0], rows[-1, 0] + 1]))
        edges = np.c_[rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]] * np.tile(scale, 2)
        boxes = np.column_stack([np.interp(shown[frames], rows[:, 0], edge) for edge in edges.T])
        if len(frames):
            track = Track(frames, frames / FPS, boxes, np.ones(len(frames)), np.empty(0))
            tracks.append((int(rows[0, 1]), track))
    return tracks


def track_files(path: Path, videos: Sequence[str]) -> dict[str, Path]:
    """Each video's tracks: the one file, or the one in the folder that is named after the video."""
    if not path.is_dir():
        if len(videos) > 1:
            raise InputError(
                f"{path} is not a folder; for several videos, give one of tracks files."
            )
        return dict.fromkeys(videos, path)
    files = defaultdict(list)
    for file in sorted(path.rglob("*")):
        name, endings = _ENDING.subn("", file.relative_to(path).as_posix())
        if endings:
            files[name].append(file)
    chosen: dict[Path, str] = {}
    for video in videos:
        parts = Path(video).absolute().with_suffix("").parts
        # With as many of the video's folders as a file has.
        tails = ("/".join(parts[start:]) for start in range(1, len(parts)))
        file, *others = next((files[tail] for tail in tails if tail in files), [path])
        if others:
            raise InputError(f"Both {file} and {others[0]} could be {video}'s tracks; keep one.")
        if file != path and chosen.setdefault(file, video) != video:
            raise InputError(
                f"{file} could be the tracks of {chosen[file]} or of {video}; put it in a folder "
                "that is named as its video's is."
            )
    return {video: file for file, video in chosen.items()}

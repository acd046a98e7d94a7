"""A table that says who the runner is in each video."""

from dataclasses import dataclass, fields
from pathlib import Path

from ml.errors import InputError
from ml.timing.small_tables import match_files, read_records


@dataclass(frozen=True)
class Target:
    """A frame from 1, and a box in the upright source's own pixels, as `track` writes them."""

    frame: int
    left: float
    top: float
    width: float
    height: float


def read_targets(path: Path, video_names: list[str]) -> dict[str, Target]:
    """The target of each video that the table names. Rows for other videos are passed over."""
    columns = [field.name for field in fields(Target)]
    targets = {}
    for record in read_records(path, ["file", *columns]):
        frame, left, top, width, height = map(record.number, columns)
        if frame < 1 or not frame.is_integer() or min(width, height) <= 0:
            raise InputError(f"{record.where}: frames count from 1, and a box needs a size.")
        named = match_files(record.cells["file"], video_names)
        if len(named) > 1:
            raise InputError(f"{record.where} could mean {' or '.join(named)}; add the folder.")
        for name in named:
            if name in targets:
                raise InputError(f"{record.where} is a second row for {name}; keep one.")
            targets[name] = Target(int(frame), left, top, width, height)
    if not targets:
        raise InputError(f"{path.name} names none of these videos; check its file column.")
    return targets

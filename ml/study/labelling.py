"""Each clip's runner, point and race time, from a table of labels or from a timing file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path, PureWindowsPath
from typing import Any
from unicodedata import normalize

from ml import timing as timing_files
from ml.encoders.embeddings import FileNames, is_one_of_many
from ml.errors import InputError, listed
from ml.files import read_bytes
from ml.matching.names import NameReader
from ml.timing import Answers, Runner, TimingFile
from ml.timing.entrants import bib_in
from ml.timing.limits import MAX_BYTES
from ml.timing.small_tables import Record, column_names, read_records, read_rows
from ml.timing.spreadsheet_text import as_text

COLUMNS = ("file", "bib", "point", "crt_seconds")
# For a race with waves: how long after the first start this runner started.
WAVE_COLUMN = "wave_seconds"
# A year. More is a typing slip, or a clock's reading in place of a race time.
_MOST_SECONDS = 366 * 86400
# A title and some remarks may stand above the header.
_HEADER_ROWS = 50


@dataclass(frozen=True)
class Row:
    file: str
    bib: str
    point: str
    crt_seconds: float
    wave_seconds: float = 0.0


# The path of a table of labels or of a timing file, a timing file that has been read, or the rows.
GivenLabels = Path | str | TimingFile | Sequence[Row]


@dataclass(frozen=True)
class _Point:
    name: str
    former_names: Sequence[str] = ()
    folder_names: Sequence[str] = ()


def read_timing(path: Path | str, **answers: Any) -> TimingFile:
    """A timing file as labels. `answers` are fields of `Answers`, such as time_kind="elapsed"."""
    path = Path(path)
    return timing_files.read_timing(read_bytes(path, MAX_BYTES), Answers(**answers), path.name)


def read_labels(
    path: Path, timing_reader: Callable[[Path], TimingFile] = read_timing
) -> TimingFile | Path:
    """A table with a column `file` or `crt_seconds` holds labels, and is read with its clips."""
    names = {name for row in read_rows(path)[:_HEADER_ROWS] for name in column_names(row)}
    if names & {"file", "crt_seconds"}:
        return path
    try:
        return timing_reader(path)
    except InputError as error:
        raise InputError(
            f"{path.name} lacks the columns {', '.join(COLUMNS)}, so it is read as a timing "
            f"file. {error}"
        ) from error


def labelled(files: Sequence[str], labels: GivenLabels) -> tuple[dict[str, Row], list[str]]:
    """The label of each file that has one, and the labels that name none of the files."""
    if isinstance(labels, Path | str):
        labels = read_labels(Path(labels))
    if isinstance(labels, TimingFile):
        return _from_timing(files, labels), []
    if isinstance(labels, Path):
        return _from_records(files, _label_records(labels))
    cells = ({name: str(value) for name, value in vars(row).items()} for row in labels)
    return _from_records(files, [Record(f"Label {n}", c, False) for n, c in enumerate(cells, 1)])


def _label_records(path: Path) -> list[Record]:
    """Unless a time has four digits in a row, the point in 29.626 may mark thousands."""
    records = read_records(path, COLUMNS)
    if any(re.match(r"\d{4}", each.cells["crt_seconds"]) for each in records):
        return records
    return [replace(each, has_decimal_commas=True) for each in records]


def _from_records(files: Sequence[str], records: list[Record]) -> tuple[dict[str, Row], list[str]]:
    names, rows, unmatched = FileNames(files), {}, []
    for record in records:
        named = names.meant_by(record.cells["file"])
        if len(named) > 1:
            raise InputError(f"{record.where} could mean {listed(named)}; add the folder.")
        if not named:
            unmatched.append(record.cells["file"] or record.where)
        elif named[0] in rows:
            raise InputError(f"{record.where} is a second label for {named[0]}; keep one.")
        else:
            rows[named[0]] = _row(record, named[0])
    if not rows:
        raise InputError(
            f"No label has an embedding: the labels name {listed(unmatched) or 'no files'}, but "
            f"the embeddings are of {listed(files) or 'no files'}."
        )
    return rows, unmatched


def _row(record: Record, file: str) -> Row:
    # 557 and 557.0 must be one runner, or folds by runner would test on whom they trained.
    cell = record.cells["bib"]
    bib = bib_in(cell) or (cell if " " in cell else "")
    for column, value in (("bib", bib), ("point", record.cells["point"])):
        if not value:
            shown = record.cells[column] or "empty"
            raise InputError(f"{record.where}: {column} is {shown}; fill it in or remove the row.")
    seconds = record.number("crt_seconds")
    if not 0 <= seconds <= _MOST_SECONDS:
        raise InputError(f"{record.where}: crt_seconds must be the seconds since the start.")
    wave = record.number(WAVE_COLUMN) if record.cells.get(WAVE_COLUMN) else 0.0
    return Row(file, bib, normalize("NFC", record.cells["point"]), seconds, wave)


def _from_timing(files: Sequence[str], timing: TimingFile) -> dict[str, Row]:
    """A clip's name gives its bib and point, as an upload's does."""
    if timing.questions:
        question = timing.questions[0]
        choices = f" ({', '.join(question.choices)})" if question.choices else ""
        raise InputError(
            f"The timing file needs an answer: {question.sentence} Give it as "
            f"library.read_timing(path, {question.field}=...){choices}."
        )
    bibs = Counter(runner.bib for runner in timing.runners)
    waves, points = _wave_seconds(timing.runners), [_Point(each.name) for each in timing.points]
    labels = {
        (runner.bib, split.point): (seconds, wave)
        for runner, wave in zip(timing.runners, waves, strict=True)
        for split in runner.splits
        if (seconds := split.out_seconds if split.in_seconds is None else split.in_seconds)
        and runner.bib
        and bibs[runner.bib] == 1
    }
    reader, rows = NameReader(points, bibs), {}
    # The name of a video with several tracks cannot say whose each track is.
    for file in filterfalse(is_one_of_many, files):
        bib, point = reader.read(PureWindowsPath(file).as_posix())
        point = point or (points[0] if len(points) == 1 else None)
        if point and (label := labels.get((bib, point.name))):
            rows[file] = Row(file, bib, point.name, *label)
    if not rows:
        raise InputError(
            f"No clip has a split in the timing file: the clips are {listed(files)}, its bibs are "
            f"{listed(list(filter(None, bibs))) or 'none'}, and its points are "
            f"{listed([each.name for each in points]) or 'none'}; name each clip POINT/BIB.mp4."
        )
    return rows


def _wave_seconds(runners: Sequence[Runner]) -> list[float]:
    first = min((runner.start_at.timestamp() for runner in runners if runner.start_at), default=0)
    return [
        each.start_at.timestamp() - first if each.start_at else each.start_offset_seconds or 0.0
        for each in runners
    ]


def labels_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    width = len(COLUMNS) + any(row.wave_seconds for row in rows)
    writer.writerow([*COLUMNS, WAVE_COLUMN][:width])
    for row in rows:
        names = map(as_text, (row.file, row.bib, row.point))
        writer.writerow([*names, row.crt_seconds, row.wave_seconds][:width])
    return text.getvalue()

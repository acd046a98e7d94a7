"""A race's labelled embeddings, and the two files that hold them."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any
from unicodedata import normalize

import numpy as np

from ml.errors import InputError
from ml.language import gettext
from ml.regression.labels import Labels, with_previous_splits
from ml.timing.small_tables import Record, match_files, read_records
from ml.timing.spreadsheet_text import as_text

COLUMNS = ("file", "bib", "point", "crt_seconds")
# For a race with waves: how long after the first start this runner started.
WAVE_COLUMN = "wave_seconds"
# A year. More is a typing slip, or a clock's reading in place of a race time.
_MOST_SECONDS = 366 * 86400


@dataclass(frozen=True)
class Row:
    file: str
    bib: str
    point: str
    crt_seconds: float
    wave_seconds: float = 0.0


@dataclass(frozen=True)
class Dataset:
    rows: list[Row]
    # Named as by the `embed` command, with a row for each of `rows`.
    vectors: Mapping[str, np.ndarray]
    recipe: dict[str, Any] | None = None
    # What was left out, and why.
    notes: tuple[str, ...] = ()
    is_simulated: bool = False

    def require_usable(self, keys: Iterable[str]) -> None:
        for key in keys:
            if key not in self.vectors:
                held = ", ".join(self.vectors) or "no features"
                raise InputError(f"The embeddings lack the array {key}; they hold {held}.")
            sound = (np.abs(self.vectors[key], dtype=float) < 1e15).all(1)
            if broken := [self.rows[index].file for index in np.flatnonzero(~sound)]:
                raise InputError(
                    f"{key} has non-finite or absurdly large values for {_listed(broken)}; "
                    "embed those again or remove their labels."
                )


def labels_of(*races: Sequence[Row]) -> Labels:
    """The races' rows one after another. They share points by name, and never runners."""
    rows = [row for race in races for row in race]
    names, points = np.unique([row.point for row in rows], return_inverse=True)
    seconds = np.array([row.crt_seconds for row in rows])
    # A labels file does not give the order of the course, so the times do.
    places = np.argsort(np.argsort([np.median(seconds[points == p]) for p in range(len(names))]))
    runners = [f"{index}/{row.bib}" for index, race in enumerate(races) for row in race]
    waves = np.array([row.wave_seconds for row in rows])
    return with_previous_splits(Labels(np.array(runners), places[points], seconds, waves))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _recipe(array: np.ndarray, path: Path) -> dict[str, Any]:
    texts = np.unique(array.astype(str))
    if len(texts) != 1:
        raise InputError(f"{path.name} mixes {len(texts)} recipes; embed every clip with one.")
    try:
        return dict(json.loads(texts[0]))
    except (ValueError, TypeError):
        return {"fingerprint": str(texts[0])}


def _read_arrays(path: Path) -> tuple[list[str], Dataset]:
    """The names of the files, and a dataset without labels."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error
    except Exception as error:  # A damaged archive can raise nearly anything.
        raise InputError(
            f"{path.name} is not an npz file of plain arrays; write it with `embed`, or with "
            "numpy.savez and no object arrays."
        ) from error
    if "files" not in arrays or arrays["files"].ndim != 1:
        raise InputError(f"{path.name} needs an array called files, with each row's file name.")
    # macOS stores an accent in a file's name apart from its letter, and a spreadsheet does not.
    files = [normalize("NFC", name) for name in arrays.pop("files").astype(str)]
    if len(set(files)) < len(files):
        twice = next(name for name in files if files.count(name) > 1)
        raise InputError(f"{path.name} has two rows for {twice}; keep one.")
    recipe = _recipe(arrays.pop("recipe"), path) if "recipe" in arrays else None
    vectors = {key: a for key, a in arrays.items() if a.ndim == 2 and a.dtype.kind in "fiu"}
    for key, array in vectors.items():
        if len(array) != len(files):
            raise InputError(f"{path.name} has {len(files)} files but {len(array)} rows of {key}.")
    return files, Dataset([], vectors, recipe, is_simulated="simulated" in arrays)


def _row(record: Record, file: str) -> Row:
    for column in ("bib", "point"):
        if not record.cells[column]:
            raise InputError(f"{record.where}: {column} is empty; fill it in or remove the row.")
    seconds = record.number("crt_seconds")
    if not 0 <= seconds <= _MOST_SECONDS:
        raise InputError(f"{record.where}: crt_seconds must be the seconds since the start.")
    wave = record.number(WAVE_COLUMN) if record.cells.get(WAVE_COLUMN) else 0.0
    return Row(file, record.cells["bib"], normalize("NFC", record.cells["point"]), seconds, wave)


def read_dataset(embeddings: Path, labels: Path) -> Dataset:
    """The clips that are in both files, in the order of the embeddings."""
    files, unlabelled = _read_arrays(embeddings)
    by_name: dict[str, list[str]] = {}
    for file in files:
        by_name.setdefault(PureWindowsPath(file).name, []).append(file)
    rows: dict[str, Row] = {}
    unmatched = []
    for record in read_records(labels, COLUMNS):
        written = normalize("NFC", record.cells["file"])
        named = match_files(written, by_name.get(PureWindowsPath(written).name, []))
        if len(named) > 1:
            raise InputError(f"{record.where} could mean {_listed(named)}; add the folder.")
        if not named:
            unmatched.append(written or record.where)
        elif named[0] in rows:
            raise InputError(f"{record.where} is a second label for {named[0]}; keep one.")
        else:
            rows[named[0]] = _row(record, named[0])
    if not rows:
        raise InputError(
            f"No label has an embedding: {labels.name} names {_listed(unmatched)}, "
            f"but {embeddings.name} holds {_listed(files) or 'no files'}."
        )
    left_out = {
        gettext("Labels without an embedding were left out: {names}."): unmatched,
        gettext("Embeddings without a label were left out: {names}."): [
            file for file in files if file not in rows
        ],
    }
    kept = np.array([file in rows for file in files])
    return Dataset(
        [rows[file] for file in files if file in rows],
        {key: array[kept] for key, array in unlabelled.vectors.items()},
        unlabelled.recipe,
        tuple(note.format(names=_listed(names)) for note, names in left_out.items() if names),
        unlabelled.is_simulated,
    )


def embeddings_npz(dataset: Dataset, provenance: dict[str, Any]) -> bytes:
    arrays = {
        **dataset.vectors,
        "files": np.array([row.file for row in dataset.rows]),
        "recipe": np.array(json.dumps(dataset.recipe)),
        "study": np.array(json.dumps(provenance)),
    }
    if dataset.is_simulated:
        arrays["simulated"] = np.array(True)
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def labels_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    width = len(COLUMNS) + any(row.wave_seconds for row in rows)
    writer.writerow([*COLUMNS, WAVE_COLUMN][:width])
    for row in rows:
        names = map(as_text, (row.file, row.bib, row.point))
        writer.writerow([*names, row.crt_seconds, row.wave_seconds][:width])
    return text.getvalue()

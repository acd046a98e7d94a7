"""Named arrays with a row for each clip, and the npz file that holds them. Imports no torch."""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any
from unicodedata import normalize

import numpy as np

from ml.errors import InputError, listed
from ml.files import npz_bytes, read_npz, write_bytes
from ml.timing.small_tables import match_files

_BUILT_IN = re.compile(r"gait|scene|(sb|bb|bg|full)_(rgb|flow)_\d+")
OWN_NAME = re.compile(r"[A-Za-z]\w{0,63}", re.ASCII)
# Keys of the npz file, parameters of `numpy.savez`, and the word for all the built-in arrays.
_RESERVED = ("files", "recipe", "encoders", "simulated", "study", "file", "allow_pickle", "builtin")
MOST_COLUMNS = 16_384
# Larger values overflow single precision once they are squared and summed.
LARGEST_VALUE = 1e15


def is_built_in(name: str) -> bool:
    return bool(_BUILT_IN.fullmatch(name))


def is_one_of_many(file: str) -> bool:
    """Whether this row is one of a video's several tracks, and so called VIDEO#ID."""
    return bool(re.search(r"#-?\d+$", file))


def require_own_name(name: object) -> None:
    if not isinstance(name, str) or not OWN_NAME.fullmatch(name):
        raise InputError(
            f"An array is called {name!r}; use a letter, and then up to 63 letters, digits or _."
        )
    if is_built_in(name) or name in _RESERVED:
        raise InputError(f"Splitsight uses the name {name} itself; give your array another.")


class FileNames:
    """Finds the clips that a name from another file means."""

    def __init__(self, files: Iterable[str]) -> None:
        self._by_last_part: dict[str, dict[str, str]] = defaultdict(dict)
        for file in files:
            # macOS stores an accent in a file's name apart from its letter, and tables do not.
            composed = normalize("NFC", file)
            self._by_last_part[PureWindowsPath(composed).name][composed] = file

    def meant_by(self, written: str) -> list[str]:
        written = normalize("NFC", written)
        alike = self._by_last_part.get(PureWindowsPath(written).name, {})
        return [alike[name] for name in match_files(written, list(alike))]


@dataclass(frozen=True)
class Embeddings:
    files: Sequence[str]
    # Each has a row for each of `files`.
    arrays: Mapping[str, np.ndarray]
    # As `Recipe.described` gives it. None for arrays that were made elsewhere.
    recipe: dict[str, Any] | None = None
    # For each array that a user's encoder made: that encoder's `name`, `kind` and `sha256`,
    # and the `context` "full" if it saw the whole frame and not the runner.
    encoders: Mapping[str, dict[str, str]] = field(default_factory=dict)
    is_simulated: bool = False
    # Why each video that has no row was left out. This is not saved.
    failures: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        counts = Counter(normalize("NFC", file) for file in self.files)
        if twice := [file for file, count in counts.items() if count > 1]:
            raise InputError(f"The embeddings have two rows for {twice[0]}; keep one.")
        for name, array in self.arrays.items():
            if not isinstance(array, np.ndarray) or array.ndim != 2 or not _is_numeric(array):
                raise InputError(f"{name} must be an array of numbers, with a row for each file.")
            if len(array) != len(self.files):
                raise InputError(
                    f"There are {len(self.files)} files but {len(array)} rows of {name}."
                )

    @classmethod
    def load(cls, path: Path | str) -> "Embeddings":
        """Beside tables, a lone column is passed over: it may be the bibs, or the very labels."""
        arrays = read_npz(path := Path(path))
        files = _files(arrays, path)
        recipe = _recipe(arrays.pop("recipe"), path) if "recipe" in arrays else None
        encoders = _encoders(arrays.pop("encoders"), path) if "encoders" in arrays else {}
        tables = _tables(arrays, least_axes=2) or _tables(arrays, least_axes=1)
        try:
            return cls(files, tables, recipe, encoders, "simulated" in arrays)
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None

    def save(self, path: Path | str) -> None:
        arrays = {**self.arrays, "files": np.array(self.files, str)}
        for name, value in (("recipe", self.recipe), ("encoders", self.encoders)):
            if value:
                arrays[name] = np.array(json.dumps(value))
        if self.is_simulated:
            arrays["simulated"] = np.array(True)
        write_bytes(Path(path), npz_bytes(arrays))

    def joined(self, other: "Embeddings | Path | str") -> "Embeddings":
        """These clips, with a user's own arrays as well. Rows are matched by file name."""
        other = other if isinstance(other, Embeddings) else own_arrays(Path(other))
        added = {name: array for name, array in other.arrays.items() if not is_built_in(name)}
        for name in added:
            require_own_name(name)
            if name in self.arrays:
                raise InputError(f"There are two arrays called {name}; rename one.")
        if not added:
            raise InputError("The arrays to add have only names that Splitsight uses; rename them.")
        rows = other.rows_of(self.files)
        return replace(
            self,
            arrays={**self.arrays, **{name: array[rows] for name, array in added.items()}},
            encoders={**self.encoders, **other.encoders},
        )

    def rows_of(self, files: Sequence[str]) -> list[int]:
        """The row of each of those clips, whose names may have more or fewer folders."""
        names, numbers = FileNames(self.files), {file: n for n, file in enumerate(self.files)}
        meant = {file: names.meant_by(file) for file in files}
        if lacking := [file for file, found in meant.items() if not found]:
            raise InputError(f"The arrays to add have no row for {listed(lacking)}; add one.")
        uses = Counter(name for found in meant.values() for name in found)
        if unclear := [file for file, found in meant.items() if len(found) + uses[found[0]] > 2]:
            raise InputError(
                f"The arrays to add cannot tell which row is for {listed(unclear)}; add the "
                "folders to their file names."
            )
        return [numbers[meant[file][0]] for file in files]


def own_arrays(path: Path) -> Embeddings:
    """A user's npz file, whose every array of numbers is meant to be read."""
    arrays = read_npz(path)
    files = _files(arrays, path)
    encoders = _encoders(arrays["encoders"], path) if "encoders" in arrays else {}
    if not (tables := _tables(arrays, least_axes=1)):
        raise InputError(f"{path.name} holds no array of numbers with a row for each file.")
    return Embeddings(files, tables, encoders=encoders)


def _tables(arrays: Mapping[str, np.ndarray], least_axes: int) -> dict[str, np.ndarray]:
    """Each clip's values may have any shape, and are flattened."""
    return {
        name: array.reshape(len(array), -1)
        for name, array in arrays.items()
        if array.ndim >= least_axes and array.size and _is_numeric(array)
    }


def require_same_encoders(
    used: Mapping[str, Mapping[str, str]], given: Mapping[str, Mapping[str, str]]
) -> None:
    """An ONNX file is known by its hash. A Python file may be edited and still do the same."""
    for name in sorted(used.keys() & given.keys()):
        first, second = used[name], given[name]
        if first.get("context") != second.get("context"):
            raise InputError(
                f"The array {name} was made once of the runner, and once of the whole frame with "
                "--context full; embed both in the same way."
            )
        if first["sha256"] == second["sha256"]:
            continue
        if first["kind"] == second["kind"] == "onnx":
            raise InputError(
                f"The array {name} was made by another ONNX file, or with other settings, than "
                f"the {first['name']} that it must match; use that one."
            )
        logging.getLogger(__name__).warning(
            "The encoder of %s is not the same file as before; check that it does the same.", name
        )


def _is_numeric(array: np.ndarray) -> bool:
    return array.dtype.kind in "fiu"


def _files(arrays: dict[str, np.ndarray], path: Path) -> list[str]:
    if "files" not in arrays or arrays["files"].ndim != 1:
        raise InputError(f"{path.name} needs an array called files, with each row's file name.")
    return [normalize("NFC", name) for name in arrays.pop("files").astype(str)]


def _recipe(array: np.ndarray, path: Path) -> dict[str, Any] | None:
    texts = np.unique(array.astype(str))
    if len(texts) != 1:
        raise InputError(f"{path.name} mixes {len(texts)} recipes; embed every clip with one.")
    try:
        return dict(json.loads(texts[0]))
    except (ValueError, TypeError):
        return {"fingerprint": str(texts[0])}


def _encoders(array: np.ndarray, path: Path) -> dict[str, dict[str, str]]:
    try:
        return {
            name: {key: str(encoder[key]) for key in ("name", "kind", "sha256", *encoder)}
            for name, encoder in json.loads(array.item()).items()
        }
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(
            f"Splitsight uses the name encoders itself; rename that array in {path.name}."
        ) from None

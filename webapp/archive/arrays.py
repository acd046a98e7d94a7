"""What each binary field holds: plain numbers, and never a pickle."""

import io
import re
import zlib
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from ml.encoders import gait, scene
from ml.errors import InputError
from ml.regression.model_file import estimator_in
from ml.tracking.appearance import colours
from webapp.analysis.models import unpacked
from webapp.archive.container import MAX_BINARY_BYTES
from webapp.archive.values import binary, require

_NPZ_FAULTS = (BadZipFile, EOFError, MemoryError, OSError, OverflowError, RuntimeError, ValueError)


def _arrays(content: bytes) -> dict[str, np.ndarray]:
    try:
        with ZipFile(io.BytesIO(content)) as file:
            require(sum(info.file_size for info in file.infolist()) <= MAX_BINARY_BYTES, "too big")
        arrays: dict[str, Any] = unpacked(content)
        require(all(isinstance(array, np.ndarray) for array in arrays.values()), "no array")
    except (*_NPZ_FAULTS, SyntaxError, TokenError, TypeError, zlib.error) as error:
        raise ValueError("it is not plain arrays in NumPy's npz format") from error
    return arrays


def _numbers(content: bytes, dtype: str) -> np.ndarray:
    numbers = np.frombuffer(content, dtype)
    require(np.isfinite(numbers).all(), "it holds a number that is not finite")
    return numbers


def _check_boxes(content: bytes) -> None:
    count = len(_numbers(content, "<f8"))
    require(count and count % 4 == 0, "it is not four numbers for each frame")


def _check_trail(content: bytes) -> None:
    require(len(_numbers(content, "<f8")) % 5 == 0, "it is not five numbers for each instant")


def _check_colours(content: bytes) -> None:
    length = colours(np.empty(0), np.empty((0, 4))).shape[1]
    require(len(_numbers(content, "<f4")) == length, "it has the wrong length")


def _check_part(content: bytes) -> None:
    """See `ml.scanning.parts.part_bytes`, which a page cannot import: it brings the detectors."""
    shapes = {key: array.shape for key, array in _arrays(content).items()}
    is_whole = {"header", "rows", "lengths", "colours", "drift", "lost"} <= shapes.keys()
    fits = is_whole and shapes["header"] == (3,) and shapes["rows"][1:] == (7,)
    require(fits, "it is not a scanned part")


def _check_vectors(content: bytes) -> None:
    vectors = _arrays(content)
    require(vectors, "it is empty")
    for key, vector in vectors.items():
        named = re.fullmatch(r"[a-z]+_[a-z]+_([0-9]{1,5})", key)
        if key == "gait":
            fits = vector.size >= gait.MAP
        elif key == "scene":
            fits = vector.size == scene.LENGTH
        else:
            fits = named is not None and vector.size == int(named[1])
        require(fits and vector.ndim == 1 and vector.dtype.kind == "f", "a vector is malformed")


def _check_model(content: bytes) -> None:
    arrays = _arrays(content)
    is_races = {"regressor", "config", "known"} <= arrays.keys()
    if not (is_races and "model.scaling" in arrays):
        try:
            estimator_in(arrays)
        except InputError as error:
            raise ValueError("it is not a fitted model") from error


def _check_study_file(content: bytes) -> None:
    """Embeddings are a zip, and labels are text."""
    if content.startswith(b"PK"):
        _arrays(content)
    else:
        content.decode()


BOXES, COLOURS, PART = binary(_check_boxes), binary(_check_colours), binary(_check_part)
VECTORS, MODEL, STUDY_FILE = binary(_check_vectors), binary(_check_model), binary(_check_study_file)
TRAIL = binary(_check_trail)
INDEX = binary(lambda content: require(content[4:8] in (b"", b"ftyp"), "it is no MP4's index"))
# A clip that was not tested has NaN.
PREDICTED = binary(lambda content: np.frombuffer(content, "<f8"))

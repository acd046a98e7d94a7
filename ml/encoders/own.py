"""A user's own encoder: finding it, and holding what it returns to one finite shape."""

import inspect
import runpy
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from ml.encoders.embeddings import LARGEST_VALUE, MOST_COLUMNS, require_own_name
from ml.encoders.interface import Arrays, Shot
from ml.encoders.onnx_encoder import OnnxEncoder
from ml.errors import InputError
from ml.weights import sha256

# A function of a `Shot`, the path of an ONNX file, "FILE.py:NAME" or "MODULE:NAME".
GivenEncoder = Callable[[Shot], Any] | Path | str
GivenEncoders = GivenEncoder | Sequence[GivenEncoder]


class OwnEncoder:
    """Gives the user's function one shot at a time, each a copy, so that it needs no care."""

    def __init__(self, given: GivenEncoder) -> None:
        self._function = given if callable(given) else _found(str(given))
        self._turn = threading.Lock()
        self.described = _described(self._function)
        self.name = self.described["name"]
        # What it has returned so far.
        self.array_names: set[str] = set()

    def __call__(self, shot: Shot) -> Arrays:
        with self._turn:
            copy = Shot(shot.passage, [frame.copy() for frame in shot.frames], shot.size)
            try:
                returned = self._function(copy)
            except Exception as error:
                raise InputError(f"The encoder {self.name} raised {_where(error)}") from error
            if not isinstance(returned, Mapping):
                returned = {self.name if self.name.isidentifier() else "own": returned}
            arrays = {name: self._checked(name, value) for name, value in returned.items()}
        if not arrays:
            raise InputError(f"The encoder {self.name} returned no array.")
        self.array_names |= arrays.keys()
        return arrays

    def _checked(self, name: str, value: Any) -> np.ndarray:
        require_own_name(name)
        subject = f"The encoder {self.name} returned a {name}"
        try:
            array = np.atleast_1d(np.asarray(value))
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"{subject} that is not an array: {error}") from error
        if array.dtype.kind not in "fiub" or not array.size:
            raise InputError(f"{subject} that is empty or not numbers; return an array of numbers.")
        if array.size > MOST_COLUMNS:
            raise InputError(
                f"{subject} of {array.size} values; pool it to {MOST_COLUMNS} or fewer."
            )
        if not (np.abs(array.astype(float)) < LARGEST_VALUE).all():
            raise InputError(f"{subject} that is not finite, or absurdly large.")
        # A copy, since the function may use its buffer again.
        return array.astype(np.float32)


def own_encoders(given: GivenEncoders) -> list[OwnEncoder]:
    if callable(given) or isinstance(given, Path | str):
        return [OwnEncoder(given)]
    return [OwnEncoder(each) for each in given]


def require_same_shapes(first_clip: str, first: Arrays, clip: str, arrays: Arrays) -> None:
    def shape(row: Arrays, name: str) -> str:
        return f"the shape {row[name].shape}" if name in row else "no value"

    for name in sorted(first.keys() | arrays.keys()):
        if shape(first, name) != shape(arrays, name):
            raise InputError(
                f"An encoder's output changes shape: {name} has {shape(first, name)} for "
                f"{first_clip} but {shape(arrays, name)} for {clip}; return the same arrays for "
                "every clip, for instance by averaging over frames."
            )


def _found(text: str) -> Callable[[Shot], Any]:
    if text.lower().endswith(".onnx"):
        return OnnxEncoder(text)
    place, _, name = text.rpartition(":")
    if not place or not name:
        raise InputError(f"The encoder {text} must be FILE.onnx, FILE.py:NAME or MODULE:NAME.")
    if place.endswith(".py") and not Path(place).is_file():
        raise InputError(f"There is no file called {place}; check its name and folder.")
    # As when Python runs a script or a module, it may import what lies beside it.
    sys.path.append(str(Path(place).resolve().parent if place.endswith(".py") else Path.cwd()))
    try:
        found = runpy.run_path(place).get(name) if place.endswith(".py") else resolve_name(text)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"Loading the encoder {text} raised {_where(error)}") from error
    if not callable(found):
        raise InputError(f"{place} has no function called {name}; check its name.")
    return found


def _where(error: Exception) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(last.filename).name}, line {last.lineno}: {error}"


def _described(function: Any) -> dict[str, str]:
    if isinstance(function, OnnxEncoder):
        return {"name": function.path.name, "kind": "onnx", "sha256": function.sha256}
    function = inspect.unwrap(function.func if isinstance(function, partial) else function)
    code = getattr(function, "__code__", None) or getattr(function.__call__, "__code__", None)
    source = Path(code.co_filename if code else "")
    return {
        "name": getattr(function, "__name__", type(function).__name__),
        "kind": "python",
        "sha256": sha256(source) if source.is_file() else "",
    }

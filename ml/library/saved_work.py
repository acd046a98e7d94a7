"""The clips that an unfinished `embed` has done, each in a file named for all that decides it."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ml.encoders.interface import Arrays
from ml.errors import InputError
from ml.files import npz_bytes, read_npz, write_bytes
from ml.weights import sha256

# No encoder's array can have this name.
_NOTES = "-notes"


class SavedWork:
    def __init__(self, out: Path, settings: Any) -> None:
        """`settings` is plain JSON: whatever decides a clip's arrays, beside the clip itself."""
        self.folder, self._settings = out.with_name(f"{out.name}.unfinished"), settings

    def _path(self, clip: Any) -> Path:
        described = json.dumps([self._settings, clip]).encode()
        return self.folder / f"{hashlib.sha256(described).hexdigest()}.clip"

    def get(self, clip: Any, files: Sequence[Path]) -> Arrays | None:
        """None unless the clip's arrays, and the files written with them, are as they were left."""
        with suppress(InputError, OSError, KeyError):
            arrays = read_npz(self._path(clip))
            if arrays.pop(_NOTES).tolist() == [sha256(file) for file in files]:
                return arrays
        return None

    def put(self, clip: Any, files: Sequence[Path], arrays: Arrays) -> None:
        hashes = np.array([sha256(file) for file in files], str)
        write_bytes(self._path(clip), npz_bytes(arrays | {_NOTES: hashes}))

    def discard(self) -> None:
        for path in (*self.folder.glob("*.clip"), *self.folder.glob(".*.partial")):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

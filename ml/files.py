"""Reading a file within a limit, writing one whole or not at all, and npz files of plain arrays."""

import io
import math
import os
import re
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from ml.errors import InputError

# Four contexts of I3D for a quarter of a million clips.
MOST_NPZ_BYTES = 12 * 10**9
# A model has some twenty for each camera.
_MOST_ARRAYS = 10_000
VIDEO_NAME = re.compile(r"\.(mp4|mov|m4v|mts|m2ts|ts|mkv|webm|avi|mxf|mpg|h?26[45]|hevc)$", re.I)


class TooLarge(ValueError):
    pass


def read_bytes(path: Path, most_bytes: int) -> bytes:
    """Up to one byte more than `most_bytes`, which is enough to refuse a larger file."""
    try:
        with path.open("rb") as file:
            return file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def require_not_footage(out: Path) -> None:
    """`--out clips/*.mp4`, with the output's own name forgotten, names the first clip."""
    if VIDEO_NAME.search(out.name) and out.exists():
        raise InputError(f"The output would replace the video {out}; give it another name.")


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a path to write to. The file takes its own name only once it is on the disk."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not a file that can be written.")
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            with partial.open("rb") as file:
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def write_bytes(path: Path, content: bytes) -> None:
    with written_whole(path) as partial:
        partial.write_bytes(content)


def npz_bytes(arrays: Mapping[str, np.ndarray]) -> bytes:
    """Plain arrays in NumPy's npz format, never a pickle."""
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def npz_arrays(file: IO[bytes], most_bytes: int) -> dict[str, np.ndarray]:
    """Raises `TooLarge` before memory is set aside. Damage can raise nearly anything."""
    arrays = {}
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if len(members) > _MOST_ARRAYS or sum(each.file_size for each in members) > most_bytes:
            raise TooLarge
        for member in members:
            with archive.open(member) as stream:
                is_first_version = np.lib.format.read_magic(stream) == (1, 0)
                shape, _, dtype = (
                    np.lib.format.read_array_header_1_0(stream)
                    if is_first_version
                    else np.lib.format.read_array_header_2_0(stream)
                )
                # Reading to the very end is also what makes zipfile test the checksum.
                size_bytes = math.prod(shape) * dtype.itemsize
                if not dtype.itemsize or stream.tell() + size_bytes != member.file_size:
                    raise ValueError("An array is not of the size that its header gives.")
                stream.seek(0)
                array = np.lib.format.read_array(stream, allow_pickle=False)
            arrays[member.filename.removesuffix(".npy")] = array
    return arrays


def read_npz(path: Path) -> dict[str, np.ndarray]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    try:
        with file:
            return npz_arrays(file, MOST_NPZ_BYTES)
    except TooLarge:
        raise InputError(
            f"{path.name} holds over {_MOST_ARRAYS} arrays or {MOST_NPZ_BYTES // 10**9} GB; keep "
            "one array for each kind of feature, with a row for each clip."
        ) from None
    except Exception as error:
        raise InputError(
            f"{path.name} is not an npz file of plain arrays; write it with `embed`, or with "
            "numpy.savez and no object arrays."
        ) from error

"""The few MP4 boxes that recovery reads and writes. See ISO/IEC 14496-12."""

import io
import struct
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.video.recovery.pictures import Picture

_FIRST_KINDS = (b"ftyp", b"wide", b"free", b"mdat")
_MOST_BOXES, _MOST_COPIED_BYTES = 1000, 1 << 20
_UNROTATED = (1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)


class _Box(NamedTuple):
    kind: bytes
    start: int  # of its content
    end: int


class Track(NamedTuple):
    placement: bytes  # the end of `tkhd`: the matrix that turns the picture, and its size
    descriptions: bytes  # the content of `stsd`, with the codec's settings


def _boxes(file: IO[bytes], start: int, end: int) -> Iterator[_Box]:
    """The last may claim to go on past `end`."""
    while start + 8 <= end:
        file.seek(start)
        size, kind, large_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        header_bytes = 16 if size == 1 else 8
        size = large_size if size == 1 else size
        # A box that was never closed has no size, and runs to the end.
        stop = start + size if size >= header_bytes else end
        yield _Box(kind, start + header_bytes, stop)
        start = stop


def _inside(file: IO[bytes], parent: _Box, *path: bytes) -> Iterator[_Box]:
    for box in islice(_boxes(file, parent.start, parent.end), _MOST_BOXES):
        if box.kind == path[0] and box.end <= parent.end:
            yield from _inside(file, box, *path[1:]) if path[1:] else [box]


def _everything(file: IO[bytes]) -> _Box:
    return _Box(b"", 0, file.seek(0, io.SEEK_END))


def lacks_index(file: IO[bytes]) -> bool:
    whole = _everything(file)
    kinds = [box.kind for box in islice(_boxes(file, 0, whole.end), _MOST_BOXES)]
    has_pictures = b"mdat" in kinds and kinds[0] in _FIRST_KINDS
    return has_pictures and not any(_inside(file, whole, b"moov"))


def track(file: IO[bytes], track_id: int) -> Track | None:
    def content(parent: _Box, *path: bytes) -> bytes:
        for box in _inside(file, parent, *path):
            file.seek(box.start)
            return file.read(min(box.end - box.start, _MOST_COPIED_BYTES))
        return b""

    for each in _inside(file, _everything(file), b"moov", b"trak"):
        header = content(each, b"tkhd")
        # Version 1 has two times of 8 bytes before the id, where version 0 has two of 4.
        at = 20 if header.startswith(b"\1") else 12
        if int.from_bytes(header[at : at + 4]) == track_id:
            return Track(header[-44:], content(each, b"mdia", b"minf", b"stbl", b"stsd"))
    return None


def _box(kind: bytes, *content: bytes) -> bytes:
    return struct.pack(">I4s", 8 + sum(map(len, content)), kind) + b"".join(content)


def _table(kind: bytes, rows: ArrayLike, dtype: str = ">u4", before: bytes = b"") -> bytes:
    entries = np.asarray(rows).astype(dtype)
    return _box(kind, bytes(4), before, struct.pack(">I", len(entries)), entries.tobytes())


def index(
    like: Track, fps: Fraction, pictures: Sequence[Picture], ranks: NDArray[np.int64]
) -> bytes:
    """What makes an MP4 of the unclosed file when it is put before it. It states no date."""
    count, scale, ticks = len(pictures), fps.numerator, fps.denominator
    starts, sizes = np.array([(each.start, each.size_bytes) for each in pictures]).T
    lateness = ranks - np.arange(count)
    delay = -int(lateness.min())
    # Version 1 of these headers has lengths of 8 bytes.
    times = struct.pack(">B19xIQ", 1, scale, count * ticks)
    tables = [
        _box(b"stsd", like.descriptions),
        _table(b"stts", [(count, ticks)]),
        _table(b"ctts", np.column_stack([np.ones(count), (lateness + delay) * ticks])),
        _table(b"stss", [n for n, each in enumerate(pictures, start=1) if each.is_keyframe]),
        _table(b"stsc", [(1, 1, 1)]),
        _table(b"stsz", sizes, before=bytes(4)),
    ]

    def head(own_bytes: int) -> bytes:
        edit = struct.pack(">B3xIQqI", 1, 1, count * ticks, delay * ticks, 1 << 16)
        media = _box(
            b"mdia",
            _box(b"mdhd", times, bytes(4)),
            _box(b"hdlr", struct.pack(">8x4s13x", b"vide")),
            _box(b"minf", _box(b"stbl", *tables, _table(b"co64", starts + own_bytes, ">u8"))),
        )
        track_header = struct.pack(">B2xB16xI4xQ16x", 1, 3, 1, count * ticks)
        movie = _box(
            b"moov",
            _box(b"mvhd", times, struct.pack(">IH10x9i24xI", 1 << 16, 256, *_UNROTATED, 2)),
            _box(
                b"trak",
                _box(b"tkhd", track_header, like.placement),
                _box(b"edts", _box(b"elst", edit)),
                media,
            ),
        )
        return _box(b"ftyp", b"isom", bytes(4)) + movie + struct.pack(">I4s", 0, b"mdat")

    return head(len(head(0)))

"""Several sources read as one file."""

import io
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Any, Literal

from ml.video.source import Source


@dataclass(frozen=True)
class InMemory:
    content: bytes

    def open(self, mode: Literal["rb"] = "rb", /) -> IO[bytes]:
        return io.BytesIO(self.content)


@dataclass(frozen=True)
class Joined:
    """A source of the `sources`' bytes, each from its offset, with no gap between them."""

    sources: Sequence[Source]
    offsets: Sequence[int]

    def open(self, mode: Literal["rb"] = "rb", /) -> IO[bytes]:
        return io.BufferedReader(_Reader(self))


class _Reader(io.RawIOBase):
    """It holds one source open at a time."""

    def __init__(self, joined: Joined) -> None:
        self._joined, self._position, self._index = joined, 0, -1
        self._file: IO[bytes] = io.BytesIO()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def _opened(self, index: int) -> IO[bytes]:
        if index != self._index:
            self._file.close()
            self._file, self._index = self._joined.sources[index].open("rb"), index
        return self._file

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            last = self._opened(len(self._joined.sources) - 1)
            offset += self._joined.offsets[-1] + last.seek(0, io.SEEK_END)
        self._position = offset + self._position * (whence == io.SEEK_CUR)
        return self._position

    def readinto(self, buffer: Any) -> int:
        index = bisect_right(self._joined.offsets, self._position) - 1
        file = self._opened(index)
        file.seek(self._position - self._joined.offsets[index])
        content = file.read(len(buffer))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def close(self) -> None:
        self._file.close()
        super().close()

"""Opening a video's container, and refusing what is not one."""

import errno
import io
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Literal, Protocol

import av
from av.container import InputContainer

from ml.errors import InputError
from ml.language import gettext, gettext_noop

MAX_PIXELS = 8192 * 4320

# Playlists (HLS, DASH, concat) and image sequences are demuxers too, and name other files or URLs.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,mxf,ogg,dv,gif,yuv4mpegpipe"
# FFmpeg is handed the bytes, and may open nothing itself.
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
# For a picture that outgrows what its file declared. Decoders count their padding too.
_DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS * 9 // 8)}
_MATROSKA_HEADER, _MATROSKA_SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
# What a bare H.264 or HEVC stream begins with.
_START_CODES = (b"\0\0\1", b"\0\0\0\1")
# Enough to tell a video from a still or a row of thumbnails in another track.
_SAMPLED_PACKETS = 32
CUT_SHORT = gettext_noop("The video is cut short or damaged; copy it from the camera again.")


class Source(Protocol):
    """A path, or a file elsewhere. What reading it raises reaches the caller as it is."""

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        """Seekable, and a new one each time."""


@dataclass(frozen=True)
class Reported:
    """A source that tells at what share of it reading stands, for a long pass over all of it."""

    source: Source
    report: Callable[[float], None]

    def open(self, mode: Literal["rb"], /) -> IO[bytes]:
        return self.source.open(mode)


class _Feed:
    """A file for PyAV. To FFmpeg a failed read looks like the end, so the failure is kept here."""

    def __init__(self, file: IO[bytes], report: Callable[[float], None]) -> None:
        self._file, self._report, self._position = file, report, 0
        self.size_bytes = file.seek(0, io.SEEK_END)
        self.failure: BaseException | None = None
        # PyAV swallows a KeyboardInterrupt. A method would get a pending one before its `try`.
        reads = self._reads()
        next(reads)
        self.read = reads.send

    def _reads(self) -> Generator[bytes, int, None]:
        piece = b""
        try:
            while True:
                count = yield piece
                piece = self._piece(min(count, self.size_bytes - self._position))
        except GeneratorExit:
            raise
        except BaseException as error:
            self.failure = error
            raise RuntimeError("The video could not be read.") from error

    def _piece(self, count: int) -> bytes:
        if count <= 0:
            return b""
        self._file.seek(self._position)
        if not (piece := self._file.read(count)):
            raise OSError(errno.EIO, "The video ended before its size.")
        self._position += len(piece)
        self._report(self._position / self.size_bytes)
        return piece

    def seek(self, offset: int, whence: int) -> int:
        # Not passed on yet: a damaged index may ask for a place that no file system allows.
        position = offset + (0, self._position, self.size_bytes)[whence]
        if position >= 0:
            self._position = position
        return max(position, -1)

    def tell(self) -> int:
        return self._position


def require_readable(source: Source) -> None:
    if isinstance(source, Path) and not source.is_file():
        raise InputError(gettext("There is no such file; check its name and folder."))
    if isinstance(source, Path) and not os.access(source, os.R_OK):
        raise InputError(gettext("The file may not be read; change its permissions."))


@contextmanager
def _fed(source: Source) -> Iterator[_Feed]:
    require_readable(source)
    with source.open("rb") as file:
        feed = _Feed(file, source.report if isinstance(source, Reported) else lambda _: None)
        if not feed.size_bytes:
            raise InputError(gettext("The file is empty; copy it from the camera again."))
        try:
            yield feed
        except Exception:
            if not feed.failure:
                raise
        if feed.failure:
            raise feed.failure


def _container(feed: _Feed, **options: str) -> InputContainer:
    return av.open(
        feed,
        "r",
        options=dict(_DECODER_OPTIONS),
        container_options=_OPTIONS | options,
        metadata_errors="ignore",
    )


def require_size_fits(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(gettext("The video is larger than 8K; export it at a lower resolution."))


def require_declared_size_fits(source: Source) -> None:
    """Opening a file decodes its first pictures, unless no decoder is allowed.

    What cannot be opened this way is left for `opened` to judge.
    """
    with (
        _fed(source) as feed,
        suppress(av.FFmpegError),
        _container(feed, codec_whitelist="none") as container,
    ):
        for stream in filter(_is_moving, container.streams.video):
            if stream.codec_context is not None:
                require_size_fits(stream.width, stream.height)


@contextmanager
def opened(source: Source) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with _fed(source) as feed:
        try:
            container = _container(feed)
        except av.FFmpegError as error:
            feed.seek(0, io.SEEK_SET)
            raise InputError(_why_unopened(feed.read(8))) from error
        with container:
            stream = _picture(source, container)
            try:
                yield container, stream
            except av.FFmpegError as error:
                raise InputError(CUT_SHORT) from error


def _why_unopened(head: bytes) -> str:
    # An MP4 keeps its index at the end, so a copy that stopped early cannot be opened.
    if head[4:] == b"ftyp":
        return CUT_SHORT
    # FFmpeg would decode it at a guessed 25 fps, and every time and cadence would be wrong.
    if head.startswith(_START_CODES):
        return gettext(
            "The file is a bare video stream, which has no times; wrap it with the camera's frame "
            "rate, as in: ffmpeg -r 30 -i in.h264 -c copy out.mp4"
        )
    return gettext("The file is not a video; use the camera's own file, such as an MP4 or MOV.")


def _is_moving(stream: av.VideoStream) -> bool:
    return not stream.disposition & av.stream.Disposition.attached_pic


def _packet_counts(source: Source, indexes: list[int]) -> Counter[int]:
    """By stream, at the start of the file."""
    counts = Counter[int]()
    with _fed(source) as feed, suppress(av.FFmpegError), _container(feed) as container:
        packets = container.demux([container.streams[index] for index in indexes])
        counts.update(each.stream.index for each in islice(packets, _SAMPLED_PACKETS) if each.size)
    return counts


def _picture(source: Source, container: InputContainer) -> av.VideoStream:
    """The stream that FFmpeg prefers, unless another has many times its frames."""
    stream = container.streams.best("video")
    moving = [each.index for each in container.streams.video if _is_moving(each)]
    if stream and len(moving) > 1:
        counts = _packet_counts(source, moving)
        busiest = max(moving, key=counts.__getitem__)
        if counts[busiest] > 8 * counts[stream.index]:
            stream = container.streams[busiest]
    if not isinstance(stream, av.VideoStream) or not _is_moving(stream):
        raise InputError(gettext("The file holds no picture; use the camera's video file."))
    if stream.codec_context is None:
        raise InputError(gettext("The video's codec cannot be read; export it again as H.264."))
    require_size_fits(stream.width, stream.height)
    stream.codec_context.options = dict(_DECODER_OPTIONS)
    return stream


def missing_stamps(source: Source, stream: av.VideoStream) -> Iterator[int]:
    """A copy that stopped early still lists the frames that it should have had."""
    with source.open("rb") as file:
        head, file_bytes = file.read(256), file.seek(0, io.SEEK_END)
    if _matroska_bytes(head) > file_bytes:
        # Its list was at the end, so all that is known is that some are missing.
        yield stream.start_time or 0
    yield from (
        entry.timestamp for entry in stream.index_entries if entry.pos + entry.size > file_bytes
    )


def _matroska_bytes(head: bytes) -> int:
    """The size that an MKV or WebM file declares. 0 for another, or for one that was streamed."""
    end = 0
    for element in (_MATROSKA_HEADER, _MATROSKA_SEGMENT):
        field = head[end + 4 : end + 12]
        if not head.startswith(element, end) or not field or not field[0]:
            return 0
        # The first set bit tells the number's width, and all ones after it mean "unknown".
        width = 9 - field[0].bit_length()
        unknown = (1 << 7 * width) - 1
        if (size := int.from_bytes(field[:width]) & unknown) == unknown:
            return 0
        end += 4 + width + size
    return end


def looks_whole(source: Source) -> bool:
    """From the file's index alone, which a camera writes last."""
    try:
        require_declared_size_fits(source)
        with opened(source) as (_, stream):
            return next(missing_stamps(source, stream), None) is None
    except InputError:
        return False

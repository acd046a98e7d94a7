"""Copying a stream's packets, unchanged, into short files that come out a piece at a time.

Each file is a fragmented MP4, so any number of its first pieces make a video that plays.
"""

import io
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import uuid4

import av

# The next keyframe after this begins another file. Most files then fit one part of a scan.
TAKE_SECONDS = 100
PIECE_SECONDS = 2
# Timestamps that jump by more than this have lost their place, and begin another file.
_JUMP_SECONDS = 5
# Longer than a network holds packets up for. Over more, timestamps cannot be trusted: they may
# stand still while a camera stalls, or run slow when it films fewer pictures at night.
_CLOCK_SECONDS = 30
# A file whose time is this far out ends at its next keyframe.
_MOST_ERROR_SECONDS = 2


class Piece(NamedTuple):
    # The name of the file that it is part of, which no other file has.
    take: str
    # When the file's first frame was filmed.
    starts_at: datetime
    offset: int
    content: bytes
    is_last: bool


class _Take:
    def __init__(self, first: av.Packet) -> None:
        assert first.dts is not None and first.pts is not None
        self.name, self._buffer, self._offset = f"live-{uuid4().hex[:16]}.mp4", io.BytesIO(), 0
        self.first_seconds = self.last_seconds = _seconds(first)
        self._first_stamp, self._last_stamp = first.dts, -1
        # As it was when the first piece came out.
        self._epoch_seconds: float | None = None
        flags = "frag_keyframe+empty_moov+default_base_moof+skip_trailer"
        options = {"movflags": flags, "frag_duration": str(PIECE_SECONDS * 10**6)}
        # The muxer hands over each fragment as it ends, and has no way to seek back.
        writer = _Writer(self._buffer.write)
        self._file = av.open(writer, "w", "mp4", container_options=options | {"flush_packets": "1"})
        # Two files of a frozen picture would otherwise be equal, and be stored once.
        self._file.metadata["comment"] = self.name
        self._stream = self._file.add_stream_from_template(first.stream, opaque=True)

    def add(self, packet: av.Packet) -> None:
        assert packet.dts is not None and packet.pts is not None
        self.last_seconds = _seconds(packet)
        # RTSP carries no decoding times, and FFmpeg's guesses may repeat, which MP4 forbids.
        self._last_stamp = max(packet.dts - self._first_stamp, self._last_stamp + 1)
        packet.pts = max(packet.pts - self._first_stamp, self._last_stamp)
        packet.dts, packet.stream = self._last_stamp, self._stream
        self._file.mux_one(packet)

    def is_over(self, seconds: float, epoch_seconds: float) -> bool:
        is_out = abs(epoch_seconds - (self._epoch_seconds or epoch_seconds)) > _MOST_ERROR_SECONDS
        return is_out or seconds - self.first_seconds >= TAKE_SECONDS

    def pieces(self, epoch_seconds: float, is_last: bool) -> Iterator[Piece]:
        """What is ready. A timestamp plus `epoch_seconds` is seconds since 1970."""
        if is_last:
            self._file.close()
        content = self._buffer.getvalue()
        # The header alone is no video.
        if is_last or b"mdat" in content:
            self._epoch_seconds = self._epoch_seconds or epoch_seconds
            starts_at = datetime.fromtimestamp(self._epoch_seconds + self.first_seconds, UTC)
            piece = Piece(self.name, starts_at, self._offset, content, is_last)
            self._offset += len(content)
            self._buffer.seek(0)
            self._buffer.truncate()
            yield piece


class _Writer(NamedTuple):
    write: Callable[[bytes], int]


def _seconds(packet: av.Packet) -> float:
    return float((packet.pts or 0) * packet.time_base)


def _least_epoch(heard: deque[tuple[float, float]], seconds: float, epoch_seconds: float) -> float:
    """No packet comes before it was filmed, so the least delayed of the last sets the clock."""
    while heard and heard[-1][1] >= epoch_seconds:
        heard.pop()
    heard.append((seconds, epoch_seconds))
    while abs(seconds - heard[0][0]) > _CLOCK_SECONDS:
        heard.popleft()
    return heard[0][1]


def pieces(packets: Iterable[av.Packet], now: Callable[[], float] = time.time) -> Iterator[Piece]:
    """From one connection's packets. If those end in an error, it follows the last piece."""
    take, epoch_seconds = None, 0.0
    # Timestamps with the epochs that they suggest: those that may yet be the least, in order.
    heard: deque[tuple[float, float]] = deque()
    try:
        for packet in packets:
            packet.dts = packet.pts if packet.dts is None else packet.dts
            if packet.pts is None or not packet.size:
                continue
            seconds = _seconds(packet)
            if take and abs(seconds - take.last_seconds) > _JUMP_SECONDS:
                ended, take = take, None
                yield from ended.pieces(epoch_seconds, is_last=True)
                heard.clear()
            epoch_seconds = _least_epoch(heard, seconds, now() - seconds)
            if take and packet.is_keyframe and take.is_over(seconds, epoch_seconds):
                ended, take = take, None
                yield from ended.pieces(epoch_seconds, is_last=True)
            if take is None and packet.is_keyframe:
                take = _Take(packet)
            if take:
                take.add(packet)
                yield from take.pieces(epoch_seconds, is_last=False)
    except (Exception, KeyboardInterrupt):
        yield from take.pieces(epoch_seconds, is_last=True) if take else ()
        raise
    yield from take.pieces(epoch_seconds, is_last=True) if take else ()

"""Making one timeline of a file whose timestamps start again, as in joined files or a reconnect.

The file does not say how long the break was, so each piece begins where the one before ends.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import av
from more_itertools import peekable

# A smaller step back is jitter, or frames that are stored out of order.
_LEAST_JUMP_SECONDS = 1
_KEYFRAME_SPACING_SECONDS = 10
# MPEG's clock has 33 bits. FFmpeg takes a jump to well before the file's first timestamp for an
# overflow of that clock, and reports a leap forward of nearly its whole range.
_MPEG_FORMATS = ("mpegts", "mpeg")
_MPEG_RANGE = 2**33


class RestartFinder:
    def __init__(self, stream: av.VideoStream) -> None:
        assert stream.time_base
        self._tick_seconds = float(stream.time_base)
        self._longest_leap = _MPEG_RANGE / 2 if _is_mpeg(stream) else math.inf
        # Rows of a byte position, and the ticks that are added to timestamps from there on.
        self.restarts: list[list[int]] = []
        # Rows of a byte position, and the shifted timestamp of the keyframe there.
        self.keyframes: list[list[int]] = []

    def continued(self, packets: Iterable[av.Packet]) -> Iterator[av.Packet]:
        """The packets with shifted timestamps. One wrong timestamp alone is no restart."""
        slack = _LEAST_JUMP_SECONDS / self._tick_seconds
        spacing = _KEYFRAME_SPACING_SECONDS / self._tick_seconds
        shift, next_keyframe = 0, -math.inf
        # The last two decoding timestamps, unshifted.
        before = last = None
        for packet in (ahead := peekable(packets)):
            dts, position = packet.dts, packet.pos
            if dts is not None:
                if before is not None and last is not None and position:
                    usual = (min(before, last) - slack, max(before, last) + self._longest_leap)
                    if not usual[0] <= dts <= usual[1] and _goes_on(ahead.peek(None), *usual):
                        shift, last = shift + last + (packet.duration or 1) - dts, dts
                        self.restarts.append([position, shift])
                before, last = last, dts
                if dts + shift >= next_keyframe and position and packet.is_keyframe:
                    self.keyframes.append([position, dts + shift + _delay(packet)])
                    next_keyframe = dts + shift + spacing
            yield _shifted(packet, shift) if shift else packet


def _goes_on(following: av.Packet | None, least: float, most: float) -> bool:
    """Whether the next packet too lies outside the range that the old timestamps would have."""
    return (
        following is not None and following.dts is not None and not least <= following.dts <= most
    )


def _is_mpeg(stream: av.VideoStream) -> bool:
    return stream.container.format.name in _MPEG_FORMATS


def _delay(packet: av.Packet) -> int:
    """From decoding to showing. FFmpeg may have counted an overflow for only one of the two."""
    if packet.pts is None or packet.dts is None:
        return 0
    return int(math.remainder(packet.pts - packet.dts, _MPEG_RANGE))


def _shifted(packet: av.Packet, ticks: int) -> av.Packet:
    if packet.pts is not None:
        packet.pts = ticks + (packet.pts if packet.dts is None else packet.dts + _delay(packet))
    if packet.dts is not None:
        packet.dts += ticks
    return packet


def seek(stream: av.VideoStream, keyframes: Sequence[Sequence[int]], stamp: float) -> int:
    """Go to a keyframe at or before a shifted timestamp. Returns its byte position.

    FFmpeg's own search needs timestamps that only rise.
    """
    index = bisect_right(keyframes, stamp, key=itemgetter(1)) - 1
    position = keyframes[index][0] if index > 0 else 0
    # Other containers cannot be entered at any byte, so their packets are read up to it.
    if position and _is_mpeg(stream):
        assert isinstance(stream.container, av.container.InputContainer)
        stream.container.seek(position, unsupported_byte_offset=True)
    return position


def continued(
    packets: Iterable[av.Packet], restarts: Sequence[Sequence[int]], from_position: int
) -> Iterator[av.Packet]:
    """The packets from a byte position on, shifted as `RestartFinder` shifted them."""
    position = 0
    for packet in packets:
        position = packet.pos or position
        if position >= from_position:
            index = bisect_right(restarts, position, key=itemgetter(0))
            yield _shifted(packet, restarts[index - 1][1]) if index else packet

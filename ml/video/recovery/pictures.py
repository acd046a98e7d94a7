"""Finding the pictures in an MP4's data, where they lie unmarked between chunks of sound.

A picture is a run of units, each with its length in 4 bytes before it. Sound has no framing, so
the next picture is found by its look: a valid header that goes on from the picture before. Real
sound passes that test every few hundred pictures, so the camera's habits settle such doubts.
"""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.video.recovery.slices import Slice, Syntax, Unreadable

_BLOCK_BYTES, _MOST_UNIT_BYTES, _HEAD_BYTES = 1 << 14, 1 << 24, 2048
_MOST_LEADING_UNITS, _MOST_PADDING_BYTES = 32, 4096
# Most encoders of H.264 count each picture as two.
_NEIGHBOURS_STEP = 2
# An encoder escapes these, while lengths and quiet sound are full of them.
_NEVER_IN_A_UNIT = re.compile(b"\0\0[\0\1\2]")


class _Unit(NamedTuple):
    start: int
    end: int
    head: bytes


class Picture(NamedTuple):
    start: int
    size_bytes: int
    header: Slice
    first_unit_kind: int

    @property
    def end(self) -> int:
        return self.start + self.size_bytes

    @property
    def is_keyframe(self) -> bool:
        return self.header.is_keyframe


Habits = set[tuple[int, ...]]


def habits(file: IO[bytes], syntax: Syntax, starts: Iterable[int]) -> Habits:
    """The looks of the pictures in a whole file, whose index gives their starts."""
    finder, before = _Finder(file, syntax, set()), None
    for start in starts:
        if picture := finder.at(start, before):
            before = finder.taken(before, picture)
    return finder.habits


def find_pictures(file: IO[bytes], syntax: Syntax, known: Habits) -> Iterator[Picture]:
    """In decoding order, from the first keyframe. One that is cut short is left out."""
    finder, picture = _Finder(file, syntax, set(known)), None
    while picture := finder.after(picture):
        yield picture


def display_ranks(pictures: Sequence[Picture]) -> NDArray[np.int64]:
    """With B-frames, pictures are stored before some that are shown earlier."""
    restart_count, anchor, keys = 0, 0, list[tuple[int, int]]()
    for header in (each.header for each in pictures):
        if header.restarts_order or not keys:
            restart_count, anchor = restart_count + 1, header.order
        period = header.order_period
        order = anchor + int(math.remainder(header.order - anchor, period)) if period else 0
        anchor = order if header.is_order_anchor else anchor
        keys.append((order, restart_count))
    return np.argsort(np.lexsort(np.array(keys).T))


def _step(before: Picture | None, then: Picture) -> int:
    """In display order."""
    period = then.header.order_period
    if before and period and not then.header.restarts_order:
        return int(math.remainder(then.header.order - before.header.order, period))
    return 0


def _looks(before: Picture | None, then: Picture) -> Habits:
    kind = (then.first_unit_kind, *then.header.kind)
    return {kind, (*kind, _step(before, then))}


class _Finder:
    def __init__(self, file: IO[bytes], syntax: Syntax, known: Habits) -> None:
        self._file, self._syntax, self.habits = file, syntax, known
        self._size_bytes = file.seek(0, io.SEEK_END)

    def after(self, before: Picture | None) -> Picture | None:
        found = self._next(before)
        while found and (rival := self._likelier(before, found)):
            found = rival
        return found and self.taken(before, found)

    def taken(self, before: Picture | None, picture: Picture) -> Picture:
        """Only now do its look and its parameter sets count, since it might have been sound."""
        self.habits |= _looks(before, picture)
        for unit in self._units(picture.start):
            if self._syntax.read(unit.head):
                break
        return picture

    def _next(self, before: Picture | None) -> Picture | None:
        start = before.end if before else 0
        return self.at(start, before) or next(self._search(start, self._size_bytes, before), None)

    def _likelier(self, before: Picture | None, found: Picture) -> Picture | None:
        """The real picture, if the one found is only sound that comes before it or runs over it."""
        following = self._next(found)
        if following and following.start == found.end:
            return None
        stop = following.start + 1 if following else self._size_bytes
        for rival in self._search(found.start + 1, stop, before):
            gain = self._oddity(before, found) - self._oddity(before, rival)
            if rival == following:
                # Both may be real, so the first is left out only if it fits neither neighbour.
                is_stray = gain and (gain > 1 or abs(_step(found, rival)) > _NEIGHBOURS_STEP)
                is_usual = not self._oddity(before, rival)
                is_likelier = bool(is_stray and is_usual and gain + self._oddity(found, rival) > 1)
            elif gain:
                is_likelier = gain > 0
            elif rival.start < found.end:
                is_likelier = any(self._search(rival.end, max(found.end, rival.end + 1), rival))
            else:
                is_likelier = rival.size_bytes > found.size_bytes
            if is_likelier:
                return rival
        return None

    def _oddity(self, before: Picture | None, then: Picture) -> int:
        return len(_looks(before, then) - self.habits)

    def _search(self, start: int, stop: int, before: Picture | None) -> Iterator[Picture]:
        for position in range(start, stop, _BLOCK_BYTES):
            block = self._read(position, min(_BLOCK_BYTES, stop - position) + 5)
            for match in self._syntax.opening.finditer(block):
                is_here = match.start() < min(_BLOCK_BYTES, stop - position)
                if is_here and (found := self.at(position + match.start(), before)):
                    yield found

    def at(self, start: int, before: Picture | None) -> Picture | None:
        syntax, units, kinds = self._syntax, self._units(start), []
        with suppress(Unreadable):
            for unit in islice(units, _MOST_LEADING_UNITS):
                # What only looks like a parameter set must not replace a real one.
                syntax = syntax if syntax.is_slice(unit.head) else deepcopy(syntax)
                header = syntax.read(unit.head)
                if (header and not self._may_come(before, header)) or not self._is_escaped(unit):
                    break
                kinds.append(unit.head[0])
                if header:
                    return Picture(start, self._end(syntax, unit, units) - start, header, kinds[0])
        return None

    def _end(self, syntax: Syntax, first_slice: _Unit, rest: Iterator[_Unit]) -> int:
        end = first_slice.end
        with suppress(Unreadable):
            for unit in rest:
                further = syntax.read(unit.head) if syntax.is_slice(unit.head) else None
                belongs = not further.is_first if further else syntax.trails(unit.head)
                if not (belongs and self._is_escaped(unit)):
                    break
                end = unit.end
        return end

    def _may_come(self, before: Picture | None, then: Slice) -> bool:
        is_next = before is not None and self._syntax.may_follow(before.header, then)
        return then.is_first and (then.is_keyframe or is_next)

    def _units(self, position: int) -> Iterator[_Unit]:
        """For as long as their lengths are possible."""
        while True:
            head = self._read(position, 4 + _HEAD_BYTES)
            start, size_bytes = position + 4, int.from_bytes(head[:4])
            position = start + size_bytes
            if not 0 < size_bytes < _MOST_UNIT_BYTES or position > self._size_bytes:
                return
            yield _Unit(start, position, head[4 : 4 + size_bytes])

    def _is_escaped(self, unit: _Unit) -> bool:
        """In growing pieces, since a false unit fails early and may claim megabytes."""
        start, piece_bytes = unit.start, _BLOCK_BYTES
        while start < unit.end:
            piece = self._read(start, min(piece_bytes + 2, unit.end - start))
            if found := _NEVER_IN_A_UNIT.search(piece):
                # Some encoders pad a unit with zeros.
                padding_bytes = unit.end - (start := start + found.start())
                return padding_bytes <= _MOST_PADDING_BYTES and not any(
                    self._read(start, padding_bytes)
                )
            start, piece_bytes = start + piece_bytes, 4 * piece_bytes
        return True

    def _read(self, position: int, count: int) -> bytes:
        self._file.seek(position)
        return self._file.read(count)

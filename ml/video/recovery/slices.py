"""Just enough of H.264 and HEVC (ITU-T H.264 and H.265, 7.3) to know a picture and its order."""

import re
from typing import NamedTuple, Protocol

_HEADER_BYTES = 40


class Unreadable(Exception):
    """The bytes are no such unit, or one of a kind that recovery cannot handle."""


class Slice(NamedTuple):
    is_first: bool  # of its picture
    # The unit's first byte, and the slice's type.
    kind: tuple[int, int] = (0, 0)
    is_keyframe: bool = False
    restarts_order: bool = False
    # Its place in display order, modulo `order_period`, which is 0 if that is the decoding order.
    order: int = 0
    order_period: int = 0
    is_order_anchor: bool = False
    # A number that changes little from one picture to the next, modulo `serial_period`.
    serial: int = 0
    serial_period: int = 1


class Syntax(Protocol):
    # Matches at the length of a unit with which a picture may begin.
    opening: re.Pattern[bytes]

    def __init__(self, configuration: bytes) -> None:
        """From the content of `avcC` or `hvcC`."""

    def read(self, unit: bytes) -> Slice | None:
        """None for a unit that holds no picture. Parameter sets are remembered."""

    def is_slice(self, unit: bytes) -> bool: ...

    def trails(self, unit: bytes) -> bool:
        """Whether the unit belongs to the picture before it, and not to the next."""

    def may_follow(self, before: Slice, then: Slice) -> bool: ...


class _Bits:
    def __init__(self, content: bytes) -> None:
        content = content.replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(content), 8 * len(content)

    def take(self, count: int = 1) -> int:
        self._left -= count
        _require(self._left >= 0)
        return self._value >> self._left & (1 << count) - 1

    def number(self, most: int = 2**32) -> int:
        """An Exp-Golomb code."""
        zeros = self._left - (self._value & (1 << self._left) - 1).bit_length()
        _require((value := self.take(2 * zeros + 1) - 1) <= most)
        return value

    def skip_numbers(self, count: int) -> None:
        for _ in range(count):
            self.number()


def _require(condition: object) -> None:
    if not condition:
        raise Unreadable


def _opening(*header: bytes) -> re.Pattern[bytes]:
    """No camera writes a unit of 16 MB, so its length begins with a zero."""
    return re.compile(b"\0(?=...%s)" % b"".join(b"[%s]" % re.escape(b) for b in header), re.DOTALL)


def _listed_units(bits: _Bits, count: int) -> list[bytes]:
    return [bits.take(8 * (size := bits.take(16))).to_bytes(size) for _ in range(count)]


class _RawBits(_Bits):
    """Of a configuration record, whose own fields are not escaped."""

    def __init__(self, content: bytes) -> None:
        self._value, self._left = int.from_bytes(content), 8 * len(content)


class H264:
    _SLICE, _IDR, _SEI, _SPS, _PPS, _DELIMITER = 1, 5, 6, 7, 8, 9
    # Android puts one before each slice, to tell its temporal layer.
    _PREFIX = 14
    _TRAILING = (10, 11, 12)
    _RECOVERY_POINT = b"\6\6"
    _WITH_CHROMA_FORMAT = (100, 110, 122, 244, 44, 83, 86, 118, 128)
    # A unit's first byte is its kind, plus 32 times how much other pictures depend on it.
    opening = _opening(
        bytes(
            [_SEI, _DELIMITER]
            + [kind + 32 * rank for kind in (_SLICE, _IDR, _SPS, _PREFIX) for rank in range(4)]
        )
    )

    def __init__(self, configuration: bytes) -> None:
        # By id: the bits of the count, the bits of the order, and whether it may code fields.
        self._sequences: dict[int, tuple[int, int, bool]] = {}
        self._sequence_ids: dict[int, int] = {}
        self._is_at_recovery_point = False
        record = _RawBits(configuration[4:])
        _require(record.take(8) & 3 == 3)
        for mask in (31, 255):
            for unit in _listed_units(record, record.take(8) & mask):
                self.read(unit)

    def is_slice(self, unit: bytes) -> bool:
        return unit[0] & 31 in (self._SLICE, self._IDR)

    def trails(self, unit: bytes) -> bool:
        return unit[0] in self._TRAILING

    def read(self, unit: bytes) -> Slice | None:
        _require(unit and unit[0] < 128)
        kind = unit[0] & 31
        if self.is_slice(unit):
            return self._slice(_Bits(unit[1:_HEADER_BYTES]), unit[0])
        if kind == self._SPS:
            self._sequence(_Bits(unit[1:]))
        elif kind == self._PPS:
            bits = _Bits(unit[1:])
            own_id = bits.number(255)
            self._sequence_ids[own_id] = bits.number(31)
        else:
            is_delimiter = kind == self._DELIMITER and len(unit) == 2
            _require(unit[0] == self._SEI or is_delimiter or kind == self._PREFIX)
            self._is_at_recovery_point |= unit.startswith(self._RECOVERY_POINT)
        return None

    def _sequence(self, bits: _Bits) -> None:
        profile, own_id = bits.take(24) >> 16, bits.number(31)
        if profile in self._WITH_CHROMA_FORMAT:
            is_full_chroma = bits.number(3) == 3
            _require(not (is_full_chroma and bits.take()))
            bits.skip_numbers(2)
            for number in range((12 if is_full_chroma else 8) * (bits.take(2) & 1)):
                if bits.take():
                    self._skip_scaling_list(bits, 16 if number < 6 else 64)
        count_bits, order_kind = bits.number(12) + 4, bits.number(2)
        _require(order_kind != 1)
        order_bits = bits.number(12) + 4 if order_kind == 0 else 0
        bits.number(16)
        bits.take()
        bits.skip_numbers(2)
        self._sequences[own_id] = count_bits, order_bits, not bits.take()

    @staticmethod
    def _skip_scaling_list(bits: _Bits, size: int) -> None:
        scale = 8
        for _ in range(size):
            code = bits.number(256)
            if not (scale := (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256):
                return

    def _slice(self, bits: _Bits, first_byte: int) -> Slice:
        is_idr, is_reference = first_byte & 31 == self._IDR, first_byte > 31
        is_first, slice_type = not bits.number(), bits.number(9)
        is_intra, kind = slice_type % 5 == 2, (first_byte, slice_type)
        sequence = self._sequences.get(self._sequence_ids.get(bits.number(255), -1))
        if not sequence:
            raise Unreadable
        count_bits, order_bits, may_code_fields = sequence
        count = bits.take(count_bits)
        # A field is half a picture, and would be shown for as long as a whole one.
        _require(not (may_code_fields and bits.take()))
        if is_idr:
            _require(is_intra and is_reference and not count)
            bits.number(65535)
        is_keyframe = is_idr or (is_intra and self._is_at_recovery_point)
        self._is_at_recovery_point = False
        order = bits.take(order_bits), order_bits and 1 << order_bits, is_reference
        return Slice(is_first, kind, is_keyframe, is_idr, *order, count, 1 << count_bits)

    def may_follow(self, before: Slice, then: Slice) -> bool:
        """The count goes up after each picture that others refer to."""
        return (then.serial - before.serial) % then.serial_period == before.is_order_anchor


class Hevc:
    _IDR, _LAST_SLICE_KIND = (19, 20), 21
    _SPS, _PPS = 33, 34
    _LEADING = (32, 35, 39)
    # Dolby Vision puts its data in kind 62.
    _TRAILING = (36, 37, 38, 40, 62, 63)
    _MOST_ORDER_STEP = 32
    opening = _opening(
        bytes(2 * kind for kind in (*range(10), *range(16, 22), _SPS, *_LEADING)),
        bytes(range(1, 8)),
    )

    def __init__(self, configuration: bytes) -> None:
        self._order_bits: dict[int, int] = {}
        # By id: its sequence's id, the extra bits in a slice header, and the output flag's.
        self._picture_sets: dict[int, tuple[int, int, int]] = {}
        record = _RawBits(configuration[21:])
        _require(record.take(8) & 3 == 3)
        for _ in range(record.take(8)):
            for unit in _listed_units(record, record.take(24) & 0xFFFF):
                self.read(unit)

    def is_slice(self, unit: bytes) -> bool:
        return unit[0] >> 1 <= self._LAST_SLICE_KIND

    def trails(self, unit: bytes) -> bool:
        return unit[0] >> 1 in self._TRAILING and len(unit) > 1 and 0 < unit[1] < 8

    def read(self, unit: bytes) -> Slice | None:
        _require(len(unit) > 2 and not unit[0] & 0x81 and 0 < unit[1] < 8)
        kind = unit[0] >> 1
        if self.is_slice(unit):
            _require(not 9 < kind < 16)
            return self._slice(_Bits(unit[2:_HEADER_BYTES]), kind, unit[1] == 1)
        if kind == self._SPS:
            self._sequence(_Bits(unit[2:]))
        elif kind == self._PPS:
            bits = _Bits(unit[2:])
            own_id, sequence_id, output_bits = bits.number(63), bits.number(15), bits.take(2) & 1
            self._picture_sets[own_id] = sequence_id, bits.take(3), output_bits
        else:
            _require(kind in self._LEADING)
        return None

    def _sequence(self, bits: _Bits) -> None:
        sublayer_count = bits.take(8) >> 1 & 7
        bits.take(96)  # the profile, tier and level
        present = [bits.take(2) for _ in range(8 if sublayer_count else 0)]
        bits.take(sum(88 * (flags >> 1) + 8 * (flags & 1) for flags in present))
        own_id = bits.number(15)
        _require(not (bits.number(3) == 3 and bits.take()))
        bits.skip_numbers(2)
        bits.skip_numbers(4 * bits.take() + 2)
        self._order_bits[own_id] = bits.number(12) + 4

    def _slice(self, bits: _Bits, kind: int, is_base_layer: bool) -> Slice:
        is_first, is_keyframe = bool(bits.take()), kind >= 16
        bits.take(is_keyframe)
        sequence_id, extra_bits, output_bits = self._picture_sets.get(bits.number(63), (-1, 0, 0))
        _require(order_bits := self._order_bits.get(sequence_id, 0))
        if not is_first:
            return Slice(is_first)
        bits.take(extra_bits)
        slice_type = bits.number(2)
        _require(not is_keyframe or (slice_type == 2 and is_base_layer))
        bits.take(output_bits)
        is_idr = kind in self._IDR
        order = 0 if is_idr else bits.take(order_bits), 1 << order_bits
        # Kinds 6 to 9 lead a keyframe, and nothing refers to the other even ones.
        is_anchor = is_base_layer and (is_keyframe or kind in (1, 3, 5))
        return Slice(is_first, (kind, slice_type), is_keyframe, is_idr, *order, is_anchor, *order)

    def may_follow(self, before: Slice, then: Slice) -> bool:
        step = (then.serial - before.serial) % then.serial_period
        return 0 < min(step, then.serial_period - step) <= self._MOST_ORDER_STEP

"""Reads the tracks, routes and waypoints of a GPX 1.0 or 1.1 file."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ml.errors import InputError
from ml.language import gettext
from ml.timing.wording import tidy

# A watch that logs every second for 72 hours writes 260,000 points in about 90 MB.
MAX_BYTES = 100_000_000
MAX_TAGS = 6_000_000
MAX_NESTING = 20
MAX_SEGMENTS = 1_000
MAX_WAYPOINTS = 5_000
NAME_LENGTH = 200
# Devices write such values as -32768 or 1e25 where they have no altitude.
_ALTITUDES_M = (-500, 9000)

# Rows of latitude, longitude and altitude in metres, which is NaN where the file has none.
Fixes = NDArray[np.float64]


class Waypoint(NamedTuple):
    name: str
    latitude: float
    longitude: float


class Track(NamedTuple):
    name: str
    segments: list[Fixes]


class Drawing(NamedTuple):
    tracks: list[Track]
    waypoints: list[Waypoint]


def read_gpx(content: bytes) -> Drawing:
    """Routes count only in a file without tracks, since planners write both for one course."""
    from lxml import etree

    if len(content) > MAX_BYTES or content.count(b"<") > MAX_TAGS:
        raise _too_large()
    # The stubs ask a target for methods that lxml itself leaves optional.
    target: Any = _Collector()
    parser = etree.XMLParser(target=target, resolve_entities=False, no_network=True)
    try:
        found: _Collector = etree.fromstring(content.lstrip(), parser)  # type: ignore[assignment]
    except etree.XMLSyntaxError as error:
        if b"<gpx" not in content[:10_000]:
            raise _not_gpx() from None
        sentence = gettext("The GPX file is cut short or broken on line {line}; export it again.")
        raise InputError(sentence.format(line=error.lineno)) from None
    if tracks := found.lines["trk"] or found.lines["rte"]:
        return Drawing(tracks, found.waypoints)
    if found.waypoints:
        raise InputError(
            gettext(
                "The GPX file has only waypoints, and no line between them; export the course as "
                "a track."
            )
        )
    raise InputError(gettext("The GPX file has no track; export the course as a track."))


def _too_large() -> InputError:
    sentence = gettext(
        "The GPX file is too large; export the course alone, in under {megabytes} MB."
    )
    return InputError(sentence.format(megabytes=MAX_BYTES // 1_000_000))


def _not_gpx() -> InputError:
    return InputError(gettext("That is not a GPX file; export the course as GPX."))


@dataclass
class _Collector:
    """An lxml parser target, which builds no tree and so needs little memory."""

    lines: dict[str, list[Track]] = field(default_factory=lambda: {"trk": [], "rte": []})
    waypoints: list[Waypoint] = field(default_factory=list)
    _open: list[str] = field(default_factory=list)
    _text: list[str] = field(default_factory=list)
    # The latest name of each kind of element.
    _names: dict[str, str] = field(default_factory=dict)
    _fix: list[float] = field(default_factory=list)
    _fixes: list[list[float]] = field(default_factory=list)
    _segments: list[Fixes] = field(default_factory=list)
    _segment_count: int = 0

    def doctype(self, *_: object) -> None:
        raise InputError(gettext("The file has a DOCTYPE, which no GPX file needs; remove it."))

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if not self._open and name != "gpx":
            raise _not_gpx()
        if len(self._open) >= MAX_NESTING:
            sentence = gettext("The GPX file is nested more than {limit} levels deep.")
            raise InputError(sentence.format(limit=MAX_NESTING))
        self._open.append(name)
        self._text.clear()
        if name in ("trkpt", "rtept", "wpt"):
            self._fix = [*_position(attributes), math.nan]

    def data(self, text: str) -> None:
        self._text.append(text)

    def end(self, _: str) -> None:
        name = self._open.pop()
        if name == "ele" and self._fix:
            altitude_m = _number("".join(self._text))
            self._fix[2] = (
                altitude_m if _ALTITUDES_M[0] < altitude_m < _ALTITUDES_M[1] else math.nan
            )
        elif name == "name":
            self._names[self._open[-1]] = tidy("".join(self._text)[:NAME_LENGTH])
        elif name in ("trkpt", "rtept", "wpt"):
            self._end_fix(name)
        elif name in ("trkseg", "trk", "rte"):
            self._end_line(name)

    def _end_fix(self, kind: str) -> None:
        fix, self._fix, name = self._fix, [], self._names.pop(kind, "")
        # Watches write 0, 0 until they have a position.
        if not any(fix[:2]):
            return
        if kind != "wpt":
            self._fixes.append(fix)
        if kind == "wpt" or (kind == "rtept" and name and len(self.waypoints) < MAX_WAYPOINTS):
            self.waypoints.append(Waypoint(name, fix[0], fix[1]))
        if len(self.waypoints) > MAX_WAYPOINTS:
            raise _too_large()

    def _end_line(self, kind: str) -> None:
        if len(self._fixes) > 1:
            self._segments.append(np.array(self._fixes))
            self._segment_count += 1
        if self._segment_count > MAX_SEGMENTS:
            raise _too_large()
        self._fixes = []
        if kind != "trkseg":
            name, segments, self._segments = self._names.pop(kind, ""), self._segments, []
            self.lines[kind] += [Track(name, segments)] if segments else []

    def close(self) -> "_Collector":
        return self


def _number(text: str) -> float:
    """Some exporters write a decimal comma."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _position(attributes: dict[str, str]) -> tuple[float, float]:
    given = attributes.get("lat", ""), attributes.get("lon", "")
    latitude, longitude = map(_number, given)
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        sentence = gettext("The GPX file has a point at “{position}”, which is not on Earth.")
        raise InputError(sentence.format(position=", ".join(text[:20] for text in given)))
    return latitude, longitude

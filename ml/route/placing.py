"""Where a race's points lie on its line, and which way round the line is run."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml.route.gpx import Waypoint
from ml.route.line import NEAR_KM, Floats, Line, apart_km
from ml.timing.model import Point
from ml.timing.wording import is_start, words

# Organisers' distances and their own GPX files differ by up to about a tenth.
LENGTH_TOLERANCE = 0.15
MOST_LAPS = 500
_ALTITUDE_NOISE_M = 30


class Course(NamedTuple):
    """The points in running order. `km` is what people or files gave, and NaN for the rest."""

    names: Sequence[str]
    km: Floats
    altitude_m: Floats  # as a course list gave it
    has_finish: bool

    @property
    def finish_km(self) -> float | None:
        return float(self.km[-1]) if self.has_finish and self.km[-1] > 0 else None


class Placing(NamedTuple):
    line: Line  # with all its laps
    route_km: Floats  # along that line; NaN for a point that cannot be placed
    km: Floats  # the course's distances, filled in where the line gives one
    waypoint_count: int  # of the points that a waypoint placed


def is_about(km: float, wanted_km: float) -> bool:
    return abs(km / wanted_km - 1) <= LENGTH_TOLERANCE


def place(line: Line, waypoints: Sequence[Waypoint], course: Course) -> Placing | None:
    """None if the line is not as long as the course."""
    passes_km = _passes_km(line, waypoints, course.names)
    laps = _laps(line, passes_km, course)
    length_km, furthest_km = line.length_km * laps, np.nanmax(course.km, initial=0)
    if course.finish_km and not is_about(length_km, course.finish_km):
        return None
    if furthest_km > length_km and not is_about(length_km, furthest_km):
        return None

    scale = length_km / (course.finish_km or max(length_km, furthest_km))
    lap_starts_km = line.length_km * np.arange(laps)[:, None]
    options_km = [
        _likely((lap_starts_km + passes).ravel(), km * scale, length_km)
        for passes, km in zip(passes_km, course.km, strict=True)
    ]
    has_start = len(course.names) > 1 and (course.km[0] == 0 or is_start(course.names[0]))
    between = slice(int(has_start), len(options_km) - course.has_finish)
    route_km = np.full(len(options_km), np.nan)
    route_km[between] = _rising(options_km[between])
    waypoint_count = int((~np.isnan(route_km)).sum())
    route_km[: between.start], route_km[between.stop :] = 0, length_km

    # Points with both distances tie the organiser's scale to the line's.
    tied = ~np.isnan(course.km + route_km)
    given_km, drawn_km = np.r_[0, course.km[tied]], np.r_[0, route_km[tied]]
    given_km = np.r_[given_km, given_km[-1] + (length_km - drawn_km[-1]) / scale]
    given_km, drawn_km = np.maximum.accumulate(given_km), np.r_[drawn_km, length_km]
    route_km = np.where(np.isnan(route_km), np.interp(course.km, given_km, drawn_km), route_km)
    km = np.where(np.isnan(course.km), np.interp(route_km, drawn_km, given_km).round(2), course.km)
    # A waypoint gives way to the distances that people gave to the points around it.
    is_astray = np.isnan(course.km) & (
        (km < np.fmax.accumulate(course.km)) | (km > np.fmin.accumulate(course.km[::-1])[::-1])
    )
    route_km[is_astray] = km[is_astray] = np.nan
    return Placing(line.lapped(laps), route_km, km, waypoint_count - int(is_astray.sum()))


def runs_backwards(line: Line, waypoints: Sequence[Waypoint], course: Course) -> bool | None:
    """By the waypoints, or else the listed altitudes. None if they fit either direction."""
    drawn, turned = (place(each, waypoints, course) for each in (line, line.reversed()))
    if not drawn or not turned:
        return None
    if drawn.waypoint_count != turned.waypoint_count:
        return turned.waypoint_count > drawn.waypoint_count
    for waypoint in waypoints if not line.is_loop else ():
        from_ends_km = apart_km(line.positions[[0, -1]], waypoint[1:])
        if is_start(waypoint.name) and from_ends_km.min() < NEAR_KM:
            return bool(from_ends_km.argmin())
    drawn_m, turned_m = (_altitude_error_m(each, course) for each in (drawn, turned))
    is_clear = max(drawn_m, turned_m) > 2 * min(drawn_m, turned_m) + _ALTITUDE_NOISE_M
    return turned_m < drawn_m if is_clear else None


def _altitude_error_m(placing: Placing, course: Course) -> float:
    errors_m = abs(placing.line.at(placing.route_km, placing.line.altitude_m) - course.altitude_m)
    return float(np.nanmedian(errors_m)) if np.isfinite(errors_m).any() else 0.0


def _passes_km(line: Line, waypoints: Sequence[Waypoint], names: Sequence[str]) -> list[Floats]:
    """For each point, wherever the line goes by the waypoint of its name."""
    named = [(set(words(waypoint.name)), waypoint) for waypoint in waypoints]
    places = [Point(name).place for name in names]
    by_place = {}
    for place_name in set(places):
        wanted = set(words(place_name))
        # "CP3 Pine Ridge" is Pine Ridge, unless "Pine Ridge Road" might be too.
        alike = [waypoint for has, waypoint in named if wanted and wanted <= has]
        same = [waypoint for waypoint in alike if set(words(waypoint.name)) == wanted]
        chosen = same or (alike if len({waypoint.name for waypoint in alike}) == 1 else [])
        by_place[place_name] = _near(line, chosen[:10])
    return [by_place[place_name] for place_name in places]


def _near(line: Line, waypoints: Sequence[Waypoint]) -> Floats:
    if not waypoints:
        return np.empty(0)
    off_km = np.min([apart_km(line.positions, waypoint[1:]) for waypoint in waypoints], axis=0)
    near = np.flatnonzero(off_km < NEAR_KM + line.km[1] / 2)
    passes = np.split(near, np.flatnonzero(np.diff(near) > 1) + 1) if len(near) else []
    # The start of a loop is also its end, where a point of that name is reached.
    passes = passes[1:] if line.is_loop and len(passes) > 1 and passes[0][0] == 0 else passes
    return np.array([line.km[each[off_km[each].argmin()]] for each in passes])


def _laps(line: Line, passes_km: list[Floats], course: Course) -> int:
    """By the race's length, or else by how often the race visits a place that the line passes."""
    if not line.is_loop:
        return 1
    if course.finish_km:
        return int(np.clip(round(course.finish_km / line.length_km), 1, MOST_LAPS))
    places = [Point(name).place for name in course.names]
    visits = Counter(places)
    needed = [visits[name] / len(km) for name, km in zip(places, passes_km, strict=True) if len(km)]
    needed.append(np.nanmax(course.km, initial=0) / line.length_km - LENGTH_TOLERANCE)
    return int(np.clip(np.ceil(max(needed)), 1, MOST_LAPS))


def _likely(passes_km: Floats, expected_km: float, length_km: float) -> Floats:
    """Of a point with a distance, only the nearest pass, and only if that is about there."""
    if np.isnan(expected_km) or not len(passes_km):
        return passes_km
    off_km = abs(passes_km - expected_km)
    return passes_km[[off_km.argmin()]] if off_km.min() < length_km * 0.1 else np.empty(0)


def _rising(options_km: list[Floats]) -> Floats:
    """One option for as many points as can be in order: the longest increasing subsequence."""
    tails_km: list[float] = []
    chains: list[tuple | None] = [None]
    for number, options in enumerate(options_km):
        for km in sorted(options.tolist(), reverse=True):
            length = bisect_left(tails_km, km)
            if tails_km[length : length + 1] != [km]:
                tails_km[length : length + 1] = [km]
                chains[length + 1 : length + 2] = [(number, km, chains[length])]
    chosen_km, link = np.full(len(options_km), np.nan), chains[-1]
    while link:
        number, chosen_km[number], link = link
    return chosen_km

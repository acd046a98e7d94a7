"""Finds columns of times that are no points, since they follow from other columns by arithmetic.

Legs, rests, gaps, paces and copies are so found under any header, in any language.
"""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from statistics import median
from typing import NamedTuple

from ml.timing import wording
from ml.timing.column_values import most, spread
from ml.timing.table import ReadTime, Station, Table
from ml.timing.time_cells import DAY, Form

_RUNNERS = 25
_PROBED_RUNNERS = 3
# A leg's column lies within this many columns of its end, and its two ends within the second.
_REACH, _ENDS_APART = 40, 5
_ROUNDING_SECONDS = 2
_SLOWEST_PACE_SECONDS = 45 * 60
# With fewer, two points may lie the same time apart for everyone by chance.
_RUNNERS_FOR_A_CONSTANT = 5

Times = dict[int, float]  # by runner


class Series(NamedTuple):
    station: Station
    times: Times
    are_numbers: bool


def derived_stations(table: Table, parse: ReadTime) -> list[Station]:
    """For a wide table. 13:07 is tried both as hours and as minutes, since that is still open."""
    runners = spread(table.sample, _RUNNERS)
    cells = [(table.own_starts, table.own_starts.ins)]
    cells += [(station, each) for station in table.stations for each in (station.ins, station.outs)]
    parsed = [
        (station, {r: t for r in runners if r in own and (t := parse(own[r].text)) and t.seconds})
        for station, own in cells
    ]
    has_short_times = any(t.form is Form.SHORT for _, times in parsed for t in times.values())
    numbers = [t.seconds for _, times in parsed for t in times.values() if t.form is Form.NUMBER]
    # Numbers count as days or minutes, so that rounding never passes for a match.
    number_scale = DAY if numbers and median(numbers) < 5 else 60
    totals = {
        r: t.seconds for r, t in table.times(table.total, parse).items() if t.form is Form.DURATION
    }
    derived: set[Station] = set()
    for short_scale in (1, 1 / 60) if has_short_times else (1,):
        scales = {Form.SHORT: short_scale, Form.NUMBER: number_scale}
        columns = [
            Series(
                station,
                {r: time.seconds * scales.get(time.form, 1) for r, time in times.items()},
                most(time.form is Form.NUMBER for time in times.values()),
            )
            for station, times in parsed
            if times
        ]
        found = _derived(columns, totals, table)
        if family := _family(found, table.stations):
            found = family | _derived(
                [each for each in columns if each.station not in family], totals, table
            )
        derived = max(derived, found, key=len)
    return [station for station in table.stations if station in derived]


def _family(derived: set[Station], stations: list[Station]) -> set[Station]:
    """A word that heads mostly derived columns also marks those with too few times to show it."""
    family = set()
    for word in {word for each in derived for word in wording.words(each.header) if word.isalpha()}:
        headed = {each for each in stations if word in wording.words(each.header)}
        if len(headed & derived) >= max(2, len(headed) / 3) and len(headed) < 0.6 * len(stations):
            others = {each for each in derived if each not in headed}
            # A word such as "time" heads the points, and a point's name heads few columns.
            if len(headed) > 3 and (
                len(headed & derived) > len(others) or most(each in derived for each in headed)
            ):
                family |= headed
    return family


def _derived(columns: list[Series], totals: Times, table: Table) -> set[Station]:
    points = [each for each in columns if each.station is not table.own_starts]
    # Made-up times are often exact multiples, so most tests wait until the order is broken.
    is_broken = any(
        most(0 < a - b <= 0.7 * DAY or a - b > DAY for a, b in _together(one.times, other.times))
        for one, other in pairwise(points)
    )
    has_written_times = not all(each.are_numbers for each in points)
    kept: list[Series] = []
    derived = set()
    for index, column in enumerate(columns):
        station = column.station
        later = columns[index + 1 : index + _ENDS_APART]
        is_free = not (
            station.outs or station is table.own_starts or wording.is_start(station.name)
        )
        earlier = [each for each in kept[-_REACH:] if each.station is not table.own_starts]
        if is_free and (
            _is_leg(column.times, [each.times for each in kept[-_REACH:]], later)
            or any(_follows_from(column, each, is_broken) for each in earlier)
            or (not earlier and len(points) > 2 and _repeats_the_last(column, points))
            or (is_broken and _is_gap(column, totals))
            or (is_broken and column.are_numbers and has_written_times)
            or (is_broken and _is_pace(column.times, earlier[-2:]))
        ):
            derived.add(station)
        else:
            kept.append(column)
    return derived


def _together(*columns: Times) -> list[tuple[float, ...]]:
    first, *others = columns
    shared = (runner for runner in first if all(runner in each for each in others))
    return [tuple(each[runner] for each in columns) for runner in shared]


def _is_near(one: float, other: float) -> bool:
    """On the clock, so that a leg may pass midnight."""
    return (one - other + _ROUNDING_SECONDS) % DAY <= 2 * _ROUNDING_SECONDS


def _stretches(earlier: list[Times], later: list[Series]) -> Iterator[tuple[Times, Times]]:
    ends = [*earlier, *(each.times for each in later)]
    for index, origin in enumerate(earlier):
        for end in ends[index + 1 : index + _ENDS_APART]:
            yield origin, end


def _is_leg(times: Times, earlier: list[Times], later: list[Series]) -> bool:
    probed = list(islice(times.items(), _PROBED_RUNNERS))
    for origin, end in _stretches(earlier, later):
        if any(r in origin and r in end and _is_near(end[r] - origin[r], t) for r, t in probed):
            rows = _together(times, origin, end)
            shares = [leg / began for leg, began, ended in rows if _is_near(ended - began, leg)]
            # In step with the others, it is an even pace and no proof.
            if len(shares) > max(2, 0.7 * len(rows)) and max(shares) > 1.01 * min(shares):
                return True
    return False


def _repeats_the_last(column: Series, points: list[Series]) -> bool:
    """A total under an unknown header often comes ahead of the splits."""
    last = max(points[2:], key=lambda each: median(each.times.values()))
    return _is_copy(_together(column.times, last.times))


def _is_copy(rows: list[tuple[float, ...]]) -> bool:
    same = {one for one, other in rows if abs(one - other) < 1}
    return len(same) > 1 and sum(abs(one - other) < 1 for one, other in rows) >= 0.9 * len(rows)


def _follows_from(column: Series, source: Series, is_broken: bool) -> bool:
    """A copy, the gap to the leader, or the same times counted from another moment."""
    runner, seconds = next(iter(column.times.items()))
    names = sorted((column.station.header, source.station.header), key=len)
    # "Hut ToD" may be another reading of "Hut", whereas "Hut (lap 2)" is another visit.
    is_broken |= bool(re.fullmatch(re.escape(names[0]) + r" \D+", names[1]))
    if not is_broken and abs(source.times.get(runner, seconds) - seconds) >= 1:
        return False
    rows = _together(column.times, source.times)
    if _is_copy(rows):
        return not wording.is_finish(column.station.name)
    if not is_broken or len({each for _, each in rows}) < 3:
        return False
    shift = median((other - own) % DAY for own, other in rows)
    is_gap = 0.7 <= shift / min(other for _, other in rows) <= 1.01
    return (is_gap or len(rows) >= _RUNNERS_FOR_A_CONSTANT) and (
        sum(_is_near(other - own, shift) for own, other in rows) >= 0.8 * len(rows)
    )


def _is_gap(column: Series, totals: Times) -> bool:
    """Short of everyone's total by the same time, which is about that of the fastest."""
    rows = _together(column.times, totals)
    if wording.is_finish(column.station.name) or len({total for _, total in rows}) < 3:
        return False
    lead = median(total - gap for gap, total in rows)
    return 0.5 <= lead / min(total for _, total in rows) <= 1.01 and (
        sum(_is_near(total - gap, lead) for gap, total in rows) >= 0.8 * len(rows)
    )


def _is_pace(times: Times, before: list[Series]) -> bool:
    """Minutes, in proportion to the time at the point before, or to the leg that ends there."""
    if not before or median(times.values()) > _SLOWEST_PACE_SECONDS:
        return False
    legs = [
        (pace, end - began)
        for pace, began, end in _together(times, before[0].times, before[-1].times)
    ]
    for rows in (_together(times, before[-1].times), legs):
        if len(rows := [row for row in rows if row[1] > 0]) > 2:
            share = median(pace / whole for pace, whole in rows)
            if share < 0.6 and most(abs(pace - share * whole) <= 1.5 for pace, whole in rows[1:]):
                return len({pace for pace, _ in rows}) > 2
    return False

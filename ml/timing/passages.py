"""Layouts whose cells name the points: a row per passage, or a name beside each time."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from statistics import median
from typing import TypeVar

from ml.language import gettext
from ml.timing import limits, wording
from ml.timing.column_values import many, nearly_all
from ml.timing.course import set_distances
from ml.timing.entrants import cells_of, column_of
from ml.timing.model import Column, Given, Meaning
from ml.timing.point_columns import SIDES
from ml.timing.point_remarks import read_remarks
from ml.timing.sections import Section
from ml.timing.table import ReadTime, Recorder, Station, Table
from ml.timing.time_cells import DAY, Form

# Two readings closer than this are one passage read twice, and not a lap.
_SHORTEST_LAP_SECONDS = 60
_SHORTEST_USUAL_LAP_SECONDS = 10 * 60
# SPORTident writes a control as its code and its name: 32((Hut)).
_CODED_NAME = re.compile(r"\d+\(\((.+)\)\)|\d+\((.+)\)")

_Key = TypeVar("_Key", bound=Hashable)
Visit = tuple[str, int]  # a place, and a number that tells visits to it apart


def merged_order(sequences: Iterable[Sequence[_Key]]) -> list[_Key]:
    """One order that fits every sequence, though each may miss some of the items."""
    order: list[_Key] = []
    known: set[_Key] = set()
    for sequence in sorted(dict.fromkeys(map(tuple, sequences)), key=len, reverse=True):
        for index, item in enumerate(sequence):
            if item in known:
                continue
            if index:
                position = order.index(sequence[index - 1]) + 1
            else:
                later = (order.index(other) for other in sequence if other in known)
                position = next(later, len(order))
            order.insert(position, item)
            known.add(item)
            limits.require_at_most(limits.MAX_POINTS, len(order), gettext("points"))
    return order


def read_labelled(
    table: Table,
    section: Section,
    columns: list[Column],
    owners: list[int | None],
    recorder: Recorder,
) -> None:
    labels = [column for column in columns if column.meaning is Meaning.POINT]
    times = [column for column in columns if column.meaning in SIDES]
    pairs = list(zip(labels, times, strict=False))
    if pairs and times[0].number < labels[0].number:
        pairs.reverse()  # the columns run from right to left
    place_in = _one_spelling()
    stations: dict[Visit, Station] = {}
    routes = []
    for owner, number, row in zip(owners, section.row_numbers, section.rows, strict=True):
        if owner is None:
            continue
        visits: Counter[str] = Counter()
        route = []
        for label, time in pairs:
            if place := place_in(row[label.number - 1]):
                visits[place] += 1
                route.append(visit := (place, visits[place]))
                if visit not in stations:
                    stations[visit] = Station(place, km=wording.km_in(place))
                cell = Given(row[time.number - 1], number, time.number)
                recorder.record(stations[visit], False, owner, cell)
            elif row[time.number - 1][:1].isdigit():
                recorder.findings.report(
                    number, time.number, gettext("The time has no point beside it.")
                )
        routes.append(route)
    table.stations = [stations[visit] for visit in merged_order(routes)]
    table.is_ordered = True


def read_long(
    table: Table,
    section: Section,
    columns: list[Column],
    owners: list[int | None],
    parse: ReadTime,
    recorder: Recorder,
) -> None:
    """In this function and its helpers, a passage is a row's position in the section."""
    times = [column for column in columns if column.meaning in (*SIDES, Meaning.TOTAL)]
    times = [column for column in times if column.meaning in SIDES] or times[:1]
    texts = [_with_dates(section, columns, column) for column in times]
    places = list(map(_one_spelling(), cells_of(section, columns, Meaning.POINT)))
    side_in = cache(wording.side_of)
    are_out = [
        side_in(cell) is Meaning.TIME_OUT for cell in cells_of(section, columns, Meaning.SIDE)
    ]
    point_column = column_of(columns, Meaning.POINT)
    passages: dict[int, list[int]] = defaultdict(list)
    for passage, owner in enumerate(owners):
        if point_column and not places[passage]:
            sentence = gettext("The row names no point, so it is left out.")
            recorder.findings.report(section.row_numbers[passage], point_column.number, sentence)
        elif owner is not None:
            passages[owner].append(passage)

    first_texts = [one or other for one, other in zip(texts[0], texts[-1], strict=True)]
    read_remarks(passages, places, are_out, first_texts, parse, table.runners)
    if column_of(columns, Meaning.LAP):
        laps = _stated_laps(section, columns, passages, places, first_texts, recorder)
    else:
        laps = _count_laps(passages, places, are_out, first_texts, parse, recorder.answers.repeats)
    visits = list(zip(places, laps, strict=True))
    order = merged_order(
        list(dict.fromkeys(map(visits.__getitem__, route))) for route in passages.values()
    )
    stations = {
        (place, lap): Station(place, times[0].header, wording.km_in(place)) for place, lap in order
    }
    for column, cells in zip(times, texts, strict=True):
        is_out = column.meaning is Meaning.TIME_OUT
        for owner, route in passages.items():
            for passage in route:
                cell = Given(cells[passage], section.row_numbers[passage], column.number)
                recorder.record(stations[visits[passage]], is_out or are_out[passage], owner, cell)
    table.stations = list(stations.values())
    table.is_ordered = len(set(places)) < len(stations)
    if distance := column_of(columns, Meaning.DISTANCE):
        _order_by_distance(table, section, distance, [stations.get(v) for v in visits], recorder)


def _stated_laps(
    section: Section,
    columns: list[Column],
    passages: dict[int, list[int]],
    places: list[str],
    texts: list[str],
    recorder: Recorder,
) -> list[int]:
    """A row without its lap is left out where other rows of its place have one."""
    cells = cells_of(section, columns, Meaning.LAP)
    laps = [int(lap) if lap.isdecimal() and len(lap) < 6 else -1 for lap in cells]
    looped = {place for place, lap in zip(places, laps, strict=True) if lap >= 0}
    for route in passages.values():
        lapless = {each for each in route if laps[each] < 0 and places[each] in looped}
        route[:] = [each for each in route if each not in lapless]
        known = {(places[each], texts[each]) for each in route} if lapless else set()
        for passage in lapless:
            sentence = (
                gettext("The row has no lap and repeats another, so it is left out.")
                if (places[passage], texts[passage]) in known
                else gettext("The row has no lap, so it is left out.")
            )
            recorder.findings.report(section.row_numbers[passage], None, sentence)
        # A place outside the loop comes before it, unless it is the finish.
        route.sort(
            key=lambda each: (laps[each] < 0 and wording.is_finish(places[each]), laps[each])
        )
    return laps


def _order_by_distance(
    table: Table,
    section: Section,
    column: Column,
    row_stations: list[Station | None],
    recorder: Recorder,
) -> None:
    cells: dict[Station, Given] = {}
    texts = section.columns[column.number - 1]
    for station, text, row in zip(row_stations, texts, section.row_numbers, strict=True):
        if station and text and station not in cells:
            cells[station] = Given(text, row, column.number)
    set_distances(cells, column.header, recorder.answers, recorder.findings)
    if len({station.km for station in table.stations} - {None}) == len(table.stations):
        table.stations.sort(key=lambda station: station.km or 0.0)
        table.is_ordered = True


def _with_dates(section: Section, columns: list[Column], column: Column) -> Sequence[str]:
    cells = section.columns[column.number - 1]
    date = column_of(columns, Meaning.DATE)
    if not date or not all(len(sample) > 5 and not sample.isdigit() for sample in date.sample):
        return cells
    days = section.columns[date.number - 1]
    return [
        f"{day} {cell}".strip() if cell[:1].isdigit() else cell
        for day, cell in zip(days, cells, strict=True)
    ]


def _one_spelling() -> Callable[[str], str]:
    """Gives each place the spelling that it first had: "HUT." is "Hut"."""
    spellings: dict[tuple[str, ...], str] = {}

    @cache
    def spell(label: str) -> str:
        match = _CODED_NAME.fullmatch(label)
        name = wording.tidy(match[1] or match[2] if match else label)
        limits.require_at_most(limits.MAX_POINTS, len(spellings), gettext("points"))
        return spellings.setdefault(wording.words(name), name) if wording.words(name) else ""

    return spell


def _count_laps(
    passages: dict[int, list[int]],
    places: list[str],
    are_out: list[bool],
    texts: list[str],
    parse: ReadTime,
    repeats: str,
) -> list[int]:
    """A lap number for each passage at a place that the course comes back to, and else 0."""
    laps = [0] * len(places)
    spots = list(zip(places, are_out, strict=True))
    if all(len({spots[each] for each in route}) == len(route) for route in passages.values()):
        return laps
    times = [parse(text) for text in texts]
    seconds = [time.seconds if time else None for time in times]
    routes = [_in_time_order(route, seconds) for route in passages.values()]
    has_days = many(time and (time.form is Form.DATED or time.seconds >= DAY) for time in times)
    # Without days, a sort would put 00:30 before 23:30, so the file's order is preferred.
    if not has_days and nearly_all(_runs_forwards(route, seconds) for route in passages.values()):
        routes = list(passages.values())
    looped = _looped_places(routes, spots, seconds, repeats == "laps")
    if not looped:
        return laps
    loop = merged_order(
        list(dict.fromkeys(places[each] for each in route if places[each] in looped))
        for route in routes
    )
    positions = {place: position for position, place in enumerate(loop)}
    for owner, route in zip(list(passages), routes, strict=True):
        passages[owner] = route
        lap, last_position, last_seconds = 0, (len(loop), False), None
        for passage in route:
            if places[passage] not in looped:
                continue
            # Counting returns to an earlier place, and not visits, survives a missed reading.
            position, now = (positions[places[passage]], are_out[passage]), seconds[passage]
            is_echo = position == last_position and _is_same_passage(last_seconds, now)
            lap += position <= last_position and not is_echo
            laps[passage], last_position, last_seconds = lap, position, now
    return laps


def _is_same_passage(one: float | None, other: float | None) -> bool:
    return one is not None and other is not None and abs(other - one) < _SHORTEST_LAP_SECONDS


def _in_time_order(route: list[int], seconds: list[float | None]) -> list[int]:
    if any(seconds[passage] is None for passage in route):
        return route
    return sorted(route, key=lambda passage: seconds[passage] or 0.0)


def _runs_forwards(route: list[int], seconds: list[float | None]) -> bool:
    known = [each for passage in route if (each := seconds[passage]) is not None]
    return all((later - earlier) % DAY < DAY / 2 for earlier, later in pairwise(known))


def _looped_places(
    routes: list[list[int]],
    spots: list[tuple[str, bool]],
    seconds: list[float | None],
    is_told: bool,
) -> set[str]:
    """The places that much of the field comes back to. A few repeats are mistakes instead."""
    visitors: Counter[str] = Counter()
    returners: Counter[str] = Counter()
    gaps = defaultdict(list)
    for route in routes:
        last_seen: dict[tuple[str, bool], float] = {}
        returned = set()
        for passage in route:
            spot, now = spots[passage], seconds[passage]
            if now is None:
                continue
            if spot in last_seen and not _is_same_passage(last_seen[spot], now):
                gaps[spot[0]].append((now - last_seen[spot]) % DAY)
                returned.add(spot[0])
            last_seen[spot] = now
        visitors.update({place for place, _ in last_seen})
        returners.update(returned)
    return {
        place
        for place, count in returners.items()
        if is_told
        or (
            count >= max(2, visitors[place] / 3)
            and (median(gaps[place]) >= _SHORTEST_USUAL_LAP_SECONDS or len(gaps[place]) > 2 * count)
        )
    }

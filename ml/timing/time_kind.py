"""Decides whether times are elapsed, on the clock or legs, and puts the points in course order."""

from collections import Counter
from itertools import pairwise

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.clock_or_elapsed import (
    EARLIEST_CLOCK_SECONDS,
    clock_or_elapsed,
    start_times_of_day,
    starts_are_offsets,
)
from ml.timing.evidence import Evidence, most
from ml.timing.model import Layout, TimeKind
from ml.timing.table import Station, Table
from ml.timing.time_cells import DAY, Form


def settle_kind(evidence: Evidence, answers: Answers, findings: Findings) -> TimeKind:
    """Also orders the table's stations, and takes the start out from among them."""
    table = evidence.table
    told = TimeKind(answers.time_kind) if answers.time_kind else None
    if table.is_own_export:
        return TimeKind.ELAPSED
    _take_named_start(table)
    finish_comes_first = len(table.stations) > 1 and wording.is_finish(table.stations[0].name)
    could_be_legs = not told and not evidence.is_marked_as_clock and len(table.stations) > 1
    if told is TimeKind.LEG or (could_be_legs and _are_plainly_legs(evidence)):
        are_legs = True
    elif told is not TimeKind.ELAPSED and evidence.fits_a_twelve_hour_dial:
        if not told and (not start_times_of_day(evidence) or starts_are_offsets(evidence)):
            sentence = gettext(
                "The times fall back after 12: are they clock times without AM and PM, or legs?"
            )
            findings.ask("time_kind", sentence)
        are_legs, told = False, TimeKind.CLOCK
    elif _put_in_order(evidence):
        are_legs = False
    elif (
        told is not TimeKind.ELAPSED and not evidence.forms[Form.DATED] and _pass_midnight(evidence)
    ):
        are_legs, told = False, TimeKind.CLOCK
    else:
        are_legs = could_be_legs and _unordered_times_are_legs(evidence, findings)
        if not are_legs and not table.is_ordered:
            table.stations = _sorted_by_time(evidence)
    if are_legs:
        if finish_comes_first:
            table.stations.reverse()
        return TimeKind.LEG
    _take_mass_start(evidence)
    return told or clock_or_elapsed(evidence, answers, findings)


def _take_named_start(table: Table) -> None:
    for station in table.stations:
        is_first = station is table.stations[0]
        opens = is_first and not vocabulary.START_WORDS.isdisjoint(wording.words(station.name)[:1])
        is_on_loop = wording.mentions(station.name, vocabulary.FINISH_WORDS)
        if wording.is_start(station.name) or station.km == 0 or (opens and not is_on_loop):
            table.start_point = station
            table.stations.remove(station)
            return


def _take_mass_start(evidence: Evidence) -> None:
    """A first point where much of a large field has the very same time is the start."""
    table = evidence.table
    if table.start_point or len(table.stations) < 2 or table.stations[0].km:
        return
    first, second = (Counter(evidence.seconds[each].values()) for each in table.stations[:2])
    if not first or not second:
        return
    (_, together), (_, still_together) = first.most_common(1)[0], second.most_common(1)[0]
    is_mass_start = together >= max(10, 0.3 * first.total(), 4 * still_together)
    if is_mass_start or first[0.0] * 2 > first.total():
        table.start_point = table.stations.pop(0)


def _are_plainly_legs(evidence: Evidence) -> bool:
    rows = [(row, total) for _, row, total in evidence.rows_with_totals() if len(row) > 1]
    if most(abs(sum(row) - total) <= len(row) for row, total in rows):
        return True
    # Laps that take about as long as each other, where elapsed times would be multiples.
    rows_of_laps = [row for row in evidence.rows().values() if len(row) > 1]
    return evidence.mentions(vocabulary.LEG_WORDS) and most(
        row[0] < EARLIEST_CLOCK_SECONDS and row[1] < 1.7 * row[0] for row in rows_of_laps
    )


def _put_in_order(evidence: Evidence) -> bool:
    """Whether the times run forwards along the file's order, or against it."""
    table = evidence.table
    orders = [table.stations]
    if not table.is_ordered:
        orders = [_with_finish_last(table.stations)]
        if table.stations and not wording.is_finish(table.stations[-1].name):
            orders.append(_with_finish_last(table.stations[::-1]))
    for order in orders:
        if evidence.runs_forwards(order) and (table.is_ordered or _distances_rise(order)):
            table.stations = order
            return True
    return False


def _pass_midnight(evidence: Evidence) -> bool:
    """Whether times that rise and fall are on the clock, and so in course order as they stand."""
    stations = evidence.table.stations
    if evidence.table.layout is not Layout.WIDE or evidence.passes_a_day:
        return False
    if evidence.is_marked_as_clock:
        return _distances_rise(stations)
    # Too long for legs, and they end earlier than they peak.
    peak = max(map(evidence.median, stations))
    return not evidence.totals and peak > max(DAY / 2, evidence.median(stations[-1]))


def _distances_rise(stations: list[Station]) -> bool:
    distances = [station.km for station in stations if station.km is not None]
    return distances == sorted(distances)


def _with_finish_last(stations: list[Station]) -> list[Station]:
    if not stations or wording.is_finish(stations[-1].name):
        return stations
    return sorted(
        stations,
        key=lambda each: (
            wording.is_finish(each.name) and len(wording.telling_words(each.name)) == 1
        ),
    )


def _sorted_by_time(evidence: Evidence) -> list[Station]:
    """A station with no times stays after its neighbour."""
    keys, key = {}, 0.0
    for station in evidence.table.stations:
        keys[station] = key = evidence.median(station) or key
    by_time = sorted(keys, key=keys.__getitem__)
    # Among the stations that have one, distance is surer than the times of a few runners.
    by_km = iter(sorted((each for each in by_time if each.km), key=lambda each: each.km or 0))
    return [next(by_km) if each.km else each for each in by_time]


def _unordered_times_are_legs(evidence: Evidence, findings: Findings) -> bool:
    """Times that go up and down along a row are legs, or else their columns are in no order."""
    table = evidence.table
    if rows := evidence.rows_with_totals():
        # Some files give the total again in place of the last leg.
        return most(sum(row[:-1]) <= total for _, row, total in rows if len(row) > 1)
    if not _distances_rise(table.stations):
        return False
    by_time = _sorted_by_time(evidence)
    finish = next((each for each in table.stations if wording.is_finish(each.name)), by_time[-1])
    if evidence.mentions(vocabulary.LEG_WORDS) or ends_with_total(evidence):
        return True
    is_jumbled = finish is not by_time[-1] or not evidence.runs_forwards(by_time)
    if is_jumbled and not _rise_but_for_a_stray(evidence):
        return True
    if table.layout is Layout.LONG and not table.is_ordered:
        return False
    sentence = gettext(
        "The times do not rise along each row: are they elapsed, clock or leg times?"
    )
    findings.ask("time_kind", sentence)
    return True


def _rise_but_for_a_stray(evidence: Evidence) -> bool:
    """Legs fall as often as they rise; elapsed times fall only at a column of something else."""
    medians = filter(None, map(evidence.median, evidence.table.stations))
    rises = [earlier < later for earlier, later in pairwise(medians)]
    return len(rises) > 3 and sum(rises) >= 0.75 * len(rises)


def ends_with_total(evidence: Evidence) -> bool:
    """Whether, after legs, the last point has the whole race's time and not its own leg."""
    last = evidence.seconds[evidence.table.stations[-1]]
    return most(
        abs(evidence.totals.get(runner, sum(row[:-1])) - row[-1]) <= len(row)
        for runner, row in evidence.rows().items()
        if runner in last and len(row) > 1
    )

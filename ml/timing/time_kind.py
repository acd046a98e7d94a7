"""Decides whether times are elapsed, on the clock or legs, and puts the points in course order."""

import re
from collections import Counter
from functools import cmp_to_key
from itertools import pairwise
from statistics import quantiles

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.clock_or_elapsed import (
    EARLIEST_CLOCK_SECONDS,
    clock_or_elapsed,
    start_times_of_day,
    starts_are_offsets,
)
from ml.timing.column_values import many, most
from ml.timing.evidence import Evidence
from ml.timing.model import Layout, TimeKind
from ml.timing.sections import told_meaning
from ml.timing.table import Station, Table
from ml.timing.time_cells import DAY, HOUR, Form

_LONGEST_LEG_SECONDS = 18 * HOUR


def settle_kind(evidence: Evidence, answers: Answers, findings: Findings) -> TimeKind:
    """Also orders the table's stations, and takes the start out from among them."""
    table = evidence.table
    told = TimeKind(answers.time_kind) if answers.time_kind else None
    if table.is_own_export:
        return TimeKind.ELAPSED
    _take_named_start(table)
    if told is not TimeKind.LEG:
        _ask_about_times_past_the_finish(evidence, answers, findings)
    finish_comes_first = len(table.stations) > 1 and wording.is_finish(table.stations[0].name)
    if (
        _is_alphabetical(table)
        and not evidence.is_marked_as_clock
        and told in (None, TimeKind.ELAPSED)
        and not evidence.runs_forwards(table.stations)
    ):
        _sort_by_time(evidence, answers, findings)
    could_be_legs = not told and not evidence.is_marked_as_clock and len(table.stations) > 1
    if told is TimeKind.LEG or (could_be_legs and _are_plainly_legs(evidence)):
        are_legs = True
    elif (
        told is not TimeKind.ELAPSED and evidence.fits_a_twelve_hour_dial and not finish_comes_first
    ):
        if not told and (not start_times_of_day(evidence) or starts_are_offsets(evidence)):
            sentence = gettext(
                "The times fall back after 12: are they clock times without AM and PM, or legs?"
            )
            findings.ask("time_kind", sentence)
        are_legs, told = False, TimeKind.CLOCK
    elif could_be_legs and evidence.has_stages and not (evidence.totals or evidence.passes_a_day):
        findings.ask("time_kind", gettext("Is each time for its stage alone, or since the start?"))
        are_legs = True
    elif _put_in_order(evidence):
        are_legs = False
    elif (
        told is not TimeKind.ELAPSED and not evidence.forms[Form.DATED] and _pass_midnight(evidence)
    ):
        are_legs, told = False, TimeKind.CLOCK
    else:
        are_legs = could_be_legs and _unordered_times_are_legs(evidence, findings)
        if not are_legs and not table.is_ordered:
            _sort_by_time(evidence, answers, findings)
    if are_legs:
        if finish_comes_first:
            table.stations.reverse()
        return TimeKind.LEG
    _take_mass_start(evidence)
    return told or clock_or_elapsed(evidence, answers, findings)


def _ask_about_times_past_the_finish(
    evidence: Evidence, answers: Answers, findings: Findings
) -> None:
    """A column after the finish's, such as last year's time, would make legs of the others."""
    stations = evidence.table.stations
    finish = next(filter(_is_plain_finish, stations[1:-1]), None)
    if not finish or evidence.table.layout is not Layout.WIDE:
        return
    end = stations.index(finish) + 1
    for station in stations[end:] if evidence.runs_forwards(stations[:end]) else ():
        rows = evidence.rows([finish, station]).values()
        if many(row[0] < row[1] for row in rows if row[1:]) and not told_meaning(
            station.header, answers
        ):
            sentence = gettext('"{header}" has times after the finish: is it a point?')
            findings.ask("columns", sentence.format(header=station.header), (station.header,))


def _is_plain_finish(station: Station) -> bool:
    return wording.is_finish(station.name) and len(wording.telling_words(station.name)) == 1


def _is_alphabetical(table: Table) -> bool:
    """A program sorted such columns, so their order says nothing about the course."""
    names = [station.name for station in table.stations if not wording.is_finish(station.name)]
    is_sorted = names in (sorted(names), sorted(names, key=wording.fold))
    numbers = [int(found[0]) for name in names if (found := re.search(r"\d{1,6}", name))]
    # CP1 to CP9 are sorted by nature, but not CP1, CP10, CP2.
    is_odd = len({name[:1] for name in names if name[:1].isalpha()}) > 4 or numbers != sorted(
        numbers
    )
    return is_sorted and is_odd and not table.is_ordered


def _lists_routes(table: Table) -> bool:
    """Whether a long file has each runner's rows together, in an order that is meant."""
    routes = [
        [cell.row for station in table.stations if (cell := station.first_cell(runner))]
        for runner in table.sample
    ]
    routes = [rows for rows in routes if len(rows) > 3]
    return len(routes) > 2 and most(rows == list(range(rows[0], rows[-1] + 1)) for rows in routes)


def _take_named_start(table: Table) -> None:
    for station in table.stations:
        is_first = station is table.stations[0]
        words = wording.words(station.name)
        opens = is_first and not vocabulary.START_WORDS.isdisjoint(words[:1])
        opens |= is_first and words[-1:] == ("start",)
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
        if evidence.runs_forwards(order):
            table.stations = order
            return True
    return False


def _pass_midnight(evidence: Evidence) -> bool:
    """Whether times that rise and fall are on the clock, and so in course order as they stand."""
    stations = evidence.table.stations
    if evidence.table.layout is not Layout.WIDE or evidence.passes_a_day:
        return False
    if evidence.is_marked_as_clock:
        return True
    # Too long for legs, and they end earlier than they peak.
    peak = max(map(evidence.median, stations))
    legs = ((b - a) % DAY for row in evidence.rows().values() for a, b in pairwise(row))
    if many(_LONGEST_LEG_SECONDS < leg < DAY - HOUR for leg in legs):
        return False
    return not evidence.totals and peak > max(DAY / 2, evidence.median(stations[-1]))


def _with_finish_last(stations: list[Station]) -> list[Station]:
    if not stations or wording.is_finish(stations[-1].name):
        return stations
    return sorted(stations, key=_is_plain_finish)


def _sorted_by_time(evidence: Evidence) -> list[Station]:
    """A station with no times stays after its neighbour."""
    keys, key = {}, 0.0
    for station in evidence.table.stations:
        keys[station] = key = evidence.median(station) or key

    def compare(one: Station, other: Station) -> int:
        """By those who passed both, since the slow drop out and lower the later medians."""
        first, second = evidence.seconds[one], evidence.seconds[other]
        lead = sum((a > b) - (a < b) for each, a in first.items() if a and (b := second.get(each)))
        return lead or round(keys[one] - keys[other])

    by_time = sorted(sorted(keys, key=keys.__getitem__), key=cmp_to_key(compare))
    # Among the stations that have one, distance is surer than the times of a few runners.
    by_km = iter(sorted((each for each in by_time if each.km), key=lambda each: each.km or 0))
    return [next(by_km) if each.km else each for each in by_time]


def _sort_by_time(evidence: Evidence, answers: Answers, findings: Findings) -> None:
    table = evidence.table
    in_file, table.stations = table.stations, _sorted_by_time(evidence)
    if table.layout is not Layout.WIDE or table.stations == in_file:
        return
    sentence = gettext("The columns are not in course order; by their times it is {points}.")
    points = ", ".join(each.name for each in table.stations)
    findings.report(None, None, sentence.format(points=points), "columns")
    # Rests and gaps are short and so come first, but fast runners do not have short ones.
    first, second = table.stations[:2]
    shares = [row[0] / row[1] for row in evidence.rows([first, second]).values() if row[1:]]
    keeps_step = len(shares) > 4 and (bounds := quantiles(shares))[2] < 1.3 * bounds[0]
    if first is not in_file[0] and not (
        first.km or keeps_step or told_meaning(first.header, answers)
    ):
        sentence = gettext('Is "{header}" the first point, or a column of something else?')
        findings.ask("columns", sentence.format(header=first.header), (first.header,))


def _unordered_times_are_legs(evidence: Evidence, findings: Findings) -> bool:
    """Times that go up and down along a row are legs, or else their columns are in no order."""
    table = evidence.table
    if rows := evidence.rows_with_totals():
        # Some files give the total again in place of the last leg.
        return most(sum(row[:-1]) <= total for _, row, total in rows if len(row) > 1)
    by_time = _sorted_by_time(evidence)
    finish = next((each for each in table.stations if wording.is_finish(each.name)), by_time[-1])
    if evidence.mentions(vocabulary.LEG_WORDS) or ends_with_total(evidence):
        return True
    is_jumbled = finish is not by_time[-1] or not evidence.runs_forwards(by_time)
    if is_jumbled and not _rise_but_for_a_stray(evidence):
        sentence = gettext("The times rise and fall along each row, so they are added up as legs.")
        findings.report(None, None, sentence, "time_kind")
        return True
    if not table.is_ordered and (
        (table.layout is Layout.LONG and not _lists_routes(table))
        or (_rise_but_for_a_stray(evidence) and not is_jumbled)
    ):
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

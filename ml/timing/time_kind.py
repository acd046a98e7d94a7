"""Decides whether times are elapsed, on the clock or legs, and puts the points in course order."""

from collections import Counter
from itertools import pairwise
from statistics import median

from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.evidence import Evidence, most
from ml.timing.model import Layout, TimeKind
from ml.timing.table import Station, Table
from ml.timing.time_cells import DAY, HOUR, Form

# Few races start before this hour, so an earlier first time is not a time of day.
_EARLIEST_CLOCK_SECONDS = 4.5 * HOUR
_SAME_TIME_SECONDS = 2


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
    return told or _elapsed_or_clock(evidence, answers, findings)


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
        row[0] < _EARLIEST_CLOCK_SECONDS and row[1] < 1.7 * row[0] for row in rows_of_laps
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
        distances = [station.km for station in order if station.km is not None]
        if evidence.runs_forwards(order) and (table.is_ordered or distances == sorted(distances)):
            table.stations = order
            return True
    return False


def _pass_midnight(evidence: Evidence) -> bool:
    """Whether times that rise and fall are too long for legs, and end earlier than they peak."""
    stations = evidence.table.stations
    peak = max(map(evidence.median, stations))
    is_plain_row = evidence.table.layout is Layout.WIDE and not evidence.totals
    return (
        is_plain_row
        and not evidence.passes_a_day
        and peak > max(DAY / 2, evidence.median(stations[-1]))
    )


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
    distances = [station.km for station in table.stations if station.km is not None]
    if distances != sorted(distances):
        return False
    by_time = _sorted_by_time(evidence)
    finish = next((each for each in table.stations if wording.is_finish(each.name)), by_time[-1])
    if (
        finish is not by_time[-1]
        or evidence.mentions(vocabulary.LEG_WORDS)
        or not evidence.runs_forwards(by_time)
        or ends_with_total(evidence)
    ):
        return True
    if table.layout is Layout.LONG and not table.is_ordered:
        return False
    sentence = "The times do not rise along each row: are they elapsed, clock or leg times?"
    findings.ask("time_kind", sentence)
    return True


def ends_with_total(evidence: Evidence) -> bool:
    """Whether, after legs, the last point has the whole race's time and not its own leg."""
    last = evidence.seconds[evidence.table.stations[-1]]
    return most(
        abs(evidence.totals.get(runner, sum(row[:-1])) - row[-1]) <= len(row)
        for runner, row in evidence.rows().items()
        if runner in last and len(row) > 1
    )


def _start_times_of_day(evidence: Evidence) -> dict[int, float]:
    cells = ((runner, evidence.table.start_cell(runner)) for runner in evidence.table.sample)
    times = ((runner, evidence.read(cell.text)) for runner, cell in cells if cell)
    return {runner: time.seconds % DAY for runner, time in times if time}


def starts_are_offsets(evidence: Evidence) -> bool:
    """Whether the Start point holds delays after the gun, in which case someone has none."""
    point = evidence.table.start_point
    times = [evidence.read(cell.text) for cell in point.ins.values()] if point else []
    seconds = [time.seconds for time in times if time and time.form is Form.DURATION]
    return bool(seconds) and min(seconds) == 0 and median(seconds) < _EARLIEST_CLOCK_SECONDS


def _elapsed_or_clock(evidence: Evidence, answers: Answers, findings: Findings) -> TimeKind:
    table, rows = evidence.table, evidence.rows()
    if evidence.is_marked_as_clock:
        return TimeKind.CLOCK
    if not rows or starts_are_offsets(evidence):
        return TimeKind.ELAPSED
    own_starts = _start_times_of_day(evidence)
    with_totals = evidence.rows_with_totals()
    if most(_same_on_a_clock(row[-1], total) for _, row, total in with_totals):
        return TimeKind.ELAPSED
    if most(
        _same_on_a_clock(row[-1] - own_starts[runner], total)
        for runner, row, total in with_totals
        if runner in own_starts
    ):
        return TimeKind.CLOCK
    if evidence.mentions(vocabulary.ELAPSED_WORDS) or (evidence.passes_a_day and not own_starts):
        return TimeKind.ELAPSED
    if table.layout is Layout.ONE_STATION or evidence.mentions(vocabulary.CLOCK_WORDS):
        return TimeKind.CLOCK
    if kind := _kind_from_first_times(evidence, own_starts, answers):
        if kind is TimeKind.ELAPSED and answers.start and len(table.stations) == 1:
            sentence = "The times are read as elapsed, and not as times of day."
            findings.report(None, None, sentence, "time_kind")
        return kind
    cell = next(table.cells())
    sentence = f'Is "{cell.text}" in row {cell.row} a time of day, or the time since the start?'
    findings.ask("time_kind", sentence, (TimeKind.ELAPSED.value, TimeKind.CLOCK.value))
    return TimeKind.ELAPSED


def _same_on_a_clock(one: float, other: float) -> bool:
    return (one - other + _SAME_TIME_SECONDS) % DAY <= 2 * _SAME_TIME_SECONDS


def _kind_from_first_times(
    evidence: Evidence, own_starts: dict[int, float], answers: Answers
) -> TimeKind | None:
    """The reading under which the way to the first point is not far longer than the other legs."""
    table, rows = evidence.table, evidence.rows()
    firsts = {runner: row[0] for runner, row in rows.items()}
    legs = [[(b - a) % DAY for a, b in pairwise(row)] for row in rows.values() if len(row) > 1]
    longest_leg = median(map(max, legs)) if legs else 0.0
    name = table.stations[0].name
    is_finish = wording.is_finish(name) or wording.total_preference(name) is not None
    is_finish_list = is_finish and len(table.stations) == 1
    gun = min([answers.start] if answers.start else answers.wave_starts.values(), default=None)
    if gun and gun.tzinfo:
        gun = gun.astimezone(answers.zone)
    if own_starts:
        start = median(own_starts.values())
    elif gun:
        start = gun.hour * HOUR + gun.minute * 60 + gun.second
    elif evidence.wraps:
        return TimeKind.CLOCK
    else:
        is_early = min(firsts.values()) < _EARLIEST_CLOCK_SECONDS
        is_elapsed = is_early or is_finish_list or median(firsts.values()) <= longest_leg
        return TimeKind.ELAPSED if is_elapsed else None

    since_start = [(each - own_starts.get(runner, start)) % DAY for runner, each in firsts.items()]
    as_clock, as_elapsed = median(since_start), median(firsts.values())
    all_follow_start = sum(each < start for each in firsts.values()) <= 0.1 * len(firsts)
    if evidence.passes_a_day:
        return TimeKind.CLOCK if all_follow_start else TimeKind.ELAPSED
    if evidence.wraps or not start:
        return TimeKind.CLOCK
    if table.start_point and own_starts and (not legs or as_clock < DAY / 2):
        return TimeKind.CLOCK
    if not legs:
        if all_follow_start:
            return None if is_finish_list and not own_starts else TimeKind.CLOCK
        return TimeKind.ELAPSED if is_finish_list or as_clock > DAY / 2 else None
    if as_clock > max(3 * longest_leg, _EARLIEST_CLOCK_SECONDS):
        return TimeKind.ELAPSED if as_elapsed < as_clock else TimeKind.CLOCK
    is_clock = all_follow_start and (start >= 3 * HOUR or own_starts)
    return TimeKind.CLOCK if is_clock or as_elapsed > DAY / 2 else None

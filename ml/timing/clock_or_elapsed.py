"""Tells times of day from elapsed times, where the cells themselves are not marked as either.

After a start at 06:00, 10:00:00 is four hours of running or ten. The legs between points are the
same under both readings, so what tells them apart is the way to the first point.
"""

from itertools import pairwise
from math import log
from statistics import median, quantiles

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.column_values import low, many, most
from ml.timing.evidence import Evidence
from ml.timing.judging import with_stored_course
from ml.timing.model import Layout, Point, TimeKind
from ml.timing.time_cells import DAY, HOUR, Form

# Few races start before this hour, so an earlier first time is not a time of day.
EARLIEST_CLOCK_SECONDS = 4.5 * HOUR
_SAME_TIME_SECONDS = 2
# No field's middle runner is quicker than 3:30 a km, or slower than 30 minutes.
_SECONDS_PER_KM = (210, 1800)
# How widely a field is spread at the first point, as a share of its spread on the next leg.
_USUAL_SHARE_OF_SPREAD = 0.8
_CLOSE_FIT = 0.5  # the logarithm of a ratio
_RUNNERS_FOR_A_SPREAD = 20

# Under each reading, every runner's seconds from the start to a point.
Readings = dict[TimeKind, list[float]]


def clock_or_elapsed(evidence: Evidence, answers: Answers, findings: Findings) -> TimeKind:
    own_starts = start_times_of_day(evidence)
    if kind := _from_the_cells(evidence, own_starts, _gun_time_of_day(answers)):
        return kind
    start = median(own_starts.values()) if own_starts else _gun_time_of_day(answers)
    if start is None:
        kind = _without_a_start(evidence)
    else:
        starts = {runner: own_starts.get(runner, start) for runner in evidence.table.sample}
        kind = _from_the_start(evidence, starts, bool(own_starts))
        if not kind and (kind := _from_the_first_leg(evidence, starts, answers)):
            sentence = (
                gettext(
                    "The times are read as times of day, as that fits the way to the first point."
                )
                if kind is TimeKind.CLOCK
                else gettext(
                    "The times are read as times since the start, as that fits the way to the"
                    " first point."
                )
            )
            findings.report(None, None, sentence, "time_kind")
    if not kind:
        cell = next(evidence.table.cells())
        sentence = gettext(
            'Is "{text}" in row {row} a time of day, or the time since the start?'
        ).format(text=cell.text, row=cell.row)
        findings.ask("time_kind", sentence, (TimeKind.ELAPSED.value, TimeKind.CLOCK.value))
    return kind or TimeKind.ELAPSED


def start_times_of_day(evidence: Evidence) -> dict[int, float]:
    cells = ((runner, evidence.table.start_cell(runner)) for runner in evidence.table.sample)
    times = ((runner, evidence.read(cell.text)) for runner, cell in cells if cell)
    return {runner: time.seconds % DAY for runner, time in times if time}


def starts_are_offsets(evidence: Evidence) -> bool:
    """Whether the Start point holds delays after the gun, in which case someone has none."""
    point = evidence.table.start_point
    times = [evidence.read(cell.text) for cell in point.ins.values()] if point else []
    seconds = [time.seconds for time in times if time and time.form is Form.DURATION]
    return many(each == 0 for each in seconds) and median(seconds) < EARLIEST_CLOCK_SECONDS


def _from_the_cells(
    evidence: Evidence, own_starts: dict[int, float], gun: float | None
) -> TimeKind | None:
    """By how the times are written and headed, and by the totals."""
    if evidence.is_marked_as_clock:
        return TimeKind.CLOCK
    if not evidence.rows() or starts_are_offsets(evidence):
        return TimeKind.ELAPSED
    with_totals = evidence.rows_with_totals()
    if most(_same_on_a_clock(row[-1], total) for _, row, total in with_totals):
        return TimeKind.ELAPSED
    if most(
        _same_on_a_clock(row[-1] - start, total)
        for runner, row, total in with_totals
        if (start := own_starts.get(runner, gun)) is not None
    ):
        return TimeKind.CLOCK
    if evidence.mentions(vocabulary.ELAPSED_WORDS) or (evidence.passes_a_day and not own_starts):
        return TimeKind.ELAPSED
    says_clock = evidence.mentions(vocabulary.CLOCK_WORDS) and not evidence.has_stages
    if evidence.table.layout is Layout.ONE_STATION or says_clock:
        return TimeKind.CLOCK
    return TimeKind.CLOCK if evidence.wraps else None


def _same_on_a_clock(one: float, other: float) -> bool:
    return (one - other + _SAME_TIME_SECONDS) % DAY <= 2 * _SAME_TIME_SECONDS


def _gun_time_of_day(answers: Answers) -> float | None:
    gun = min([answers.start] if answers.start else answers.wave_starts.values(), default=None)
    if gun and gun.tzinfo:
        gun = gun.astimezone(answers.zone)
    return gun.hour * HOUR + gun.minute * 60 + gun.second if gun else None


def _is_finish_list(evidence: Evidence) -> bool:
    first, *others = evidence.table.stations
    is_total = wording.total_preference(first.header) is not None
    return not others and (wording.is_finish(first.name) or (is_total and bool(first.column)))


def _longest_leg(evidence: Evidence) -> float:
    """For the middle runner. It is zero where nobody has two times."""
    rows = (row for row in evidence.rows().values() if len(row) > 1)
    return median([max(b - a for a, b in pairwise(row)) for row in rows] or [0.0])


def _first_times(evidence: Evidence) -> dict[int, float]:
    return {runner: row[0] for runner, row in evidence.rows().items()}


def _without_a_start(evidence: Evidence) -> TimeKind | None:
    firsts = _first_times(evidence).values()
    is_early = low(firsts) < EARLIEST_CLOCK_SECONDS or median(firsts) <= _longest_leg(evidence)
    return TimeKind.ELAPSED if is_early or _is_finish_list(evidence) else None


def _readings(seconds: dict[int, float], starts: dict[int, float]) -> Readings:
    return {
        TimeKind.ELAPSED: list(seconds.values()),
        TimeKind.CLOCK: [(each - starts[runner]) % DAY for runner, each in seconds.items()],
    }


def _first_leg(evidence: Evidence, starts: dict[int, float]) -> tuple[float, float, bool]:
    """Its usual length as elapsed and as clock, and whether it ends past the hour of the start."""
    firsts = _first_times(evidence)
    as_elapsed, as_clock = map(median, _readings(firsts, starts).values())
    earlier = sum(each < starts[runner] for runner, each in firsts.items())
    return as_elapsed, as_clock, earlier <= len(firsts) / 10


def _from_the_start(
    evidence: Evidence, starts: dict[int, float], are_in_the_file: bool
) -> TimeKind | None:
    """Where the first times could hardly be anything else, given when the runners set off."""
    as_elapsed, as_clock, follow_start = _first_leg(evidence, starts)
    if evidence.passes_a_day:
        return TimeKind.CLOCK if follow_start else TimeKind.ELAPSED
    if not median(starts.values()):  # after a start at midnight, both mean the same
        return TimeKind.CLOCK
    # A file that writes its starts on the clock writes what follows them so too.
    if are_in_the_file and (follow_start or evidence.table.start_point) and as_clock < DAY / 2:
        return TimeKind.CLOCK
    return TimeKind.ELAPSED if as_elapsed + DAY / 2 < as_clock else None


def _from_the_first_leg(
    evidence: Evidence, starts: dict[int, float], answers: Answers
) -> TimeKind | None:
    """The one reading that fits the distance, else the field's spread, else the other legs."""
    by_pace = _fitting_the_distance(evidence, starts, answers)
    if len(by_pace) == 1:
        return by_pace[0]
    if kind := _fitting_the_spread(evidence, starts):
        return kind
    as_elapsed, as_clock, follow_start = _first_leg(evidence, starts)
    if as_clock <= _longest_leg(evidence) <= as_elapsed / 2:
        return TimeKind.CLOCK
    # A long first leg proves nothing the other way: an evening start may well have one.
    return TimeKind.ELAPSED if _is_finish_list(evidence) and not follow_start else None


def _fitting_the_distance(
    evidence: Evidence, starts: dict[int, float], answers: Answers
) -> list[TimeKind]:
    """Judged at the first point with a distance, where the two readings differ most."""
    stations = evidence.table.stations
    course = with_stored_course([Point(each.name, each.km) for each in stations], answers)
    for station, km in zip(stations, (point.km for point in course), strict=True):
        seconds = {runner: each for runner, each in evidence.seconds[station].items() if each}
        if km and seconds:
            return [
                kind
                for kind, own in _readings(seconds, starts).items()
                if _SECONDS_PER_KM[0] <= median(own) / km <= _SECONDS_PER_KM[1]
            ]
    return []


def _fitting_the_spread(evidence: Evidence, starts: dict[int, float]) -> TimeKind | None:
    """Slow runners lose about the same share of time on every leg, and so on the first one too."""
    reached = [
        station
        for station in evidence.table.stations
        if len(evidence.seconds[station]) >= _RUNNERS_FOR_A_SPREAD
    ]
    rows = {runner: row for runner, row in evidence.rows(reached[:2]).items() if len(row) == 2}
    if len(rows) < _RUNNERS_FOR_A_SPREAD:
        return None
    later = _spread([second - first for first, second in rows.values()])
    readings = _readings({runner: row[0] for runner, row in rows.items()}, starts)
    misfits = {
        kind: abs(log(_spread(own) / later / _USUAL_SHARE_OF_SPREAD))
        for kind, own in readings.items()
    }
    best, other = sorted(misfits, key=misfits.__getitem__)
    return (
        best if misfits[best] < _CLOSE_FIT and misfits[other] > misfits[best] + _CLOSE_FIT else None
    )


def _spread(seconds: list[float]) -> float:
    lower, middle, upper = quantiles(seconds)
    return max(upper - lower, 1.0) / max(middle, 1.0)

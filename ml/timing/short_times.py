"""Settles whether 13:07 is hours or minutes, by which gives more runners a possible race."""

from itertools import accumulate, pairwise
from statistics import median

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.column_values import low, many, most
from ml.timing.judging import Row, faults, finish_of, with_stored_course
from ml.timing.model import Point, TimeKind
from ml.timing.table import ReadTime, Station, Table
from ml.timing.time_cells import DAY, HOUR, Form, Time

SHORTEST_RACE_SECONDS = 12 * 60
# The wrong unit puts a factor of 60 between a time and those beside, above and below it.
_LARGEST_STEP, _WIDEST_FIELD = 15, 8


def _times(station: Station, table: Table, parse: ReadTime) -> dict[int, Time]:
    times = table.times(station, parse).items()
    return {each: time for each, time in times if time.seconds and time.form is not Form.NUMBER}


def short_unit(table: Table, parse: ReadTime, answers: Answers) -> str:
    """One of the choices for `short_times`, or empty where the file does not show it."""
    stations = [each for each in table.stations if not wording.is_start(each.name)]
    columns = [_times(station, table, parse) for station in (*stations, table.total)]
    affected = {r for column in columns for r, time in column.items() if time.form is Form.SHORT}
    if not affected:
        return "h:mm"
    forms = [time.form for column in columns[:-1] for time in column.values()]
    may_be_clock = answers.time_kind in ("", TimeKind.CLOCK)
    are_points_short = most(form is Form.SHORT for form in forms)
    is_marked = many(form in (Form.CLOCK, Form.DATED) for form in forms)
    if (is_marked or answers.time_kind == TimeKind.CLOCK) and (are_points_short or not columns[-1]):
        return "h:mm"
    start = next((each for each in table.stations if each not in stations), table.own_starts)
    starts = {runner: time.seconds for runner, time in _times(start, table, parse).items()}
    points = [Point(each.name, each.km) for each in (*stations, table.total)]
    course = with_stored_course(points, answers)
    spans = {
        runner: (time.seconds - starts[runner]) % DAY
        for runner, time in _times(table.clock_finish, table, parse).items()
        if runner in starts
    }
    may_be_legs = bool(columns[-1]) or answers.time_kind == TimeKind.LEG
    may_be_legs |= most(wording.mentions(each.header, vocabulary.LEG_WORDS) for each in stations)

    def misfits(divisor: int) -> list[int]:
        """Each runner's count of faults, under the kind of time that has the fewest."""
        seconds = [
            {r: t.seconds / (divisor if t.form is Form.SHORT else 1) for r, t in column.items()}
            for column in columns
        ]
        usual = [median(column.values()) if column else 0.0 for column in seconds]
        kinds = [TimeKind.ELAPSED] + [TimeKind.LEG] * may_be_legs
        if may_be_clock and (divisor == 1 or not are_points_short) and (starts or are_points_short):
            kinds.append(TimeKind.CLOCK)
        counts: dict[TimeKind, list[int]] = {kind: [] for kind in kinds}
        for runner in table.sample:
            row = {place: each[runner] for place, each in enumerate(seconds) if runner in each}
            strays = sum(_factor(each, usual[place]) > _WIDEST_FIELD for place, each in row.items())
            total = row.pop(len(stations), None)
            for kind in kinds:
                count = _fault_count(kind, row, total, starts.get(runner), course)
                is_off = total and runner in spans and _factor(total, spans[runner] + 1) > 2
                counts[kind].append(count + strays + bool(is_off))
        return min(counts.values(), key=sum)

    gains = [
        as_hours - as_minutes
        for runner, as_hours, as_minutes in zip(table.sample, misfits(1), misfits(60), strict=True)
        if runner in affected or as_hours != as_minutes
    ]
    for unit, sign in (("mm:ss", 1), ("h:mm", -1)):
        votes = [gain * sign > 0 for gain in gains]
        if many(votes) and sum(votes) > 2 * sum(gain * sign < 0 for gain in gains):
            return unit
    return "mm:ss" if any(map(_runs_past_the_hour, columns)) else ""


def _runs_past_the_hour(column: dict[int, Time]) -> bool:
    """Whether the slowest few go on from 59:10 to 1:00:20."""
    short = [time.seconds / 60 for time in column.values() if time.form is Form.SHORT]
    full = [time.seconds for time in column.values() if time.form is Form.DURATION]
    return (
        len(full) > 1
        and all(HOUR <= each < 1.5 * HOUR for each in full)
        and 0.75 * HOUR < max(short, default=0) < HOUR
    )


def _factor(one: float, other: float) -> float:
    return max(one / other, other / one)


def _fault_count(
    kind: TimeKind, row: Row, total: float | None, start: float | None, course: list[Point]
) -> int:
    """The course's last entry stands for the total."""
    times = list(row.values())
    finish = finish_of(course[:-1])
    count = sum(1 for _ in faults({len(course) - 1: total}, None, course, None)) if total else 0
    if kind is TimeKind.CLOCK and times:
        # With no start known, only the way from the first point can be judged.
        moments = times if start is None else [start, *times]
        ended = list(accumulate((b - a) % DAY for a, b in pairwise(moments)))
        if start is None:
            first_km, finish = course[next(iter(row))].km, None
            course = [Point("", first_km and p.km and max(p.km - first_km, 0)) for p in course]
        row = dict(zip(list(row)[start is None :], ended, strict=True))
        count += sum(each > DAY for each in times) + (not row)
    else:
        steps = pairwise([*times, total] if total and len(times) > 2 else times)
        count += sum(_factor(a, b) > _LARGEST_STEP for a, b in steps)
        if kind is TimeKind.LEG:
            row = dict(zip(row, accumulate(times), strict=True))
    return count + sum(1 for _ in faults(row, total, course, finish))


def ask_about_short_times(table: Table, parse: ReadTime, findings: Findings) -> None:
    """For durations like 25:10 that were read as hours with nothing to show that they are."""
    stations = [each for each in (*table.stations, table.total) if not wording.is_start(each.name)]
    cells = (station.first_cell(runner) for station in stations for runner in table.sample)
    times = [(time, cell.text) for cell in cells if cell and (time := parse(cell.text))]
    short = {
        time.seconds / 60: text for time, text in times if time.form is Form.SHORT and time.seconds
    }
    if not short or not most(time.form is Form.SHORT for time, _ in times):
        return
    if low(short) >= SHORTEST_RACE_SECONDS:
        sentence = gettext('Is "{seconds}" hours and minutes, or minutes and seconds?')
        findings.ask("short_times", sentence.format(seconds=short[low(short)]))
    elif many(each >= SHORTEST_RACE_SECONDS for each in short):
        sentence = gettext('Times such as "{text}" are read as hours and minutes.')
        findings.report(None, None, sentence.format(text=short[low(short)]), "short_times")

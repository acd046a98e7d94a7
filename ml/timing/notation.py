"""Settles how a table writes its times: 01/02/2024, 13:07 and 15.93 each have several readings."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from itertools import chain, pairwise
from statistics import median

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.column_values import is_day_fraction
from ml.timing.model import Given, TimeKind
from ml.timing.table import ReadTime, Station, Table
from ml.timing.time_cells import (
    DATE_WITHOUT_YEAR,
    DAY,
    HOUR,
    LEAP_YEAR,
    NUMERIC_DATE,
    Form,
    Time,
    parse_time,
    with_year,
)

_SECONDS_PER_UNIT = {"seconds": 1, "minutes": 60, "hours": HOUR, "days": DAY}
# From a racing wheelchair to a walk with sleep. The range is narrower than the 60 between units.
_FASTEST_SECONDS_PER_KM, _SLOWEST_SECONDS_PER_KM = 80, 45 * 60
_SHORTEST_SPLIT_SECONDS = 4 * 60
_SHORTEST_RACE_SECONDS, _LONGEST_RACE_SECONDS = 12 * 60, 100 * HOUR
_SPREADSHEET_DAYS_TO_1970 = 25_569
_SPREADSHEET_DATES = (36_526, 73_051)  # the years 2000 to 2100
_EARLIEST_UNIX_SECONDS = 1e9
_MILITARY_TIME = re.compile(r"[0-2]\d[0-5]\d")


def cell_parser(texts: Collection[str], answers: Answers, findings: Findings) -> ReadTime:
    """Parses cells like these, with the year and the order of their dates settled."""
    year = answers.start.year if answers.start else LEAP_YEAR
    if not answers.start and any(map(DATE_WITHOUT_YEAR.fullmatch, texts)):
        findings.ask("start", gettext("The file's dates have no year: when did the race start?"))
    month_first = _is_month_first((with_year(text, year) for text in texts), answers, findings)
    return cache(lambda text: parse_time(with_year(text, year), month_first))


def _is_month_first(texts: Iterable[str], answers: Answers, findings: Findings) -> bool:
    """The order of dates such as 01/02/2024 among the cells."""
    if answers.date_order:
        return answers.date_order == "month_first"
    examples = {
        match.group(1, 2, 3, 4): text
        for text in texts
        if (match := NUMERIC_DATE.fullmatch(text)) and (match[2] != "." or len(text) > 8)
    }
    if all(mark == "." or int(one) == int(other) for one, mark, other, _ in examples):
        return False
    dates = [f"{one}/{other}/{year}" for one, _, other, year in examples]
    if answers.start:
        dates.append(answers.start.date().isoformat())
    # A race lasts days, so the right order is the one that reads the most dates, closest together.
    faults = []
    for month_first in (False, True):
        days = [time.seconds for date in dates if (time := parse_time(date, month_first))]
        faults.append((-len(days), max(days, default=0) - min(days, default=0)))
    if faults[0] != faults[1]:
        return faults[1] < faults[0]
    (one, mark, other, year), example = next(iter(examples.items()))
    if mark == "/" and len(year) == 2 and 1 in (len(one), len(other)):
        sentence = gettext(
            '"{example}" is read with the month first, as US spreadsheets write dates.'
        ).format(example=example)
        findings.report(None, None, sentence, "date_order")
        return True
    findings.ask(
        "date_order",
        gettext('Does the day or the month come first in "{example}"?').format(example=example),
    )
    return False


def time_reader(table: Table, parse: ReadTime, answers: Answers, findings: Findings) -> ReadTime:
    """Reads this table's cells, as durations, times of day or dated times and nothing else."""
    stations = [
        station for station in (*table.stations, table.total) if station.ins or station.outs
    ]
    sampled = [
        (cell.text, time)
        for station in stations
        for runner in table.sample
        if (cell := station.first_cell(runner)) and (time := parse(cell.text)) and time.seconds
    ]
    numbers = [text for text, time in sampled if time.form is Form.NUMBER]
    unit = answers.number_unit
    if not unit and len(numbers) * 2 > len(sampled):
        unit = _number_unit(table, stations, numbers, parse, findings)
    are_minutes = answers.short_times == "mm:ss" or (
        not answers.short_times
        and answers.time_kind != TimeKind.CLOCK
        and any(time.form is Form.SHORT for _, time in sampled)
        and _short_times_are_minutes(table, stations, parse)
    )

    @cache
    def read(text: str) -> Time | None:
        time = parse(text)
        if time is None:
            return None
        if time.form is Form.SHORT:
            return Time(Form.DURATION, time.seconds / 60 if are_minutes else time.seconds)
        if time.form is Form.NUMBER:
            return _from_number(time.seconds, unit or ("days" if is_day_fraction(text) else ""))
        return time._replace(form=Form.DATED) if time.form is Form.DATE else time

    return read


def start_reader(parse: ReadTime, read: ReadTime) -> ReadTime:
    """A start is a time of day, so 8:00 is never eight minutes."""

    def read_start(text: str) -> Time | None:
        time = parse(text)
        return time._replace(form=Form.DURATION) if time and time.form is Form.SHORT else read(text)

    return read_start


def ask_about_short_times(table: Table, parse: ReadTime, findings: Findings) -> None:
    """For durations that are all like 25:10, with nothing to show whether that is hours."""
    seconds = []
    for cell in table.cells():
        time = parse(cell.text)
        if time and time.seconds:
            if time.form is not Form.SHORT:
                return
            seconds.append((time.seconds, cell.text))
    has_distances = any(station.km for station in table.stations)
    if seconds and not has_distances and min(seconds)[0] / 60 >= _SHORTEST_RACE_SECONDS:
        sentence = gettext('Is "{seconds}" hours and minutes, or minutes and seconds?').format(
            seconds=min(seconds)[1]
        )
        findings.ask("short_times", sentence)


def _from_number(number: float, unit: str) -> Time | None:
    if unit == "hhmm":
        hours, minutes = divmod(number, 100)
        is_on_a_clock = minutes < 60 and number <= 2400
        return Time(Form.CLOCK, hours * HOUR + minutes * 60) if is_on_a_clock else None
    if not number:
        return Time(Form.DURATION, 0.0)
    if unit == "h.mm":
        hours, minutes = divmod(round(number * 100), 100)
        return Time(Form.DURATION, hours * HOUR + minutes * 60.0) if minutes < 60 else None
    if not unit:
        return None
    if unit == "days" and _SPREADSHEET_DATES[0] < number < _SPREADSHEET_DATES[1]:
        return Time(Form.DATED, float(round((number - _SPREADSHEET_DAYS_TO_1970) * DAY)))
    if unit == "seconds" and _EARLIEST_UNIX_SECONDS < number < _EARLIEST_UNIX_SECONDS * 4000:
        seconds = number / 1000 if number > _EARLIEST_UNIX_SECONDS * 1000 else number
        return Time(Form.DATED, seconds, 0) if seconds < _EARLIEST_UNIX_SECONDS * 4 else None
    # Larger units were rounded when they were written: 15.93 minutes was 15:56.
    seconds = number if unit == "seconds" else float(round(number * _SECONDS_PER_UNIT[unit]))
    return Time(Form.DURATION, seconds) if seconds < 365 * DAY else None


def _median_of(station: Station, table: Table, parse: ReadTime, form: Form) -> float | None:
    cells = (station.first_cell(runner) for runner in table.sample)
    times = (parse(cell.text) for cell in cells if cell)
    values = [time.seconds for time in times if time and time.form is form and time.seconds]
    return median(values) if values else None


def _is_a_runners_pace(seconds: float, km: float) -> bool:
    return _FASTEST_SECONDS_PER_KM <= seconds / km <= _SLOWEST_SECONDS_PER_KM


def _number_unit(
    table: Table, stations: list[Station], texts: list[str], parse: ReadTime, findings: Findings
) -> str:
    for station in stations:
        if unit := wording.unit_in(station.header, vocabulary.NUMBER_UNITS):
            return unit
    # Radio operators log 08:30 as 0830, and nobody pads a count of minutes with a zero.
    if all(map(_MILITARY_TIME.fullmatch, texts)) and min(texts).startswith("0"):
        return "hhmm"
    numbers = sorted(time.seconds for text in texts if (time := parse(text)))
    middle = numbers[len(numbers) // 2]
    fractions = [number % 1 for number in numbers if number % 1]
    are_dates = _SPREADSHEET_DATES[0] < numbers[0] and numbers[-1] < numbers[0] + 30 and fractions
    if are_dates or sum(map(is_day_fraction, texts)) * 2 > len(texts) or numbers[-1] < 1.0:
        return "days"
    if middle > _EARLIEST_UNIX_SECONDS:
        return "seconds"
    medians = {
        station: value
        for station in stations
        if (value := _median_of(station, table, parse, Form.NUMBER))
    }
    measured = [(station.km, value) for station, value in medians.items() if station.km]
    units = []
    for unit in ("seconds", "minutes", "hours"):
        scale = _SECONDS_PER_UNIT[unit]
        if measured:
            km, value = min(measured)  # at the first point, a leg is also an elapsed time
            fits = _is_a_runners_pace(value * scale, km)
        else:
            fits = min(medians.values()) * scale >= _SHORTEST_SPLIT_SECONDS and (
                _SHORTEST_RACE_SECONDS <= max(medians.values()) * scale <= _LONGEST_RACE_SECONDS
            )
        if fits:
            units.append(unit)
    is_enough = len(set(fractions)) >= 10
    if is_enough and all(abs(each * 60 - round(each * 60)) < 0.31 for each in fractions):
        units = [unit for unit in units if unit != "seconds"]  # whole sixtieths of a larger unit
    could_be_hours_and_minutes = is_enough and max(fractions) < 0.595
    if len(units) == 1 and not could_be_hours_and_minutes:
        return units[0]
    findings.ask(
        "number_unit", gettext('What unit is a time such as "{texts}" in?').format(texts=texts[-1])
    )
    return units[0] if units else "minutes"


def _short_times_are_minutes(table: Table, stations: list[Station], parse: ReadTime) -> bool:
    def times_of(cells: Iterable[Given | None]) -> list[Time]:
        times = (parse(cell.text) for cell in cells if cell)
        return [time for time in times if time and time.seconds and time.form is not Form.NUMBER]

    points = [each for each in table.stations if not wording.is_start(each.name)]
    rows = [times_of(each.first_cell(runner) for each in points) for runner in table.sample]
    totals = [times_of([table.total.first_cell(runner)]) for runner in table.sample]
    times = list(chain(*rows, *totals))
    short = [time.seconds for time in times if time.form is Form.SHORT]
    full = [time.seconds for time in times if time.form is Form.DURATION]
    if not short or len(short) + len(full) < len(times):
        return False
    if not full:
        return _only_minutes_fit_the_distances(table, stations, parse)
    if max(short) < DAY and all(time.form is Form.SHORT for time in chain(*rows)) and any(rows):
        # These may be times of day beside a total, which they would overshoot as hours.
        return _only_minutes_fit_the_distances(table, stations, parse) or any(
            abs(seconds / 60 - total[0].seconds) <= len(row)
            for row, total in zip(rows, totals, strict=True)
            if row and total
            for seconds in (row[-1].seconds, sum(time.seconds for time in row))
        )

    def faults(divisor: int) -> int:
        """Times that run backwards, or past the runner's total, if short ones are so divided."""
        count = 0
        for row, total in zip(rows, totals, strict=True):
            seconds = [t.seconds / (divisor if t.form is Form.SHORT else 1) for t in row + total]
            count += sum(later < earlier for earlier, later in pairwise(seconds))
            count += sum(each > seconds[-1] + 60 for each in seconds) if total else 0
        return count

    if faults(60) != faults(1):
        return faults(60) < faults(1)
    # Times gain a third part when they pass an hour (59:10, 1:00:20) or a day (23:50, 24:10:00).
    return HOUR <= min(full) < 2 * HOUR and 6 * min(full) < max(short) < 60 * HOUR


def _only_minutes_fit_the_distances(table: Table, stations: list[Station], parse: ReadTime) -> bool:
    measured = [
        (station.km, seconds)
        for station in stations
        if station.km and (seconds := _median_of(station, table, parse, Form.SHORT))
    ]
    if not measured:
        return False
    (near_km, near_seconds), (far_km, far_seconds) = min(measured), max(measured)
    # The time between two points is the same for clock and elapsed times.
    could_be_clock = (
        far_km > near_km
        and far_seconds < DAY
        and _is_a_runners_pace((far_seconds - near_seconds) % DAY, far_km - near_km)
    )
    return _is_a_runners_pace(near_seconds / 60, near_km) and not could_be_clock

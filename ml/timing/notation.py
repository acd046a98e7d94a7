"""Settles how a table writes its times: 01/02/2024, 13:07 and 15.93 each have several readings."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from statistics import median

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.column_values import high, is_day_fraction, low, many, most, nearly_all, spread
from ml.timing.judging import is_human_pace, with_stored_course
from ml.timing.model import Point
from ml.timing.short_times import SHORTEST_RACE_SECONDS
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

_SECONDS_PER_UNIT = {"milliseconds": 0.001, "seconds": 1, "minutes": 60, "hours": HOUR, "days": DAY}
_SHORTEST_SPLIT_SECONDS = 4 * 60
_LONGEST_RACE_SECONDS = 100 * HOUR
_SPREADSHEET_DAYS_TO_1970 = 25_569
_SPREADSHEET_DATES = (36_526, 73_051)  # the years 2000 to 2100
_EARLIEST_UNIX_SECONDS = 1e9
_SAMPLED_TEXTS = 2000
_MILITARY_TIME = re.compile(r"[0-2]\d[0-5]\d")


def cell_parser(texts: Sequence[str], answers: Answers, findings: Findings) -> ReadTime:
    """Parses cells like these, with the year and the order of their dates settled."""
    texts = spread(texts, _SAMPLED_TEXTS)
    year = answers.start.year if answers.start else LEAP_YEAR
    if not answers.start and many(map(DATE_WITHOUT_YEAR.fullmatch, texts)):
        findings.ask("start", gettext("The file's dates have no year: when did the race start?"))
    month_first = _is_month_first([with_year(text, year) for text in texts], answers, findings)
    return cache(lambda text: parse_time(with_year(text, year), month_first))


def _is_month_first(texts: Sequence[str], answers: Answers, findings: Findings) -> bool:
    """The order of dates such as 01/02/2024 among the cells."""
    if answers.date_order:
        return answers.date_order == "month_first"
    matches = [
        match
        for text in texts
        if (match := NUMERIC_DATE.fullmatch(text)) and (match[2] != "." or len(text) > 8)
    ]
    # A date that few cells have may be a mistake.
    counts = Counter(match.group(1, 2, 3, 4) for match in matches)
    examples = {
        date: match[0]
        for match in matches
        if counts[date := match.group(1, 2, 3, 4)] > min(3, len(matches) / 50)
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
    if not many(map(NUMERIC_DATE.fullmatch, texts)):
        return False  # stray dates among other times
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


def time_reader(
    table: Table, parse: ReadTime, are_minutes: bool, answers: Answers, findings: Findings
) -> ReadTime:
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
        unit = _number_unit(table, stations, numbers, parse, answers, findings)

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


def _from_number(number: float, unit: str) -> Time | None:
    if unit == "milliseconds":
        number, unit = number / 1000, "seconds"
    if unit == "hhmm":
        hours, minutes = divmod(number, 100)
        is_on_a_clock = minutes < 60 and number <= 2400
        return Time(Form.CLOCK, hours * HOUR + minutes * 60) if is_on_a_clock else None
    if not number:
        return Time(Form.DURATION, 0.0)
    if unit in ("h.mm", "m.ss"):
        whole, sixtieths = divmod(round(number * 100), 100)
        seconds = (whole * 60 + sixtieths) * (60.0 if unit == "h.mm" else 1.0)
        return Time(Form.DURATION, seconds) if sixtieths < 60 else None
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


def _median_of(station: Station, table: Table, parse: ReadTime) -> float | None:
    times = table.times(station, parse).values()
    values = [time.seconds for time in times if time.form is Form.NUMBER and time.seconds]
    return median(values) if values else None


def _number_unit(
    table: Table,
    stations: list[Station],
    texts: list[str],
    parse: ReadTime,
    answers: Answers,
    findings: Findings,
) -> str:
    # The s of "Devil's Thumb" is no unit, so it takes most headers, or the total's.
    named = Counter(wording.unit_in(each.header, vocabulary.NUMBER_UNITS) for each in stations)
    usual = next((unit for unit, count in named.items() if count * 2 > len(stations)), "")
    if unit := wording.unit_in(table.total.header, vocabulary.NUMBER_UNITS) or usual:
        return unit
    # Radio operators log 08:30 as 0830, and nobody pads a count of minutes with a zero.
    if nearly_all(map(_MILITARY_TIME.fullmatch, texts)) and many(each[0] == "0" for each in texts):
        return "hhmm"
    numbers = sorted(time.seconds for text in texts if (time := parse(text)))
    middle = numbers[len(numbers) // 2]
    fractions = [number % 1 for number in numbers if number % 1]
    are_dates = _SPREADSHEET_DATES[0] < low(numbers) and high(numbers) < low(numbers) + 30
    if (are_dates and fractions) or most(map(is_day_fraction, texts)) or high(numbers) < 1.0:
        return "days"
    if middle > _EARLIEST_UNIX_SECONDS:
        return "seconds"
    medians = {
        station: value for station in stations if (value := _median_of(station, table, parse))
    }
    course = with_stored_course([Point(each.name, each.km) for each in medians], answers)
    measured = [(p.km, value) for p, value in zip(course, medians.values(), strict=True) if p.km]
    units = []
    for unit in ("seconds", "minutes", "hours", "milliseconds"):
        scale = _SECONDS_PER_UNIT[unit]
        if measured:
            km, value = min(measured)  # at the first point, a leg is also an elapsed time
            fits = is_human_pace(value * scale, km)
        else:
            fits = min(medians.values()) * scale >= _SHORTEST_SPLIT_SECONDS and (
                SHORTEST_RACE_SECONDS <= max(medians.values()) * scale <= _LONGEST_RACE_SECONDS
            )
        if fits:
            units.append(unit)
    is_enough = len(set(fractions)) >= 10
    if is_enough and nearly_all(abs(each * 60 - round(each * 60)) < 0.31 for each in fractions):
        units = [unit for unit in units if unit != "seconds"]  # whole sixtieths of a larger unit
    could_be_hours_and_minutes = is_enough and high(fractions) < 0.595
    if len(units) == 1 and not could_be_hours_and_minutes:
        return units[0]
    findings.ask(
        "number_unit", gettext('What unit is a time such as "{texts}" in?').format(texts=texts[-1])
    )
    return units[0] if units else "minutes"

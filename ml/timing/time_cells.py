"""Reads the time in one cell. What it counts from is for the whole table to show."""

import re
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from ml.timing import vocabulary
from ml.timing.wording import fold

LEAP_YEAR = 2000  # stands in for an unknown year, since it has every date
HOUR = 3600
DAY = 24 * HOUR
EPOCH = date(1970, 1, 1)


class Form(Enum):
    DURATION = auto()  # 26:30:15, 12h34, 1d 02:30:15; under 24 hours it may be a time of day
    SHORT = auto()  # 13:07, read as hours and minutes; it may be minutes and seconds
    NUMBER = auto()  # 15.93, kept as it is, since its unit is not known yet
    CLOCK = auto()  # 2:30 pm, Sat 14:30: surely a time of day
    DATED = auto()  # seconds from 1970 to what the wall clock showed
    DATE = auto()  # the same, with no time of day written


class Time(NamedTuple):
    form: Form
    seconds: float
    utc_offset_seconds: int | None = None
    weekdays: tuple[int, ...] = ()  # Monday is 0; across languages, "Do" fits more than one


_SIXTY = r"[0-5]\d"
_FRACTION = r"(?:[.,]\d{1,9})?"
PLAIN_TIME = re.compile(rf"(\d{{1,4}}):({_SIXTY}):({_SIXTY}{_FRACTION})", re.ASCII)
_DOTTED = re.compile(rf"(\d{{1,3}})\.({_SIXTY})[.:]({_SIXTY})")
_SHORT = re.compile(rf"(\d{{1,4}}):({_SIXTY})([.,]\d{{1,9}})?")
_UNITS = re.compile(
    rf"(?:pt)?(?:(\d{{1,4}}{_FRACTION}) ?(?:h|hrs?|hours?|std)\.?:? ?)?"
    rf"(?:(\d{{1,5}}{_FRACTION}) ?(?:m|mn|mins?|'|:|$)\.?:? ?)?"
    rf"(?:(\d{{1,7}}{_FRACTION}) ?(?:s|secs?|\"|''|$))?"
)
_DAYS = re.compile(
    r"(\d{1,2})(?: ?(?:d|j|t|g|days?|dias?|jours?|tage?|giorn[oi])\.?,? ?|[.:](?=\d\d:\d\d:))(\d.*)"
)
_NUMBER = re.compile(r"(\d{1,14}([.,]\d+)?|[.,]\d+)(e[+-]?\d\d?)?")
_PLAIN_NUMBER = re.compile(r"\d{1,14}(\.\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"\d{1,3}([,. '])\d{3}(\1\d{3})*(?!\1)[.,]\d+")
_MARKED_CLOCK = re.compile(r"(\d[\d:.,]*) ?(?:([ap])\.? ?m\.?|uhr|\(?\+\d ?[djtg]?\)?)")
_WEEKDAY = re.compile(r"([a-z]{2,10})\.?,? ?(\d.*|(?<= )[a-z]{3,10}\.? \d.*)")
_OFFSET = re.compile(r"(.*[\dm]) ?(?:z|utc|gmt|(?:utc|gmt)?([+-])([01]\d):?([0-5]\d)?)")
_THEN_TIME = r"(?:(?:t|,? |, ?)(\d.*))?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_THEN_TIME}")
NUMERIC_DATE = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_THEN_TIME}", re.IGNORECASE)
DATE_WITHOUT_YEAR = re.compile(r"(\d\d?([/.])\d\d?)\.?,? (\d\d?[:h]\d\d.*)")
_DAY_MONTH = re.compile(rf"(\d\d?)\.?[ -]([a-z]{{3,10}})\.?[ -](\d{{4}}|\d\d){_THEN_TIME}")
_MONTH_DAY = re.compile(rf"([a-z]{{3,10}})\.? (\d\d?),? (\d{{4}}){_THEN_TIME}")
# As C's ctime and Unix's date write it: Sat Jun 14 09:20:10 2025. Some chip readers add the date.
_YEAR_LAST = re.compile(r"([a-z]{3}) (\d\d?) (\d\d?:[\d:.]+) (\d{4})(?:-\d\d-\d\d)?")
_HALF = r"(--:--(?::--)?|(?:[A-Za-z]{2,3}\.? )?\d+[:h]\d\d[\d:.]*(?: ?[AaPp][Mm])?)"
_PAIR = re.compile(rf"{_HALF} ?[-–/] ?{_HALF}?|--:--(?::--)? ?/ ?{_HALF}")
_RANK_OR_LEG_AFTER_TIME = re.compile(r"(?<=:\d\d) ?\(\d[\d:./]*\)$")
_DIGIT = re.compile(r"\d")
_LONGEST_TIME = 60


def parse_time(text: str, month_first: bool = False) -> Time | None:
    """None for anything that is not a time, which includes negative times and 1:75:00."""
    if match := PLAIN_TIME.fullmatch(text):
        hours, minutes, seconds = match.groups()  # nearly every cell, so worth the shortest path
        return Time(
            Form.DURATION, int(hours) * HOUR + int(minutes) * 60 + float(seconds.replace(",", "."))
        )
    if len(text) > _LONGEST_TIME or not _DIGIT.search(text):
        return None
    if _PLAIN_NUMBER.fullmatch(text):
        return Time(Form.NUMBER, float(text))
    text = " ".join(fold(text).replace("’", "'").replace("′", "'").replace("”", '"').split())
    if not text.isascii():
        return None
    text = _RANK_OR_LEG_AFTER_TIME.sub("", text)
    if _THOUSANDS.fullmatch(text):
        whole, fraction = re.split(r"[.,](?=\d+$)", text)
        text = re.sub(r"\D", "", whole) + "." + fraction
    if _NUMBER.fullmatch(text):
        return Time(Form.NUMBER, float(text.replace(",", ".")))
    if (match := _WEEKDAY.fullmatch(text)) and (weekdays := _weekdays(match[1])):
        if time := _time_of_day(match[2]):
            return time._replace(weekdays=weekdays)
        if time := _dated(match[2], month_first):
            return time
    return _duration(text) or _time_of_day(text) or _dated(text, month_first)


def with_year(text: str, year: int) -> str:
    """Completes a time such as "6/24 5:00", and leaves any other as it is."""
    match = " " in text and DATE_WITHOUT_YEAR.fullmatch(text)
    return f"{match[1]}{match[2]}{year} {match[3]}" if match else text


def split_pair(text: str) -> tuple[str, str] | None:
    """The in and out of a cell such as 08:06:00-08:11:00."""
    match = _PAIR.fullmatch(text)
    return (match[1] or "", match[2] or match[3] or "") if match else None


def format_duration(seconds: float) -> str:
    """H:MM:SS, with hours past 24, and with thousandths only where there are any."""
    minutes, thousandths = divmod(round(abs(seconds) * 1000), 60_000)
    whole = f"{'-' * (seconds < 0)}{minutes // 60}:{minutes % 60:02}:{thousandths // 1000:02}"
    return f"{whole}.{thousandths % 1000:03}" if thousandths % 1000 else whole


def _seconds(hours: str | None, minutes: str | None, seconds: str | None) -> float:
    return _number(hours) * HOUR + _number(minutes) * 60 + _number(seconds)


def _number(text: str | None) -> float:
    return float(text.replace(",", ".")) if text else 0.0


def _duration(text: str) -> Time | None:
    if match := PLAIN_TIME.fullmatch(text.removesuffix("h").rstrip()) or _DOTTED.fullmatch(text):
        return Time(Form.DURATION, _seconds(*match.groups()))
    if match := _SHORT.fullmatch(text):
        if match[3]:  # only seconds have a fraction
            return Time(Form.DURATION, _seconds(None, match[1], match[2] + match[3]))
        return Time(Form.SHORT, _seconds(match[1], match[2], None))
    if text.endswith("h") and (match := _SHORT.fullmatch(text[:-1].rstrip())) and not match[3]:
        return Time(Form.DURATION, _seconds(match[1], match[2], None))
    if match := _DAYS.fullmatch(text):
        rest = _duration(match[2])
        if rest and rest.seconds < DAY:
            return Time(Form.DURATION, int(match[1]) * DAY + rest.seconds)
    if re.search(r"\d ?[hms']", text) and (match := _UNITS.fullmatch(text)):
        smaller_parts = [part for part in match.groups() if part][1:]
        if all(_number(part) < 60 for part in smaller_parts):
            return Time(Form.DURATION, _seconds(*match.groups()))
    return None


def _time_of_day(text: str) -> Time | None:
    marked = _MARKED_CLOCK.fullmatch(text)
    digits, half_day = marked.groups() if marked else (text, None)
    if marked and re.fullmatch(r"\d\d?(\.\d\d)?", digits):
        digits = digits.replace(".", ":") if "." in digits else f"{digits}:00"
    time = _duration(digits)
    if time is None or time.seconds > DAY or (half_day and time.seconds >= 13 * HOUR):
        return None
    if half_day:
        return Time(Form.CLOCK, time.seconds % (12 * HOUR) + 12 * HOUR * (half_day == "p"))
    return Time(Form.CLOCK, time.seconds)


def _dated(text: str, month_first: bool) -> Time | None:
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day, rest = match.groups()
    elif match := NUMERIC_DATE.fullmatch(text):
        day, _, month, year, rest = match.groups()
        if month_first:
            day, month = month, day
    elif match := _DAY_MONTH.fullmatch(text):
        day, month, year, rest = match.groups()
    elif match := _MONTH_DAY.fullmatch(text):
        month, day, year, rest = match.groups()
    elif match := _YEAR_LAST.fullmatch(text):
        month, day, rest, year = match.groups()
    else:
        return None
    offset = None
    if zoned := _OFFSET.fullmatch(rest or ""):
        rest = zoned[1]
        offset = int(_seconds(zoned[3], zoned[4], None)) * (-1 if zoned[2] == "-" else 1)
    clock = _time_of_day(rest or "0:00")
    try:
        calendar_day = date(int(year) + 2000 * (len(year) == 2), _month_number(month), int(day))
    except ValueError:
        return None
    if clock is None or not 1899 <= calendar_day.year < 2200:
        return None
    if calendar_day.year <= 1904:
        # A spreadsheet shows a duration of over a day as a date just after its own day zero.
        day_zero = date(1904, 1, 1) if calendar_day.year == 1904 else date(1899, 12, 31)
        return Time(Form.DURATION, max((calendar_day - day_zero).days, 0) * DAY + clock.seconds)
    seconds = (calendar_day - EPOCH).days * DAY + clock.seconds
    return Time(Form.DATED if rest else Form.DATE, seconds, offset)


def _weekdays(abbreviation: str) -> tuple[int, ...]:
    names = enumerate(vocabulary.WEEKDAYS)
    return tuple(place % 7 for place, name in names if name.startswith(abbreviation))


def _month_number(month: str) -> int:
    if month.isdigit():
        return int(month)
    names = enumerate(vocabulary.MONTHS, start=1)
    return next((number for number, prefixes in names if month.startswith(prefixes)), 0)

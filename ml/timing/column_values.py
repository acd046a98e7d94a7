"""What a column's values look like, from a sample of them, and how many of them are evidence."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ml.timing import wording
from ml.timing.time_cells import LEAP_YEAR, NUMERIC_DATE, Form, parse_time, split_pair, with_year

PROFILED_VALUES = 60
_MANY_VALUES = 1000
# A mistyped time, such as 1:75:00, still shows what its column is for.
_TIME_SHAPE = re.compile(r"\d+(:\d+)+")
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Values:
    """Counts over a spread of a column's different values, without placeholders and statuses."""

    count: int
    times: int
    numbers: list[float]
    has_blank_times: bool
    has_day_fractions: bool

    @property
    def are_times(self) -> bool:
        return self.times > 0 and self.times * 3 >= self.count - len(self.numbers)

    @property
    def are_numbers(self) -> bool:
        return len(self.numbers) * 2 > self.count and not self.times

    @property
    def are_decimals(self) -> bool:
        return self.are_numbers and many(number % 1 for number in self.numbers)


def spread(items: Sequence[_Item], count: int) -> Sequence[_Item]:
    """Up to about `count` items from the whole length, since files are often sorted."""
    return items[:: max(1, len(items) // count)]


def distinct_values(cells: Sequence[str]) -> list[str]:
    """In order. Of a long column that has many, only the first few and a spread of the rest."""
    some = dict.fromkeys([*cells[:PROFILED_VALUES], *spread(cells, 2 * _MANY_VALUES)])
    return list(filter(None, some if len(some) > _MANY_VALUES else dict.fromkeys(cells)))


def most(votes: Iterable[object]) -> bool:
    counted = list(map(bool, votes))
    return sum(counted) * 2 > len(counted)


def many(votes: Iterable[object]) -> bool:
    """More than a few mistakes could explain. In a tiny table, that is over a third."""
    counted = list(map(bool, votes))
    return sum(counted) >= max(4, len(counted) / 50) or sum(counted) * 3 > len(counted)


def nearly_all(votes: Iterable[object]) -> bool:
    return not many(not vote for vote in votes)


def low(values: Iterable[float]) -> float:
    """The least, but for the few that may be mistakes."""
    ordered = sorted(values)
    return ordered[min(len(ordered) // 4, max(3, len(ordered) // 50))]


def high(values: Iterable[float]) -> float:
    return -low(-value for value in values)


def is_written_time(text: str) -> bool:
    time = parse_time(with_year(text, LEAP_YEAR))
    return time is not None and time.form not in (Form.NUMBER, Form.DATE)


def is_day_fraction(text: str) -> bool:
    """A time that lost its format in a spreadsheet has more decimals than anyone would type."""
    whole, _, decimals = text.replace(",", ".").partition(".")
    return len(whole) == 1 and len(decimals) >= 5 and (whole + decimals).isdigit()


def profile(distinct: list[str]) -> Values:
    count, times, numbers = 0, 0, []
    for text in spread(distinct, PROFILED_VALUES):
        whole = with_year(text, LEAP_YEAR)
        time = parse_time(whole)
        if not time and NUMERIC_DATE.fullmatch(whole):
            time = parse_time(whole, month_first=True)
        if text == "0" or (not time and (wording.is_placeholder(text) or wording.status_in(text))):
            continue
        count += 1
        if time and time.form is Form.NUMBER and not is_day_fraction(text):
            numbers.append(time.seconds)
        elif (
            (time and time.form is not Form.DATE) or split_pair(text) or _TIME_SHAPE.fullmatch(text)
        ):
            times += 1
    # A few stray times do not make times of a column of numbers.
    times *= times * 4 >= len(numbers)
    has_blank_times = any(text.startswith("--:") for text in distinct[:5])
    has_day_fractions = many(map(is_day_fraction, spread(distinct, PROFILED_VALUES)))
    return Values(count, times, numbers, has_blank_times, has_day_fractions)

"""Tells which columns of plain numbers are times, and not ranks, ages or scores."""

from itertools import pairwise

from ml.timing import vocabulary, wording
from ml.timing.column_values import PROFILED_VALUES, Values, high, low, spread
from ml.timing.model import Meaning, unnamed_header
from ml.timing.point_columns import Draft
from ml.timing.sections import Section
from ml.timing.time_cells import parse_time

_LONGEST_STEP = 15  # from one point's time to the next, as a multiple


def names_a_station(header: str) -> bool:
    return wording.mentions(header, vocabulary.STATION_WORDS | vocabulary.LEG_WORDS)


def looks_like_point(header: str) -> bool:
    has_number = any(map(str.isdigit, wording.words(header)))
    return (
        wording.is_finish(header)
        or wording.km_in(header) is not None
        or (names_a_station(header) and (has_number or len(wording.words(header)) == 1))
    )


def find_times_in_numbers(drafts: list[Draft], values: list[Values], section: Section) -> None:
    """Plain numbers are times only in a file that writes its times no other way."""
    both = list(zip(drafts, values, strict=True))
    written_out = [each for draft, each in both if draft.is_time and each.are_times]
    if written_out:
        # Day fractions count as written out, but round ones such as 0.25 show no sign of it.
        in_days = any(each.has_day_fractions for each in written_out)
        for draft, each in both:
            # "Chip" may head the chips' codes and not their times.
            has_no_times = each.count and not each.times
            if draft.meaning is Meaning.TOTAL and has_no_times and not draft.is_told:
                draft.meaning = Meaning.IGNORED
            elif in_days and not draft.meaning and each.are_decimals and high(each.numbers) < 10:
                draft.meaning = Meaning.TIME_IN
        return
    open_columns = [(draft, each) for draft, each in both if not draft.meaning and each.are_numbers]
    for draft, each in open_columns:
        if (
            (wording.split_side(draft.header)[1] and low(each.numbers) > 20)
            or looks_like_point(draft.header)
            or wording.is_start(draft.header)
            or wording.unit_in(draft.header, vocabulary.NUMBER_UNITS)
            or wording.mentions(draft.header, vocabulary.CLOCK_WORDS - {"day"})
            or wording.mentions(draft.header, vocabulary.TIME_WORDS - {"de", "di"})
        ):
            draft.meaning = Meaning.TIME_IN
    known = [draft for draft, each in both if draft.is_time and each.are_numbers]
    named = [draft for draft, _ in open_columns if draft.header != unnamed_header(draft.number)]
    ordered = sorted(
        {each.number: each for each in known + named}.values(),
        key=lambda each: (each.meaning is Meaning.TOTAL, each.number),
    )
    route = _longest_route(ordered, section)
    if len(route) < 3 and not any(draft.is_time for draft in route):
        route = []
    for draft, each in open_columns:
        if draft in route or (known and each.are_decimals and draft in named):
            draft.meaning = Meaning.TIME_IN


def _longest_route(drafts: list[Draft], section: Section) -> list[Draft]:
    """The most columns of numbers along which runners go forward, the fast ones staying ahead."""
    rows = spread(section.rows, PROFILED_VALUES)
    numbers = [
        [time.seconds if (time := parse_time(row[draft.number - 1])) else 0 for row in rows]
        for draft in drafts
    ]

    def follows(earlier: list[float], later: list[float]) -> bool:
        pairs = [pair for pair in zip(earlier, later, strict=True) if all(pair)]
        if not pairs or sum(a <= b < _LONGEST_STEP * a for a, b in pairs) < 0.8 * len(pairs):
            return False
        agree = [(a < c) == (b < d) for (a, b), (c, d) in pairwise(pairs)]
        return len(agree) < 5 or sum(agree) > 0.65 * len(agree)

    routes: list[list[Draft]] = []
    for index, draft in enumerate(drafts):
        near = range(max(index - 6, 0), index)
        before = (routes[each] for each in near if follows(numbers[each], numbers[index]))
        routes.append([*max(before, key=len, default=[]), draft])
    return max(routes, key=len, default=[])

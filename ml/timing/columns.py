"""Works out what each column holds, from its header and its values."""

from itertools import pairwise

from ml.timing import vocabulary, wording
from ml.timing.answers import Answers
from ml.timing.column_values import PROFILED_VALUES, Values, profile, spread
from ml.timing.model import Column, Meaning
from ml.timing.point_columns import Draft, name_points
from ml.timing.sections import Section, told_meaning, unnamed_header
from ml.timing.time_cells import Form, parse_time

_SAMPLE_VALUES = 3


def understand_columns(section: Section, answers: Answers) -> list[Column]:
    distinct = [[cell for cell in dict.fromkeys(cells) if cell] for cells in section.columns]
    values = [profile(cells) for cells in distinct]
    drafts = [
        _first_reading(number, header, each, told_meaning(header, answers))
        for number, (header, each) in enumerate(zip(section.headers, values, strict=True), start=1)
    ]
    _choose_bib(drafts, section)
    if not any(draft.is_own for draft in drafts):
        for draft, each in zip(drafts, values, strict=True):
            has_starts = any(other.meaning is Meaning.START_TIME for other in drafts)
            if (
                draft.meaning is Meaning.WAVE
                and each.are_times
                and not (draft.is_told or has_starts)
            ):
                draft.meaning = Meaning.START_TIME  # the waves go by their starts
        _find_labelled_times(drafts, values)
        _find_points_with_misleading_names(drafts, section)
        _find_times_in_numbers(drafts, values)
        _find_points_without_times(drafts, values)
        _find_point_names(drafts, section, values)
    name_points(drafts)
    return [
        Column(
            draft.number,
            draft.header,
            tuple(cells[:_SAMPLE_VALUES]),
            draft.meaning or Meaning.IGNORED,
            draft.point,
        )
        for draft, cells in zip(drafts, distinct, strict=True)
    ]


def _first_reading(number: int, header: str, values: Values, told: Meaning | None) -> Draft:
    point, own_side = wording.split_own_header(header)
    if own_side:
        return Draft(number, header, told or own_side, point, is_own=True, is_told=bool(told))
    if told:
        return Draft(number, header, told, is_told=True)
    meaning = wording.header_meaning(header)
    if header == unnamed_header(number):
        meaning = None
    elif values.are_times:
        if meaning in (None, Meaning.POINT, Meaning.LAP, Meaning.DATE, Meaning.DISTANCE) or (
            wording.phrase(header) in vocabulary.UNUSED_HEADERS
        ):
            meaning = Meaning.TIME_IN
    elif wording.mentions(header, vocabulary.RANK_WORDS) and (
        meaning is None or wording.phrase(header) in vocabulary.RANK_WORDS
    ):
        meaning = Meaning.RANK
    return Draft(number, header, meaning)


def _choose_bib(drafts: list[Draft], section: Section) -> None:
    """One column is the bib. Of the other kinds that cannot repeat, the first is used as well."""
    if all(draft.meaning is not Meaning.BIB for draft in drafts):
        for draft, cells in zip(drafts, section.columns, strict=True):
            counts_rows = len(cells) > 10 and all(
                cell == str(number) for number, cell in enumerate(cells, start=1)
            )
            if not draft.meaning and wording.is_doubtful_bib(draft.header) and not counts_rows:
                draft.meaning = Meaning.BIB
    seen = set()
    for draft in sorted(drafts, key=lambda draft: not draft.is_told):
        if draft.meaning in seen and draft.meaning in (Meaning.BIB, Meaning.NAME, Meaning.RACE):
            draft.meaning = Meaning.IGNORED
        seen.add(draft.meaning)


def _names_a_station(header: str) -> bool:
    return wording.mentions(header, vocabulary.STATION_WORDS | vocabulary.LEG_WORDS)


def _looks_like_point(header: str) -> bool:
    has_number = any(map(str.isdigit, wording.words(header)))
    return (
        wording.is_finish(header)
        or wording.km_in(header) is not None
        or (_names_a_station(header) and (has_number or len(wording.words(header)) == 1))
    )


def _find_labelled_times(drafts: list[Draft], values: list[Values]) -> None:
    """Finds columns of point names that each have a column of times beside them."""
    labels = [
        index
        for index, draft in enumerate(drafts)
        if draft.meaning in (None, Meaning.POINT)
        and _names_a_station(draft.header)
        and values[index].count
    ]
    for step in (1, -1):
        pairs = [
            (drafts[index], drafts[index + step])
            for index in labels
            if 0 <= index + step < len(drafts) and values[index + step].are_times
        ]
        if len(pairs) > 1:
            for draft in drafts:
                if draft.meaning is Meaning.TIME_IN and not draft.is_told:
                    draft.meaning = Meaning.IGNORED  # paces, gaps and the finish on the clock
            for index in labels:
                if 0 <= index + step < len(drafts):
                    drafts[index].meaning = Meaning.POINT
                    if not drafts[index + step].is_told:
                        drafts[index + step].meaning = Meaning.TIME_IN
            return


def _find_points_with_misleading_names(drafts: list[Draft], section: Section) -> None:
    """Times that lie between those on either side are a point's, even at "Pacer Junction"."""
    for left, draft, right in zip(drafts, drafts[1:], drafts[2:], strict=False):
        is_flanked = left.meaning is Meaning.TIME_IN and right.meaning is Meaning.TIME_IN
        if is_flanked and draft.meaning and not (draft.is_told or draft.is_time):
            rows = (
                [
                    time
                    for cell in row[left.number - 1 : right.number]
                    if (time := parse_time(cell)) and time.form is not Form.NUMBER
                ]
                for row in spread(section.rows, PROFILED_VALUES)
            )
            # A pace of 6:00 is not six hours between times that have seconds.
            rising = [
                row[0].seconds < row[1].seconds < row[2].seconds
                and row[1].form in (row[0].form, row[2].form)
                for row in rows
                if len(row) == 3
            ]
            if sum(rising) > 0.9 * len(rising):
                draft.meaning = Meaning.TIME_IN


def _find_times_in_numbers(drafts: list[Draft], values: list[Values]) -> None:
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
            elif in_days and not draft.meaning and each.are_decimals and max(each.numbers) < 10:
                draft.meaning = Meaning.TIME_IN
        return
    open_columns = [(draft, each) for draft, each in both if not draft.meaning and each.are_numbers]
    for draft, _ in open_columns:
        if (
            _looks_like_point(draft.header)
            or wording.is_start(draft.header)
            or wording.unit_in(draft.header, vocabulary.NUMBER_UNITS)
            or wording.mentions(draft.header, vocabulary.CLOCK_WORDS - {"day"})
        ):
            draft.meaning = Meaning.TIME_IN
    known = [each for draft, each in both if draft.is_time and each.are_numbers]
    decimals = [each for _, each in open_columns if each.are_decimals]
    rising = all(min(one.numbers) < min(other.numbers) for one, other in pairwise(decimals))
    has_bib = any(draft.meaning is Meaning.BIB for draft in drafts)
    if not known and not (has_bib and len(decimals) > 2 and rising):
        return
    are_whole = not any(each.are_decimals for each in known or decimals)
    for draft, each in open_columns:
        # Among decimal times, whole numbers are ranks and ages, unless they lie between times.
        neighbours = drafts[max(draft.number - 2, 0) : draft.number + 1]
        is_whole_time = are_whole and min(each.numbers) > 20 and any(n.is_time for n in neighbours)
        if draft.header != unnamed_header(draft.number) and (each.are_decimals or is_whole_time):
            draft.meaning = Meaning.TIME_IN
    if are_whole:
        _extend_leftwards(open_columns, drafts)


def _extend_leftwards(open_columns: list[tuple[Draft, Values]], drafts: list[Draft]) -> None:
    for draft, each in reversed(open_columns):
        following = drafts[draft.number : draft.number + 1]
        if following and following[0].meaning is Meaning.TIME_IN and min(each.numbers) > 20:
            draft.meaning = Meaning.TIME_IN


def _find_points_without_times(drafts: list[Draft], values: list[Values]) -> None:
    """A point that nobody has reached, or whose cells are all bad, is known by its company."""
    undecided = [
        index
        for index, draft in enumerate(drafts)
        if not draft.meaning and draft.header != unnamed_header(draft.number)
    ]
    filled = [
        index
        for index, draft in enumerate(drafts)
        if draft.meaning is not Meaning.RANK and (values[index].count or draft.is_time)
    ]
    points = {index for index in filled if drafts[index].meaning is Meaning.TIME_IN}
    for index in undecided:
        header, each = drafts[index].header, values[index]
        before = max((other for other in filled if other < index), default=None)
        after = min((other for other in filled if other > index), default=None)
        follows_point = before in points and not wording.is_finish(drafts[before or 0].header)
        if each.count:
            is_point = wording.is_finish(header) or (
                after in points and (follows_point or _looks_like_point(header))
            )
            is_point &= not each.are_numbers
        else:
            is_point = follows_point and (after in points or after is None)
            is_point |= each.has_blank_times or (wording.is_start(header) and after in points)
            is_point |= _looks_like_point(header)
        if is_point:
            drafts[index].meaning = Meaning.TIME_IN


def _find_point_names(drafts: list[Draft], section: Section, values: list[Values]) -> None:
    """Finds the names of points in a long file or a course list, under any header."""
    by_meaning = {draft.meaning: draft for draft in reversed(drafts)}
    distance = by_meaning.get(Meaning.DISTANCE)
    if Meaning.BIB not in by_meaning:
        is_course = Meaning.CUTOFF in by_meaning or (
            distance and len(set(section.columns[distance.number - 1])) == len(section.rows)
        )
        if is_course and by_meaning.keys().isdisjoint({Meaning.POINT, Meaning.FIRST_NAME}):
            names = (
                draft
                for draft, each in zip(drafts, values, strict=True)
                if draft.meaning in (None, Meaning.NAME, Meaning.RANK) and not each.are_numbers
            )
            if name := next(names, None):
                name.meaning = Meaning.POINT
        return
    bibs = section.columns[by_meaning[Meaning.BIB].number - 1]
    runners = len(set(bibs))
    time_columns = sum(draft.is_time for draft in drafts)
    if Meaning.POINT not in by_meaning and 0 < time_columns <= 3 and runners * 1.3 < len(bibs):
        candidates = [
            (len(set(cells)), draft.number)
            for draft, cells, each in zip(drafts, section.columns, values, strict=True)
            if (
                draft.meaning in (None, Meaning.DISTANCE) or wording.phrase(draft.header) == "place"
            )
            and not (draft.is_told or each.are_times)
            and runners * 1.3 < len(set(zip(bibs, cells, strict=True)))
            and len(set(cells)) < len(cells)
        ]
        if candidates:
            drafts[min(candidates)[1] - 1].meaning = Meaning.POINT
    # Beside a runner, a distance says which race they entered.
    is_long = any(draft.meaning in (Meaning.POINT, Meaning.LAP) for draft in drafts)
    if distance and distance.meaning is Meaning.DISTANCE and not (is_long or distance.is_told):
        is_race = Meaning.RACE not in by_meaning and not values[distance.number - 1].are_decimals
        distance.meaning = Meaning.RACE if is_race else Meaning.IGNORED

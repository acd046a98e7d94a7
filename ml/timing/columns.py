"""Works out what each column holds, from its header and its values."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from ml.timing import vocabulary, wording
from ml.timing.answers import Answers
from ml.timing.column_values import PROFILED_VALUES, Values, distinct_values, most, profile, spread
from ml.timing.details import detail_in
from ml.timing.model import NAMES, Column, Meaning, unnamed_header
from ml.timing.number_columns import find_times_in_numbers, looks_like_point, names_a_station
from ml.timing.point_columns import Draft, name_points
from ml.timing.sections import Section, told_meaning
from ml.timing.time_cells import Form, parse_time

_SAMPLE_VALUES = 3


def understand_columns(section: Section, answers: Answers) -> list[Column]:
    distinct = list(map(distinct_values, section.columns))
    values = [
        # Under Altitude, 1500m is metres and not minutes.
        profile([cell.removesuffix("m") for cell in cells] if is_height else cells)
        for cells, is_height in zip(
            distinct, map(wording.height_meaning, section.headers), strict=True
        )
    ]
    drafts = [
        _first_reading(number, header, each, told_meaning(header, answers), section.has_header)
        for number, (header, each) in enumerate(zip(section.headers, values, strict=True), start=1)
    ]
    for draft, cells in zip(drafts, distinct, strict=True):
        # First, since a number such as 06.12.34.56.78 can look like a time.
        if not draft.is_told and detail_in(draft.header, cells) is Meaning.EMERGENCY_PHONE:
            draft.meaning = Meaning.EMERGENCY_PHONE
    _choose_bib(drafts, section, values)
    if not section.is_own_export and not any(draft.is_own for draft in drafts):
        for draft, each in zip(drafts, values, strict=True):
            has_starts = any(other.meaning is Meaning.START_TIME for other in drafts)
            if (
                draft.meaning is Meaning.WAVE
                and each.are_times
                and not (draft.is_told or has_starts)
            ):
                draft.meaning = Meaning.START_TIME  # the waves go by their starts
        _find_gun_time(drafts, values)
        _find_labelled_times(drafts, values)
        _find_points_with_misleading_names(drafts, section)
        find_times_in_numbers(drafts, values, section)
        _find_points_without_times(drafts, values)
        _find_point_names(drafts, section, values)
    for draft, cells in zip(drafts, distinct, strict=True):
        if draft.meaning in (None, Meaning.IGNORED, Meaning.RANK) and not draft.is_told:
            draft.meaning = detail_in(draft.header, cells) or draft.meaning
        if draft.is_time:
            times = filter(None, map(parse_time, spread(cells, 10)))
            seconds = [each.seconds / (60 if each.form is Form.SHORT else 1) for each in times]
            draft.usual_seconds = median(seconds or [0.0])
            draft.cells = section.columns[draft.number - 1]
    name_points(drafts, _has_a_row_per_passage(drafts, section))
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


def _first_reading(
    number: int, header: str, values: Values, told: Meaning | None, has_header: bool
) -> Draft:
    point, own_side = wording.split_own_header(header)
    if own_side:
        return Draft(number, header, told or own_side, point, is_own=True, is_told=bool(told))
    if told:
        return Draft(number, header, told, is_told=True)
    meaning = wording.header_meaning(header)
    if header == unnamed_header(number):
        meaning = Meaning.TIME_IN if values.are_times and not has_header else None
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


def _choose_bib(drafts: list[Draft], section: Section, values: list[Values]) -> None:
    """One column is the bib. Of the other kinds that cannot repeat, the first is used as well."""
    if section.rows and not section.is_own_export and any(each.are_times for each in values):
        for draft in drafts:
            if draft.meaning is Meaning.BIB and not any(section.columns[draft.number - 1]):
                draft.meaning = Meaning.IGNORED
    if all(draft.meaning is not Meaning.BIB for draft in drafts):
        has_names = any(draft.meaning in NAMES for draft in drafts)
        is_by_time = any(
            each.are_times and _rises(cells)
            for each, cells in zip(values, section.columns, strict=True)
        )
        for draft, cells in zip(drafts, section.columns, strict=True):
            if draft.meaning:
                continue
            counts_rows = most(cell == str(number) for number, cell in enumerate(cells, start=1))
            # A long file in order of bibs also rises, but repeats each many times.
            is_rank = counts_rows or (_rises(cells) and len(set(cells)) > len(cells) / 3)
            if is_by_time and (has_names or len(cells) > 10) and is_rank:
                draft.meaning = Meaning.RANK
            elif wording.is_doubtful_bib(draft.header) and not (counts_rows and len(cells) > 10):
                draft.meaning = Meaning.BIB
    seen = set()
    for draft in sorted(drafts, key=lambda draft: not draft.is_told):
        if draft.meaning in seen and draft.meaning in (Meaning.BIB, Meaning.NAME, Meaning.RACE):
            draft.meaning = Meaning.IGNORED
        seen.add(draft.meaning)


def _rises(cells: Sequence[str]) -> bool:
    """Whether the rows are sorted by this column, though each category may begin again."""
    times = [time.seconds for cell in cells[:PROFILED_VALUES] if (time := parse_time(cell))]
    steps = [later >= earlier for earlier, later in pairwise(times)]
    return len(set(times)) > 2 and sum(steps) >= 0.85 * len(steps)


def _identities(drafts: list[Draft], section: Section) -> Sequence[str] | None:
    """The bibs, or else the names."""
    for meaning in (Meaning.BIB, Meaning.NAME):
        for draft in drafts:
            if draft.meaning is meaning:
                return section.columns[draft.number - 1]
    return None


def _has_a_row_per_passage(drafts: list[Draft], section: Section) -> bool:
    """Whether runners come again and again, each time with another point or lap."""
    labels = [each for each in drafts if each.meaning in (Meaning.POINT, Meaning.LAP)]
    if not labels or not (runners := _identities(drafts, section)):
        return False
    visits = set(zip(runners, *(section.columns[each.number - 1] for each in labels), strict=True))
    return len(set(runners)) * 1.3 < len(visits)


def _find_gun_time(drafts: list[Draft], values: list[Values]) -> None:
    """Beside "Chip time", "Clock time" is what the race's clock showed, and no time of day."""
    headed = {wording.phrase(draft.header): draft for draft in drafts}
    clock, chip = headed.get("clocktime"), headed.get("chiptime")
    if clock and chip and not clock.is_told and all(d.meaning is not Meaning.POINT for d in drafts):
        clock.meaning = Meaning.IGNORED if values[chip.number - 1].are_times else Meaning.TOTAL


def _find_labelled_times(drafts: list[Draft], values: list[Values]) -> None:
    """Finds columns of point names that each have a column of times beside them."""
    labels = [
        index
        for index, draft in enumerate(drafts)
        if draft.meaning in (None, Meaning.POINT)
        and names_a_station(draft.header)
        and values[index].count
    ]
    # Orienteering software heads only the first few pairs.
    while labels and (more := labels[-1] + 2) + 1 < len(drafts):
        if drafts[more + 1].header != unnamed_header(more + 2) or not values[more + 1].are_times:
            break
        labels.append(more)
    for step in (1, -1):
        pairs = [
            (drafts[index], drafts[index + step])
            for index in labels
            if 0 <= index + step < len(drafts) and values[index + step].are_times
        ]
        if len(pairs) > 1:
            for draft in drafts:
                if draft.meaning is Meaning.TIME_IN and not draft.is_told:
                    # The others are paces, gaps and the finish on the clock.
                    is_start = wording.is_start(draft.header)
                    draft.meaning = Meaning.START_TIME if is_start else Meaning.IGNORED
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
                after in points and ((follows_point and each.count < 3) or looks_like_point(header))
            )
            is_point &= not each.are_numbers
        else:
            is_point = follows_point and (after in points or after is None)
            is_point |= each.has_blank_times or (wording.is_start(header) and after in points)
            is_point |= looks_like_point(header)
        if is_point:
            drafts[index].meaning = Meaning.TIME_IN


def _find_point_names(drafts: list[Draft], section: Section, values: list[Values]) -> None:
    """Finds the names of points in a long file or a course list, under any header."""
    by_meaning = {draft.meaning: draft for draft in reversed(drafts)}
    distance = by_meaning.get(Meaning.DISTANCE)
    bibs = _identities(drafts, section)
    if bibs is None or not (Meaning.BIB in by_meaning or any(each.is_time for each in drafts)):
        is_course = Meaning.CUTOFF in by_meaning or (
            distance and len(set(section.columns[distance.number - 1])) == len(section.rows)
        )
        for draft in drafts if is_course else ():
            if not draft.is_told:
                draft.meaning = wording.height_meaning(draft.header) or draft.meaning
        if is_course and by_meaning.keys().isdisjoint({Meaning.POINT, Meaning.FIRST_NAME}):
            names = (
                draft
                for draft, each in zip(drafts, values, strict=True)
                if draft.meaning in (None, Meaning.NAME, Meaning.RANK) and not each.are_numbers
            )
            if name := next(names, None):
                name.meaning = Meaning.POINT
        return
    # A bib that comes again under another name is another runner, and no further passage.
    named = [section.columns[each.number - 1] for each in drafts if each.meaning in NAMES]
    runners = max(len(set(bibs)), sum(map(all, set(zip(bibs, *named, strict=True)))))
    if any(draft.is_time for draft in drafts) and runners * 1.3 < len(bibs):
        _choose_point_column(drafts, section, values, bibs)
    # Beside a runner, a distance says which race they entered.
    is_long = any(draft.meaning in (Meaning.POINT, Meaning.LAP) for draft in drafts)
    if distance and distance.meaning is Meaning.DISTANCE and not (is_long or distance.is_told):
        is_alone = sum(draft.meaning in (Meaning.RACE, Meaning.DISTANCE) for draft in drafts) == 1
        is_race = is_alone and not values[distance.number - 1].are_decimals
        distance.meaning = Meaning.RACE if is_race else Meaning.IGNORED


def _choose_point_column(
    drafts: list[Draft], section: Section, values: list[Values], bibs: Sequence[str]
) -> None:
    """Points tell a runner's rows apart, and are about as many as the longest route has."""
    most_points = 1.5 * max(Counter(bibs).values())
    columns = list(zip(drafts, section.columns, values, strict=True))
    for draft, cells, each in columns:
        if draft.meaning is Meaning.POINT:
            if draft.is_told or not each.are_numbers or len(set(cells)) <= most_points:
                return
            draft.meaning = None  # "Split" may head a rank
    # With laps, a place must tell apart rows that the lap does not.
    laps = next((cells for draft, cells, _ in columns if draft.meaning is Meaning.LAP), bibs)
    keys = list(zip(bibs, laps, strict=True))
    candidates = [
        (len(set(cells)) > most_points, -visits, each.are_numbers, len(set(cells)), draft.number)
        for draft, cells, each in columns
        if draft.meaning in (None, Meaning.DISTANCE) or wording.phrase(draft.header) == "place"
        if not (draft.is_told or each.are_times) and len(set(cells)) < len(cells)
        if len(set(keys)) * 1.3 < (visits := len(set(zip(keys, cells, strict=True))))
    ]
    if candidates:
        drafts[min(candidates)[-1] - 1].meaning = Meaning.POINT

"""Finds rows whose times stand one column too far to the right.

An unquoted comma does that, and once a spreadsheet has saved the file, only the times show it.
"""

from dataclasses import replace
from itertools import compress
from statistics import median

from ml.timing.column_values import spread
from ml.timing.model import Runner
from ml.timing.sections import Section
from ml.timing.times import seconds_of

_SAMPLED_RUNNERS = 300
# A runner takes about the same multiple of the usual time to every point. This bounds the ratio
# of their largest multiple to their smallest.
_STEADY = 1.2


def _seconds_by_column(runner: Runner) -> dict[int, float]:
    return {
        cell.column: seconds
        for split in runner.splits
        for seconds, cell in zip(split[1:3], split[3:5], strict=True)
        if seconds and cell
    }


def _lack_the_first_time(runners: list[Runner], column: int) -> list[bool]:
    point, side = next(
        (split.point, side)
        for runner in spread(runners, _SAMPLED_RUNNERS)
        for split in runner.splits
        for side, cell in enumerate(split[3:5])
        if cell and cell.column == column
    )
    return (~(seconds_of(runners, [point])[side][:, 0] > 0)).tolist()


def shifted_rows(runners: list[Runner]) -> dict[int, int]:
    """For a wide table: each such row's number, and that of the column its times should start in.

    The row has no first time, and its pace is steady only if each time is for the column before.
    """
    sample = [
        row for each in spread(runners, _SAMPLED_RUNNERS) if (row := _seconds_by_column(each))
    ]
    columns = sorted({column for row in sample for column in row})
    whole = [row for row in sample if columns[0] in row]
    # Where many have no first time, they are on a shorter course.
    if len(columns) < 3 or len(sample) - len(whole) > max(1, len(sample) / 10):
        return {}
    seconds = {each: [row[each] for row in whole if each in row] for each in columns}
    usual = {each: median(seconds[each]) for each in columns if seconds[each]}

    def unsteadiness(row: dict[int, float], shift: int) -> float:
        multiples = [row[each] / usual[each - shift] for each in row if each - shift in usual]
        return max(multiples) / min(multiples) if len(multiples) > 1 else 1.0

    found = {}
    for runner in compress(runners, _lack_the_first_time(runners, columns[0])):
        if min(row := _seconds_by_column(runner), default=0) == columns[0] + 1:
            as_given, moved = unsteadiness(row, 0), unsteadiness(row, 1)
            if as_given > max(_STEADY, moved**2) and moved < _STEADY:
                found[runner.row] = columns[0]
    return found


def moved_back(section: Section, shifted: dict[int, int]) -> Section:
    rows = [
        [*row[: column - 1], *row[column:], ""] if (column := shifted.get(number)) else row
        for number, row in zip(section.row_numbers, section.rows, strict=True)
    ]
    return replace(section, rows=rows)

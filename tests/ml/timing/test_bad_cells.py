"""No single cell decides anything: bad cells planted in real files change only themselves."""

import csv
import io
import random

import pytest

from ml.timing import Answers, Meaning, TimeKind, read_timing
from ml.timing.column_values import spread
from ml.timing.grid import read_sheets
from tests.ml.timing.samples import at
from tests.ml.timing.test_real_files import TIMED_FILES
from tests.shared_data import shared

BAD_CELLS = ["", "x", "#REF!", "0", "0:00:00", "0:00:01", "0:07", "12:30", "31:10", "59:59"]
BAD_CELLS += ["1:02:03", "11:11:11", "23:59:59", "25:00:00", "999:00:00", "1:75:00", "-1:00:00"]
BAD_CELLS += ["15.93", "0.512345", "1430", "45444.5", "1717279200", "2:30 PM", "Sat 14:30"]
BAD_CELLS += ["2024-06-01T08:00Z", "01/02/2024 08:00", "6/24 5:00", "1d 02:00:00"]
RUNNERS = 40  # with so few, each bad cell weighs more than in the whole file
ROUNDS = 4


def readings(timing):
    return {
        (given.row, given.column, side): (split.point, seconds)
        for runner in timing.runners
        for split in runner.splits
        for side, (given, seconds) in enumerate(
            ((split.in_given, split.in_seconds), (split.out_given, split.out_seconds))
        )
        if given
    }


def check(path, answers, rounds=ROUNDS):
    rows = read_sheets(path.read_bytes())[0].rows
    rows = rows[:3] + list(spread(rows[3:], RUNNERS))

    def read(table):
        text = io.StringIO()
        csv.writer(text).writerows(table)
        return read_timing(text.getvalue().encode(), answers, path.name)

    clean, chance = read(rows), random.Random(path.name)
    before = readings(clean)
    assert before and not clean.questions
    starts = {key[:2] for key, (_, seconds) in before.items() if seconds == 0}
    totals = [each.number for each in clean.columns if each.meaning is Meaning.TOTAL]
    cells = sorted(
        {key[:2] for key in before} | {(r.row, n) for r in clean.runners for n in totals}
    )
    for _ in range(rounds):
        count = chance.randint(1, 3) if len(clean.runners) > 9 else 1
        planted = {cell: chance.choice(BAD_CELLS) for cell in chance.sample(cells, count)}
        spoilt = [list(row) for row in rows]
        for (row, column), text in planted.items():
            spoilt[row - 1][column - 1] = text
        timing = read(spoilt)
        after = readings(timing)
        assert (timing.questions, timing.points) == ([], clean.points), planted
        # A runner's times count from their start, and legs add up, so those rows may change.
        is_legs = clean.time_kind is TimeKind.LEG
        dependent = {cell[0] for cell in planted if is_legs or cell in starts}
        changed = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
        assert not {key for key in changed if key[:2] not in planted and key[0] not in dependent}, (
            planted
        )


@pytest.mark.parametrize("with_start", [False, True])
@pytest.mark.parametrize("name", TIMED_FILES)
def test_in_timers_exports(name, with_start):
    check(shared(f"timing/{name}"), Answers(at(TIMED_FILES[name]) if with_start else None))


def test_in_whole_races():
    paths = sorted(shared("races").glob("*_times.csv"))
    assert paths
    for path in paths:
        check(path, Answers(), rounds=2)

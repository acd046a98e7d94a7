"""Small files of the kinds that were once misread, however they are saved."""

import csv
import io
import json
from datetime import datetime

import pytest

from ml.timing import Answers, Status, read_timing
from ml.timing.time_cells import DAY, Form, parse_time
from tests.ml.timing.samples import workbook
from tests.shared_data import shared

# The fair question, and the answer with which the times must then be right.
ASKED = {
    "bib_with_leading_zeros.csv": ("leading_zeros", {"leading_zeros": "same"}),
    "empty_bib_column.csv": ("columns", {"columns": {"Chip": "bib"}}),
    "results_without_header.tsv": ("columns", {"columns": {"Column B": "bib"}}),
    "unknown_language_header.csv": ("columns", {"columns": {"Rajtszam": "bib"}}),
}
# A sheet has no trailing separator to show the shift.
ASKED_OF_A_SHEET = {"comma_in_name_shifts_a_dnf.csv": ("shifted_rows", {"shifted_rows": "move"})}
STATUSES = {
    "Ridge.csv": {"1": Status.UNSTATED},
    "comma_in_name_shifts_a_dnf.csv": {"2": Status.UNSTATED, "3": Status.FINISHED},
    "numbered_points_and_retirements.csv": {"1": Status.FINISHED, "2": Status.DNF},
    "status_words.csv": {"2": Status.DNF, "3": Status.DNF, "4": Status.DNS},
}
POINT_COUNTS = {
    "header_repeated_as_footer.csv": 4,
    "lap_rows_with_two_time_columns.csv": 3,
    "leg_columns_beside_clock_times.csv": 4,
    "numbered_points_and_retirements.csv": 4,
    "pace_columns_become_points.csv": 3,
    "repeat_without_lap_number.csv": 3,
    "results_without_header.tsv": 3,
    "splits_in_plain_seconds.csv": 3,
    "time_in_separate_unit_columns.csv": 1,
}
SAVED_AS = {
    "semicolons": (";", "cp1252"),
    "tabs": ("\t", "utf-16"),
    "bars": ("|", "utf-8-sig"),
    "commas": (",", "utf-8"),
}


def answers_in(arguments):
    options = dict(zip(arguments[::2], arguments[1::2], strict=True))
    answers = {key[2:].replace("-", "_"): value for key, value in options.items()}
    if "start" in answers:
        answers["start"] = datetime.fromisoformat(answers["start"])
    if "column" in answers:
        answers["columns"] = dict([answers.pop("column").split("=")])
    return answers


def typed(cell):
    """As a spreadsheet takes a cell in, but for what would lose its meaning, such as 007."""
    time = parse_time(cell)
    if time and time.form is Form.DURATION and cell.count(":") == 2 and " " not in cell:
        return time.seconds / DAY, "[h]:mm:ss"
    is_number = time and time.form is Form.NUMBER and (cell[0] != "0" or cell[:2] in ("0", "0."))
    return time.seconds if is_number else cell


def saved(name, form):
    text = shared(f"timing/reported/{name}").read_text()
    if form == "as it is":
        return text.encode()
    if not name.endswith("sv"):
        return text.encode(SAVED_AS.get(form, ("", "utf-8"))[1])
    separator = max(",;\t", key=text.splitlines()[0].count)
    rows = list(csv.reader(io.StringIO(text), delimiter=separator))
    if form == "xlsx":
        return workbook(Results=[list(map(typed, row)) for row in rows])
    output = io.StringIO()
    csv.writer(output, delimiter=SAVED_AS[form][0]).writerows(rows)
    return output.getvalue().encode(SAVED_AS[form][1])


def seconds_at(timing, who, point):
    """The finish and a lone station go by whatever the file calls them."""
    names = [each.name for each in timing.points]
    last = names[-1] if point in ("Finish", "station") else None
    name = last or next(each for each in sorted(names, key=len) if point in each)
    (runner,) = (each for each in timing.runners if who in (each.bib, each.name))
    return next(split.in_seconds for split in runner.splits if split.point == name)


@pytest.mark.parametrize("form", ["as it is", *SAVED_AS, "xlsx"])
def test_each_gives_its_right_answer_or_a_fair_question(form):
    expected = json.loads(shared("timing/reported/expected.json").read_bytes())
    asked = ASKED | (ASKED_OF_A_SHEET if form == "xlsx" else {})
    for name, facts in expected.items():
        data, answers = saved(name, form), answers_in(facts["args"])
        timing = read_timing(data, Answers(**answers), name)
        if name in asked:
            assert [each.field for each in timing.questions] == [asked[name][0]], name
            timing = read_timing(data, Answers(**answers | asked[name][1]), name)
        assert timing.questions == [], name
        for who, point, seconds in facts["times"]:
            assert seconds_at(timing, who, point) == pytest.approx(seconds), (name, who, point)
        statuses = {runner.bib: runner.status for runner in timing.runners}
        assert STATUSES.get(name, {}).items() <= statuses.items(), name
        assert len(timing.points) == POINT_COUNTS.get(name, len(timing.points)), name

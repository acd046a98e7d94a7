"""Whole readings, held against what is true of any race."""

import random

import pytest

from ml.timing import TimeKind
from ml.timing.time_cells import DAY, format_duration
from tests.ml.timing.samples import HOUR, asked, at, hours, names, preview, read

POINTS = ["Ford", "Ridge", "Hut", "Lake", "Col", "Finish"]
START = at("2024-06-01T18:00")


def field(runners=12):
    """Each runner's seconds at each point, over about a day."""
    chance, rows = random.Random(3), []
    for _ in range(runners):
        slowness, seconds, row = chance.uniform(0.8, 1.3), 0, []
        for usual_hours in (2, 4, 3, 5, 2, 4):
            seconds += round(usual_hours * HOUR * slowness * chance.uniform(0.9, 1.1))
            row.append(seconds)
        rows.append(row)
    return rows


FIELD = field()
SERIES = {
    "elapsed": lambda row, at: format_duration(row[at]),
    "clock": lambda row, at: format_duration((row[at] + 18 * HOUR) % DAY),
    "leg": lambda row, at: format_duration(row[at] - [0, *row][at]),
    "gap": lambda row, at: format_duration(row[at] - min(other[at] for other in FIELD)),
    "pace": lambda row, at: format_duration(round(row[at] / (20 * (at + 1))))[2:],
    "seconds": lambda row, at: str(row[at]),
    "minutes": lambda row, at: f"{row[at] / 60:.2f}",
}


def table(*series, points=POINTS, order=range(6)):
    """The second series is under a word of no known language."""
    columns = [(at, kind, " qux" * n) for at in order for n, kind in enumerate(series)]
    lines = [["Bib", *(points[at] + word for at, _, word in columns)]]
    lines += [
        [str(bib), *(SERIES[kind](row, at) for at, kind, _ in columns)]
        for bib, row in enumerate(FIELD, start=101)
    ]
    return "\n".join(map(",".join, lines))


def seconds(timing):
    return [[split.in_seconds for split in runner.splits] for runner in timing.runners]


@pytest.mark.parametrize(
    "series",
    [
        ("elapsed", "leg"),
        ("clock", "leg"),
        ("elapsed", "gap"),
        ("elapsed", "pace"),
        ("elapsed", "clock"),
    ],
    ids="-".join,
)
def test_columns_that_follow_from_others_are_left_out_and_named(series):
    timing = read(table(*series), start=START)
    assert (names(timing), seconds(timing)) == (POINTS, FIELD)
    assert timing.left_out == [f"{point} qux" for point in POINTS]
    assert all(header in timing.problems[0].sentence for header in timing.left_out)


def test_a_column_that_the_user_calls_a_point_stays_one():
    timing = preview(table("elapsed", "leg"), columns={"Col qux": "time_in"})
    assert "Col qux" in names(timing)


@pytest.mark.parametrize("unit", ["seconds", "minutes"])
def test_plain_numbers_that_go_forward_are_times_under_any_header(unit):
    points = ["Ford", "Devil's Thumb", "Hut", "Lake", "Col", "Village"]
    timing = read(table(unit, points=points))
    assert (names(timing), seconds(timing)) == (points, FIELD)


@pytest.mark.parametrize("order", [(0, 2, 3, 4, 5, 1), (4, 5, 0, 2, 3, 1)], ids=["stray", "a-z"])
def test_points_are_put_in_the_order_of_the_times_and_that_is_reported(order):
    timing = read(table("elapsed", order=order))
    assert (names(timing), seconds(timing)) == (POINTS, FIELD)
    assert "not in course order" in timing.problems[0].sentence


IMPOSSIBLE = "Bib,Hut (16.9 km),Finish\n1,0:01:58,3:00:00\n2,0:02:10,3:30:00\n3,0:02:30,4:00:00"


def test_a_reading_with_impossible_paces_is_a_question():
    timing = preview(IMPOSSIBLE)
    (question,) = timing.questions
    assert "16.9 km in 0:01:58" in question.sentence and question.field == "implausible"
    assert timing.first_rows[:2] == [
        ["Bib", "Hut (16.9 km)", "Finish"],
        ["1", "0:01:58", "3:00:00"],
    ]
    assert names(read(IMPOSSIBLE, columns={"Hut (16.9 km)": "ignored"})) == ["Finish"]
    accepted = read(IMPOSSIBLE, implausible="accept")
    assert (seconds(accepted)[0][0], accepted.problems[0].field) == (118, "implausible")


def test_one_impossible_split_is_reported_and_decides_nothing():
    timing = read(IMPOSSIBLE.replace("0:02:", "1:42:"))
    assert list(map(str, timing.problems)) == [
        'Row 2, column 2 (B): "0:01:58" at Hut (16.9 km) is too fast to be true for 16.9 km.'
    ]


@pytest.mark.parametrize(
    "course", [{"point_km": {"hut": 80}}, {"point_cutoff_seconds": {"Hut": 14 * HOUR}}], ids=str
)
def test_the_stored_course_judges_a_reading_too(course):
    text = "Bib,Hut,Finish\n1,0:11:00,0:30:00\n2,0:12:00,0:35:00"
    assert (asked(text), asked(text, **course)) == ([], ["implausible"])


@pytest.mark.parametrize(("km", "expected"), [(5, 0.3), (100, 18)])
def test_the_stored_course_shows_the_unit_of_short_times(km, expected):
    text = "Bib,Name,Finish\n1,A,18:00\n2,B,36:00"
    assert hours(read(text, point_km={"Finish": km}))["1"] == [expected]


def test_totals_that_the_splits_contradict_are_a_question():
    text = "Bib,Hut,Finish,Total\n1,1:00:00,3:00:00,9:00:00\n2,1:10:00,3:30:00,9:40:00"
    assert "contradict the totals" in preview(text).questions[0].sentence


def test_the_only_reading_that_fits_the_totals_is_taken():
    rows = ["1,0:50:00,1:10:00,1:30:00,3:38:00", "2,0:55:00,1:20:00,1:45:00,4:09:00"]
    timing = read("\n".join(["Bib,Hut,Col,Finish,Total", *rows]), start=at("2024-06-01T00:00"))
    assert (timing.time_kind, hours(timing)["1"][-1]) == (TimeKind.LEG, 3.5)
    assert "only way that fits" in timing.problems[0].sentence


def test_one_typo_does_not_turn_hours_into_minutes_even_without_distances():
    rows = ["1,2:00,18:10,19:45:10", "2,2:15,21:20,23:10:44", "3,2:30,31:10,29:20:30"]
    assert hours(read("\n".join(["Bib,Ford,Lake,Finish", *rows])))["1"][0] == 2


def test_a_finish_list_in_minutes_is_known_by_those_who_pass_the_hour():
    cells = [f"{minutes}:10" for minutes in range(20, 60)]
    rows = [f"{bib},A,{cell}" for bib, cell in enumerate([*cells, "1:00:47", "1:01:12"], start=50)]
    assert seconds(read("\n".join(["Bib,Name,Time", *rows])))[0] == [1210]
    assert asked("\n".join(["Bib,Name,Time", *rows[:-1]])) == ["short_times"]


@pytest.mark.parametrize("column", [1, 3])
def test_a_mistyped_clock_time_or_start_moves_no_other_time(column):
    rows = [line.split(",") for line in table("clock").splitlines()]
    rows = [
        [row[0], "18:00:00" if number else "Start", *row[1:]] for number, row in enumerate(rows)
    ]
    rows[1][column] = "11:40:00"
    read_back = seconds(read("\n".join(map(",".join, rows))))[0]
    assert read_back[-4:] == FIELD[0][-4:]


def test_live_standings_finish_nobody():
    rows = ["1,A,1:00:00,2:00:00,2:00:00", "2,B,1:10:00,,1:10:00", "3,C,1:20:00,,1:20:00"]
    timing = read("\n".join(["Bib,Name,Hut,Col,Time", *rows]))
    assert [runner.status for runner in timing.runners] == [""] * 3
    timing = read("Bib,Name,Last checkpoint,Time\n1,A,Finish,4:00:00\n2,B,Hut,1:10:00")
    assert [runner.status for runner in timing.runners] == ["finished", ""]


def test_not_started_is_no_dns_while_nobody_has_finished():
    assert read("Bib,Status,Hut\n1,,1:00:00\n2,Not started,").runners[1].status == ""


def test_a_bib_with_and_without_zeros_is_a_question_unless_the_names_differ():
    text = "Bib,Name,Hut,Col\n7,,1:00:00,\n007,Ann,,2:00:00"
    assert asked(text) == ["leading_zeros"]
    assert hours(read(text, leading_zeros="same")) == {"7": [1, 2]}
    assert list(hours(read(text, leading_zeros="different"))) == ["7", "007"]
    assert list(hours(read(text.replace("7,,1", "7,Ben,1")))) == ["7", "007"]


def test_laps_are_no_answer_for_a_wide_file():
    text = "Bib,Hut,Col\n1,1:00:00,2:00:00\n1,3:00:00,4:00:00"
    assert preview(text, repeats="laps").questions[0].choices == ("first", "last")


@pytest.mark.parametrize(
    ("text", "cause", "bibs"),
    [
        (
            "1,138,Team A,Finished,1:10:00\n2,16,Team B,Finished,1:20:00",
            "no header row",
            "Column B",
        ),
        ("Név,Rajtszám,Idő\nA,138,1:10:00\nB,16,1:20:00", "No header is a known word", "Rajtszám"),
        ("Bib,Card,Name,Time\n,138,A,1:10:00\n,16,B,1:20:00", "bib column is empty", "Card"),
    ],
)
def test_it_asks_which_column_has_the_bibs(text, cause, bibs):
    (question,) = preview(text).questions
    assert cause in question.sentence and bibs in question.choices
    assert hours(read(text, columns={bibs: "bib"})) == {"138": [1.1667], "16": [1.3333]}


def test_without_bibs_runners_go_by_name():
    timing = read("#,Name,Time\n1,A,1:00:00\n2,B,2:00:00\n3,C,3:00:00")
    assert [(each.bib, each.name) for each in timing.runners] == [("", "A"), ("", "B"), ("", "C")]
    assert "matched by name" in timing.problems[0].sentence


def test_a_column_of_times_after_the_finish_is_a_question():
    text = "Bib,Hut,Finish,Before\n1,3:00:00,15:00:00,16:10:00\n2,3:25:00,17:40:00,17:00:00"
    assert preview(text).questions[0].choices == ("Before",)
    assert hours(read(text, columns={"Before": "ignored"}))["1"] == [3, 15]

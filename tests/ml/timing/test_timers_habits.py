"""What timers' exports do in the wild: printed pages, odd columns, and totals for everyone."""

import json

import pytest

from ml.errors import InputError
from tests.ml.timing.samples import asked, at, hours, names, preview, read

PAGE = """\
                              Page {page}
    HILL RACE, SATURDAY 1 JUNE 2024, 9:00 AM
Place No.  Name            Guntime Nettime Pace
{rule}
"""
SHIFTED = """
    Bib,Name,Club,Ford,Ridge,Finish,
    1,Ann Holt,Hill AC,1:00:00,2:00:00,3:00:00,
    2,Ben Moss,Jr.,{cells}
    3,Cora Vale,Hill AC,1:30:00,3:00:00,4:30:00,
    4,Dan Low,Hill AC,1:15:00,2:30:00,4:00:00,
"""


@pytest.mark.parametrize("rule", ["===== ==== =============== ======= ======= =====", ""])
def test_printed_pages_keep_their_columns_among_titles_and_notes(rule):
    text = PAGE.format(page=1, rule=rule)
    text += "    1  202 Ann Holt        1:00:05 1:00:00  5:08\n"
    text += "New record, which was 1:01:40 since 2007\n"
    text += "    2   17 Ben Moss        1:30:20 1:30:00  7:42\n"
    text += PAGE.format(page=2, rule=rule)
    text += "    3 1045 Cora Vale       2:01:00 2:00:00 10:16\n"
    text += "    4    9 Dan Low         3:01:00 3:00:00 15:24\n"
    timing = read(text.encode())
    assert hours(timing) == {"202": [1], "17": [1.5], "1045": [2], "9": [3]}
    assert timing.races == []
    assert [each.name for each in timing.runners[:2]] == ["Ann Holt", "Ben Moss"]


@pytest.mark.parametrize(
    ("cells", "moved"),
    [
        (",1:15:00,2:30:00,", [1.25, 2.5, None]),
        ("Hill AC,1:15:00,2:30:00,3:45:00", [1.25, 2.5, 3.75]),
    ],
)
def test_a_row_that_a_saved_sheet_keeps_shifted_is_a_question(cells, moved):
    text = SHIFTED.format(cells=cells)
    assert asked(text) == ["shifted_rows"]
    timing = read(text, shifted_rows="move")
    assert hours(timing)["2"] == moved
    assert [(each.row, each.field) for each in timing.problems] == [(3, "shifted_rows")]
    assert hours(read(text, shifted_rows="keep"))["2"] == [None, 1.25, 2.5]


def test_a_runner_who_was_missed_at_the_first_point_is_no_question():
    assert hours(read(SHIFTED.format(cells=",1:45:00,2:45:00,")))["2"] == [None, 1.75, 2.75]


@pytest.mark.parametrize("dropped", [1, 3])
@pytest.mark.parametrize("status", ["DNF", ""])
def test_the_total_of_someone_who_stopped_is_no_finish(dropped, status):
    text = "Bib,CP1,CP2,Time,Status\n1,1:00:00,2:00:00,4:00:00,\n2,1:30:00,3:00:00,5:30:00,\n"
    text += "".join(f"{n},1:{n}5:00,,1:{n}5:00,{status}\n" for n in range(3, 3 + dropped))
    timing = read(text)
    assert (hours(timing)["1"], hours(timing)["3"][1:]) == ([1, 2, 4], [None, None])
    # With no status for those who stopped, these may be live standings.
    first = "finished" if status else ""
    assert [each.status for each in timing.runners] == [first] * 2 + [status] * dropped


RANKED = "Bib,Nr,Sted,Split,Time\n" + "".join(
    f"{bib},{number},{place},{bib * 10 - number},{number}:{bib}0:00\n"
    for bib in (1, 2, 3)
    for number, place in enumerate(("Ford", "Hut", "Ridge"), start=1)
)


def test_points_are_the_column_that_all_runners_share_whatever_another_is_headed():
    assert names(read(RANKED)) == ["Ford", "Hut", "Ridge"]


def test_most_runners_going_back_each_at_another_point_is_a_question():
    rows = [[f"{point + 1}:{bib}0:00" for point in range(12)] for bib in range(5)]
    for bib, row in enumerate(rows):
        row[2 * bib], row[2 * bib + 1] = row[2 * bib + 1], row[2 * bib]
    text = "Bib," + ",".join(f"CP{n}" for n in range(1, 13)) + "\n"
    text += "".join(f"{bib + 1},{','.join(row)}\n" for bib, row in enumerate(rows))
    assert asked(text) == ["implausible"]


def test_a_number_that_repeats_down_a_long_file_is_no_rank():
    rows = (f"{bib},N{bib},P{n},{n}:{bib}0:00" for bib in (3, 4) for n in range(1, 10))
    assert list(hours(read("Number,Name,CP,Time\n" + "\n".join(rows)))) == ["3", "4"]


def test_naming_the_names_settles_a_file_without_bibs():
    text = "1,Ann Holt,32,3:00:00\n2,Ben Moss,31,4:00:00\n"
    assert asked(text) == ["columns"]
    assert read(text, columns={"Column B": "name"}).runners[1].name == "Ben Moss"


def test_the_days_of_a_stage_race_are_a_question():
    text = "Bib,Day 1,Day 2\n1,5:00:00,6:00:00\n2,5:30:00,7:00:00\n"
    assert asked(text) == ["time_kind"]
    assert hours(read(text, time_kind="leg"))["1"] == [5, 11]


def test_controls_go_on_past_the_end_of_the_header():
    text = "Stno;Control1;Punch1;Control2;Punch2;(may be more) ...\n"
    for bib, count in ((1, 2), (2, 2), (3, 2), (4, 5), (5, 5)):
        text += f"{bib};" + ";".join(f"3{n};{n}:00:00" for n in range(1, count + 1)) + "\n"
    assert hours(read(text))["5"] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "text",
    [
        "Bib,Hut,Finish\n7,1:00:00 (1:00:00),3:00:00 (2:00:00)",
        "Bib,Hut ms,Finish ms\n7,3600000,10800000",
        "ナンバー,記録,第1関門\n7,3:00:00,1:00:00",
        "Numer startowy;Schronisko;Czas;Tempo\n7;1:00:00;3:00:00;4:30",
        "Numero de peito;Abrigo;Tempo bruto;Tempo líquido\n7;1:00:00;3:00:20;3:00:00",
        json.dumps({bib: {"Hut": "1:00:00", "Finish": "3:00:00"} for bib in ("7", "8")}),
    ],
)
def test_other_ways_to_write_a_runner(text):
    assert hours(read(text))["7"] == [1, 3]


def test_the_distances_of_a_runners_splits_name_no_race():
    splits = [{"name": "Hut", "distance": 9, "time": "1:00:00"}]
    splits += [{"name": "Finish", "distance": 30, "time": "3:00:00"}]
    assert read(json.dumps([{"bib": 7, "splits": splits}])).races == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age,gender,split,final\n33,M,1:05:38,2:08:51", "neither bibs nor names"),
        ("Checkpoint,101,102\nHut,7:10,7:30\nFinish,11:00,12:10", "a column for each runner"),
        ("1*Holt, Ann*4:48.5*23:54.4\n2*Moss, Ben*4:48.6*23:54.9", "run together"),
    ],
)
def test_a_question_that_no_answer_could_settle_is_a_refusal(text, cause):
    with pytest.raises(InputError, match=cause):
        preview(text)


@pytest.mark.parametrize(
    ("header", "course"), [("Hut (lap 2)", {}), ("Hut again", {"Hut again": 30})]
)
def test_a_second_visit_is_a_point_however_evenly_the_field_runs(header, course):
    rows = (f"{n},1:0{n}:00,2:0{n}:00,3:0{n}:00,4:0{n}:00" for n in range(1, 9))
    timing = read(f"Bib,Hut,Col,{header},Finish\n" + "\n".join(rows), point_km=course)
    assert names(timing) == ["Hut", "Col", header, "Finish"]


def test_a_comma_in_every_name_is_a_question():
    text = "Bib,Name,Ford,Finish\n1,Holt, Ann,1:00:00,3:00:00\n2,Moss, Ben,1:10:00,3:40:00"
    assert [each.choices for each in preview(text).questions] == [("Column E",)]


def test_a_finish_ahead_of_its_splits_is_no_twelve_hour_clock():
    text = "Bib,Finish Time,Aid 1,Aid 2\n5,9:00:00,2:00:00,5:00:00\n9,10:00:00,2:30:00,6:00:00"
    assert hours(read(text))["5"] == [2, 5, 9]


def test_a_start_on_the_wrong_date_is_a_question():
    text = "Bib,Hut\n1,2024-09-10 17:10\n2,2024-09-10 19:10"
    assert asked(text, start=at("2023-09-10T10:00")) == ["implausible"]
    assert asked(text, start=at("2024-09-10T10:00")) == []


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["52.45", "1.04.20", "1.15.00"], [3165, 3860, 4500]),
        (["17:10:45", "24:24:88", "31:02:70"], [1030.45, 1464.88, 1862.7]),
    ],
)
def test_other_cells_explain_an_odd_notation(cells, seconds):
    rows = (f"{bib},N{bib},{cell}" for bib, cell in enumerate(cells, start=5))
    timing = read("Bib,Name,Time\n" + "\n".join(rows))
    assert [each.splits[0].in_seconds for each in timing.runners] == seconds


def test_a_dated_out_goes_with_the_dated_in_and_not_with_the_cumulative_time():
    text = """
        bib,point,datetime_in,datetime_out,cumulative_time
        1,Start,,2024-06-01 18:00:00,
        1,Ford,2024-06-01 19:00:00,2024-06-01 19:15:00,1:00:00
        1,Hut,2024-06-02 02:00:00,2024-06-02 02:30:00,8:00:00
        2,Start,,2024-06-01 18:00:00,
        2,Ford,2024-06-01 19:30:00,2024-06-01 19:45:00,1:30:00
        2,Hut,2024-06-02 04:00:00,2024-06-02 04:15:00,10:00:00
    """
    times = hours(read(text))
    assert times["1"][1:] == [(1, 1.25), (8, 8.5)]
    assert times["2"][1:] == [(1.5, 1.75), (10, 10.25)]


@pytest.mark.parametrize(("chip", "expected"), [("", 5.5), ("5:15:00", 5.25)])
def test_clock_time_beside_chip_time_is_the_gun_time(chip, expected):
    timing = read(f"Bib,Name,Clock Time,Chip Time\n7,Ann Holt,5:30:00,{chip}\n")
    assert hours(timing) == {"7": [expected]}
    assert timing.runners[0].status == "finished"


def test_different_runners_with_one_bib_ask_for_the_column_that_tells_their_races_apart():
    text = """
        Sex,Edition,Bib,Name,Finish
        F,IV,1,Ann Holt,3:00:00
        M,IV,2,Ben Moss,4:00:00
        M,V,1,Dan Low,3:30:00
        F,V,2,Cora Vale,4:30:00
    """
    question = preview(text).questions[0]
    assert (question.field, question.choices) == ("columns", ("Edition",))
    assert hours(read(text, columns={"Edition": "race"}, race="V")) == {"1": [3.5], "2": [4.5]}


def test_minutes_and_seconds_with_a_dot_are_a_choice():
    text = "Bib,Name,Time\n1,Ann Holt,40.30\n2,Ben Moss,49.30\n"
    assert "m.ss" in preview(text).questions[0].choices
    assert hours(read(text, number_unit="m.ss")) == {"1": [0.675], "2": [0.825]}


def test_a_markdown_table_loses_its_rule_and_its_gaps_to_the_winner():
    text = """
        | Name      | Time    | Strata  | Ford    | Ridge   |
        |:----------|--------:|---------|---------|---------|
        | Ann Holt  | 3:00:00 | 0:10:00 | 0:15:00 | 2:00:00 |
        | Ben Moss  | 3:30:00 | 0:40:00 | 0:21:00 | 2:15:00 |
        | Cora Vale | 4:00:00 | 1:10:00 | 0:18:00 | 2:45:00 |
        | Dan Low   | 5:00:00 | 2:10:00 | 0:30:00 | 3:00:00 |
    """
    timing = read(text)
    assert names(timing) == ["Ford", "Ridge", "Time"]
    assert [each.name for each in timing.runners] == [
        "Ann Holt",
        "Ben Moss",
        "Cora Vale",
        "Dan Low",
    ]


@pytest.mark.parametrize(
    ("cells", "bibs"),
    [
        (["7", "1,000", "1,204"], ["7", "1000", "1204"]),
        (["7", "1.000", "1.204"], ["7", "1000", "1204"]),
        (["7", "1\xa0000", "1\xa0204"], ["7", "1000", "1204"]),
        (["7.000", "12.000", "1204.000"], ["7", "12", "1204"]),
    ],
)
def test_bibs_lose_a_spreadsheets_number_format(cells, bibs):
    timing = read("Bib;Hut\n" + "".join(f"{cell};26:10:00\n" for cell in cells))
    assert [runner.bib for runner in timing.runners] == bibs

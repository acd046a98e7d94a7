"""Headers, columns and the shapes of tables."""

import pytest

from ml.errors import InputError
from ml.timing import Layout, Meaning, Point
from tests.ml.timing.samples import HOUR, asked, at, hours, names, preview, read


@pytest.mark.parametrize(
    "header",
    [
        "Place,Bib #,First name,Last name,Hut In,Hut Out,Pos,Finish,Gap",
        "PUESTO,DORSAL,NOMBRE,APELLIDOS,Hut entrada,Hut salida,POS.,META,DIFERENCIA",
        "Clt,N° dossard,Prénom,Nom,Arrivée Hut,Départ Hut,Rang,Arrivée,Écart",
        "Platz,Start-Nr.,Vorname,Name,Hut (an),Hut (ab),Platz,Ziel,Rückstand",
        "pos,pettorale,nome,cognome,Hut - arrivo,Hut - partenza,pos,traguardo,distacco",
        "rank,bibNumber,first_name,last_name,Hut_time_in,Hut_time_out,Hut rank,finish,time_diff",
    ],
)
def test_it_reads_headers_in_five_languages(header):
    timing = read(f"{header}\n1,M4,Runner,A,1:00:00,1:15:00,3,4:00:00,0:10:00")
    assert names(timing) == ["Hut", header.split(",")[7]]
    assert (timing.runners[0].name, hours(timing)) == ("Runner A", {"M4": [(1, 1.25), 4]})


def test_it_skips_titles_repeated_headers_and_totals():
    timing = read("""
        Results of the race
        Date:,2024-06-01

        Bib,Name,Hut,Finish
        0,Runner A,1:00:00,3:00:00
        BIB,NAME,HUT,FINISH
        00,Runner B,2:00:00,5:00:00
        Total,,3:00:00,8:00:00
    """)
    assert hours(timing) == {"0": [1, 3], "00": [2, 5]}
    assert [problem.row for problem in timing.problems] == [8]


@pytest.mark.parametrize(
    "header", [",,Hut,,Finish\nBib,Name,In,Out,In", "Bib,Name,Hut,,Finish\n,,In,Out,Time"]
)
def test_it_joins_a_header_of_two_rows(header):
    timing = read(f"{header}\n1,Runner A,1:00:00,1:15:00,4:00:00")
    assert (names(timing), hours(timing)) == (["Hut", "Finish"], {"1": [(1, 1.25), 4]})


def test_points_may_be_named_like_other_columns():
    points = ["Windy Gap", "Pacer Junction", "Place du Lac", "Dry Fork Out", "Top", "Dry Fork In"]
    times = ",".join(f"{hour}:00:00" for hour in range(1, 7))
    assert names(read(f"Bib,{','.join(points)}\n1,{times}")) == points


def test_points_that_nobody_has_reached_are_kept():
    timing = read("Bib,Team,Hut,Lake,Ridge,Col,Notes\n1,,1:00:00,,3:00:00,,")
    assert names(timing) == ["Hut", "Lake", "Ridge", "Col"]
    assert timing.runners[0].status == ""


def test_only_one_reading_of_a_point_is_used():
    timing = read("Bib,Hut leg,Hut,Hut pace,Col leg,Col\n1,1:00:00,1:00:00,6:00,0:30:00,1:30:00")
    assert (names(timing), hours(timing)) == (["Hut", "Col"], {"1": [1, 1.5]})


def test_a_total_is_the_finish_only_where_no_point_is():
    assert names(read("Bib,Time,Hut,Town\n1,4:00:00,1:00:00,4:00:00")) == ["Hut", "Town"]
    assert names(read("Bib,Time,Hut,Col\n1,4:00:00,1:00:00,2:00:00")) == ["Hut", "Col", "Time"]


@pytest.mark.parametrize("order", ["Finish,Col,Hut", "Finish,Hut,Col"])
def test_it_puts_columns_in_course_order(order):
    times = {"Hut": "1:00:00", "Col": "2:00:00", "Finish": "20:00:00"}
    timing = read(f"Bib,{order}\n1,{','.join(times[name] for name in order.split(','))}")
    assert (names(timing), hours(timing)) == (list(times), {"1": [1, 2, 20]})


def test_unused_columns_never_reach_the_runners():
    timing = read("""
        Bib,Name,Address,Born,Registered,Price,Distance
        1,Runner A,1 Some Road,1980-05-04,2024-01-02 10:00,85.50,50K
    """)
    assert (timing.layout, timing.races, timing.points) == (Layout.ENTRANTS, ["50K"], [])
    # Of a date of birth only the year is kept, for the category.
    assert not any(text in repr(timing.runners) for text in ("Road", "05", "2024", "85"))
    assert (timing.columns[2].sample, timing.columns[2].meaning) == (("1 Some Road",), "ignored")


def test_the_user_can_say_what_any_column_is():
    text = "Plate,Who,Hut,Nap,X,Y\n1,Runner A,1:00:00,0:20:00,2:00:00,2:15:00"
    told = {"PLATE": "bib", "Who": "name", "Nap": "ignored", "Y": Meaning.TIME_OUT}
    timing = read(text, columns=told, point_names={"X": "Col"})
    assert (names(timing), hours(timing)) == (["Hut", "Col"], {"1": [1, (2, 2.25)]})
    assert timing.runners[0].name == "Runner A"


def test_it_reads_statuses_wherever_they_are():
    timing = read("""
        Place,Bib,Hut,Finish,Status
        1,1,1:00:00,3:00:00,
        DSQ,2,1:00:00,3:00:00,OK
        ,3,1:00:00,Abandon,
        ,4,,,did not start
        ,5,1:00:00,,asleep
    """)
    assert [runner.status for runner in timing.runners] == ["finished", "DSQ", "DNF", "DNS", ""]
    assert [(problem.row, problem.column) for problem in timing.problems] == [(6, 5)]


@pytest.mark.parametrize("cell", ["1:75:00", "about 2", "-1:00:00", "#REF!", "12"])
def test_a_bad_cell_is_reported_and_is_no_time(cell):
    timing = read(f"Bib,Hut,Finish\n1,1:00:00,3:00:00\n\n2,{cell},4:00:00\n3,0,0:00:00")
    assert hours(timing) == {"1": [1, 3], "2": [None, 4], "3": [None, None]}
    assert list(map(str, timing.problems)) == [
        f'Row 4, column 2 (B): "{cell}" at Hut is not a time.'
    ]


@pytest.mark.parametrize(("point", "cell"), [("Hut", "1:75:00"), ("Aid 1", "soon")])
def test_a_point_with_only_bad_cells_is_still_a_point(point, cell):
    timing = read(f"Bib,{point},Finish\n1,{cell},3:00:00")
    assert (names(timing), timing.problems[0].column) == ([point, "Finish"], 2)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("2,B, Jr.,1:10:00,4:00:00", [1.1667, 4]),
        ("2,B, Jr.,1:10:00,", [1.1667, None]),
        ("2,B,1:10:00,2:00:00,4:00:00", None),
    ],
)
def test_a_row_with_an_extra_cell_is_mended_or_left_out_and_is_reported(row, expected):
    timing = read(f"Bib,Name,Hut,Finish\n1,A,1:00:00,3:00:00\n{row}\n3,C,1:20:00,5:00:00")
    assert (hours(timing).get("2"), timing.problems[0].row) == (expected, 3)


def test_a_trailing_separator_moves_no_cell():
    timing = read("Bib,Name,Hut,Finish\n1,A,1:00:00,3:00:00\n2,B,,4:00:00,\n3,C,1:20:00,5:00:00")
    assert (hours(timing)["2"], timing.problems) == ([None, 4], [])


def test_a_bib_given_twice_is_a_question_only_if_its_times_differ():
    text = "Bib,Hut,Finish\n1,1:00:00,\n1,01:00:00,3:00:00\n"
    assert hours(read(text)) == {"1": [1, 3]}
    text += "1,1:30:00,3:00:00"
    (question,) = preview(text).questions
    assert (question.field, question.choices) == ("repeats", ("first", "last"))
    assert "row 2" in question.sentence and "row 4" in question.sentence
    assert hours(read(text, repeats="first")) == {"1": [1, 3]}
    assert hours(read(text, repeats="last")) == {"1": [1.5, 3]}


def test_it_reads_races_under_their_own_titles_and_headers():
    text = """
        Long
        Bib,Hut,Col,Finish
        1,1:00:00,2:00:00,5:00:00

        Short
        Bib,Hut,Finish
        1,1:30:00,3:00:00
    """
    timing = read(text)
    assert (timing.races, names(timing)) == (["Long", "Short"], ["Hut", "Col", "Finish"])
    assert len(timing.runners) == 2
    assert hours(read(text, race="Short")) == {"1": [1.5, 3]}
    with pytest.raises(InputError, match="it has Long, Short"):
        read(text, race="Middle")


def test_one_race_of_a_shared_table_has_only_its_own_points():
    text = "Bib,Race,Hut,Col,Finish\n1,Long,1:00:00,2:00:00,5:00:00\n2,Short,1:30:00,,3:00:00"
    assert hours(read(text, race="Short")) == {"2": [1.5, 3]}


LONG_ROWS = ["1,Hut,1:00:00", "2,Hut,1:30:00", "1,Col,2:00:00", "1,Town,4:00:00", "2,Town,5:00:00"]


@pytest.mark.parametrize("header", ["Bib,Checkpoint,Time", "Dorsal,Lugar,Tiempo"])
@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (4, 3, 2, 1, 0), (2, 4, 0, 3, 1)])
def test_it_reads_a_row_per_passage_in_any_order(header, order):
    timing = read("\n".join([header, *(LONG_ROWS[index] for index in order)]))
    assert (timing.layout, names(timing)) == (Layout.LONG, ["Hut", "Col", "Town"])
    assert hours(timing) == {"1": [1, 2, 4], "2": [1.5, None, 5]}


@pytest.mark.parametrize(
    "text",
    [
        "Bib,Station,Km,Time in,Time out\n1,Hut,10,1:00:00,1:15:00",
        "Bib,Station,Km,In/Out,Time\n1,Hut,10,in,1:00:00\n1,HUT.,10,Out,1:15:00",
    ],
)
def test_a_long_file_may_have_in_out_and_distance(text):
    timing = read(text)
    assert (timing.points, hours(timing)) == ([Point("Hut", 10)], {"1": [(1, 1.25)]})


def test_a_long_file_may_have_its_dates_in_a_column():
    text = "Bib,Point,Date,Time\n1,Hut,2024-06-01,22:00\n1,Col,2024-06-03,01:00"
    assert hours(read(text, start=at("2024-06-01T20:00"))) == {"1": [2, 29]}


def test_laps_stay_in_step_when_a_reading_is_missed():
    rows = [f"1,{place},{hour}:00:00" for hour, place in enumerate(["Hut", "Base"] * 3, start=1)]
    rows += ["2,Hut,1:30:00", "2,Base,3:00:00", "2,Base,6:00:00", "2,Hut,7:30:00"]
    timing = read("\n".join(["Bib,Point,Time", *rows]))
    assert names(timing)[:4] == ["Hut", "Base", "Hut (lap 2)", "Base (lap 2)"]
    assert [point.place for point in timing.points] == ["Hut", "Base"] * 3
    assert hours(timing)["2"] == [1.5, 3, None, 6, 7.5, None]


@pytest.mark.parametrize(
    "text",
    [
        "Bib,Time\n1,1:00:00\n2,1:30:00\n1,2:30:00\n2,3:30:00",
        "Bib,Lap,Lap time\n1,2,1:30:00\n1,1,1:00:00\n2,1,1:30:00\n2,2,2:00:00",
        "Bib,Lap 1,Lap 2,Total\n1,1:00:00,1:30:00,2:30:00\n2,1:30:00,2:00:00,3:30:00",
    ],
)
def test_it_reads_laps_of_one_loop(text):
    timing = read(text)
    assert (names(timing), hours(timing)) == (["Lap 1", "Lap 2"], {"1": [1, 2.5], "2": [1.5, 3.5]})


def test_one_repeat_in_a_long_file_is_a_question():
    text = "\n".join(["Bib,Point,Time", *LONG_ROWS, "1,Town,6:00:00"])
    assert preview(text).questions[0].choices == ("first", "last", "laps")
    assert hours(read(text, repeats="laps"))["1"] == [1, 2, 4, 6]


@pytest.mark.parametrize(
    "text",
    [
        "StartNr;Zielzeit;Laufzeit;1.Kontrolle(Name);1.Laufzeit;2.Kontrolle(Name);2.Laufzeit;"
        "3.Kontrolle(Name);3.Laufzeit\n5;9:15:00;3:15:00;31((Hut));00:45:00;32((Col));00:30:00;"
        "Ziel;02:00:00",
        "Startnr;Laufzeit;VP1;Zeit1;Zeit21;VP2;Zeit2;Zeit22;VP3;Zeit3;Zeit23\n"
        "5;3:15:00;Hut;45:00;5:00;Col;30:00;5:10;Ziel;3:15:00;5:20",
    ],
)
def test_it_reads_point_names_from_cells_beside_the_times(text):
    timing = read(text)
    assert (timing.layout, names(timing)) == (Layout.LABELLED, ["Hut", "Col", "Ziel"])
    assert hours(timing) == {"5": [0.75, 1.25, 3.25]}


def test_one_stations_file_needs_a_start_and_a_name():
    text = "bib,TIMEIN,timeOut,droppedHere\n1,23:45,0:15,TRUE"
    assert asked(text) == ["point", "start"]
    assert preview(text).runners[0].splits[0].in_given == ("23:45", 2, 2, None)
    start = at("2024-06-01T20:00")
    timing = read(text, start=start, point="Hut", days_later=1)
    assert (names(timing), hours(timing)) == (["Hut"], {"1": [(27.75, 28.25)]})
    timing = read(text, "Col.csv", start=start)
    assert (names(timing), timing.problems[0].field) == (["Col"], "point")
    assert timing.runners[0].status == "DNF"


def test_a_log_in_time_order_runs_into_a_second_day():
    text = "Bib,In\n1,20:00\n2,23:00\n3,04:00\n4,07:00"
    timing = read(text, start=at("2024-06-01T06:00"), point="Hut")
    assert hours(timing) == {"1": [14], "2": [17], "3": [22], "4": [25]}


@pytest.mark.parametrize(("hut", "finish"), [("4:00", "30:00"), ("Sat 10:00", "Sun 12:00")])
def test_it_reads_a_course_list(hut, finish):
    text = f"Name,Miles,Cut-off\nStart,0,\nHut,10,{hut}\nCol,50,\nFinish,100,{finish}"
    timing = read(text, start=at("2024-06-01T06:00"))
    assert (timing.layout, timing.runners) == (Layout.COURSE, [])
    assert timing.points == [
        Point("Start", 0),
        Point("Hut", pytest.approx(16.09344), 4 * HOUR),
        Point("Col", pytest.approx(80.4672)),
        Point("Finish", pytest.approx(160.9344), 30 * HOUR),
    ]


def test_distances_without_a_unit_wait_for_one():
    text = "Name,Bib,Hut,Finish\nDistance,,10,20\nRunner A,1,1:00:00,2:00:00"
    timing = read(text)
    assert (timing.points[0].km, timing.problems[0].field) == (None, "distance_unit")
    assert [point.km for point in read(text, distance_unit="km").points] == [10, 20]


def test_a_column_of_chip_codes_is_not_the_chip_time():
    text = "Chip,Bib,Point,Time of day\nA1,1,Hut,08:00:00\nA1,1,Finish,10:00:00"
    assert hours(read(text, start=at("2024-06-01T06:00"))) == {"1": [2, 4]}


def test_a_pace_between_two_times_is_not_a_point():
    text = "Bib,Hut,Hut pace,Finish\n1,1:00:00,6:00,9:00:00\n2,1:10:00,7:00,9:30:00"
    assert names(read(text)) == ["Hut", "Finish"]


@pytest.mark.parametrize("header", ["Runner #", "Race #"])
def test_a_number_sign_makes_a_bib(header):
    assert hours(read(f"{header},Finish\n7,3:00:00")) == {"7": [3]}


def test_a_drop_is_where_the_file_says_or_else_at_the_last_time():
    timing = read("""
        Bib,Status,Dropped at,Hut,Lake,Finish
        1,DNF,,1:00:00,2:00:00,
        2,Dropped at Lake,,1:00:00,,
        3,,LAKE,1:00:00,,
        4,DNF,Cave,1:00:00,,
        5,,,1:00:00,,
    """)
    assert [(runner.status, runner.drop_point) for runner in timing.runners] == [
        *[("DNF", "Lake")] * 3,
        ("DNF", "Hut"),
        ("", ""),
    ]
    assert [(problem.row, problem.column) for problem in timing.problems] == [(5, 3)]


def test_rests_and_other_readings_of_the_finish_are_not_points():
    text = """
        Bib,Hut,Time in aid,Finish.Gun,Finish.Chip,Finish.ToD
        1,1:00:00,0:02:00,3:01:00,3:00:00,9:01:00
    """
    assert hours(read(text)) == {"1": [1, 3]}


def test_a_bib_is_the_same_in_wide_digits_and_is_never_an_error_cell():
    rows = ["Bib,Point,Elapsed", "7,Hut,1:00:00", "\uff17,Col,2:00:00"]
    timing = read("\n".join([*rows, "#REF!,Hut,1:10:00", "NaN,Hut,1:20:00"]))
    assert hours(timing) == {"7": [1, 2]}
    assert [problem.row for problem in timing.problems] == [4, 5]

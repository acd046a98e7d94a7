"""What a file is asked about, given the race that it goes into."""

import pytest

from tests.site.support import imported
from tests.site.timing.steps import Preview, times

COURSE = "Point,km\nRidge,10\nHut,30\nFinish,50"


@pytest.fixture
def race(bare_race):
    return bare_race


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Bib,Time\n1,1:00:00\n2,1:05:00", "export"),
        ("Pos,Bib,Name,Time\n1,1,A,1:00:00\n2,2,B,1:05:00", "Time"),
    ],
)
def test_a_lone_time_column_finishes_nobody_before_the_finish(editor, race, text, name):
    imported(race, COURSE)
    preview = Preview(editor, race, text, "export.csv")
    assert "Which point" in preview.text and ">Import</button>" not in preview.text
    preview.choose(f"point:/{name}", race.points.get(name="Ridge").pk).choose(
        "time_kind", "elapsed"
    )
    assert preview.click_import()
    assert times(race) == {("1", "Ridge"): "1:00:00", ("2", "Ridge"): "1:05:00"}
    assert set(race.runners.values_list("status", flat=True)) == {""}


def test_times_that_the_course_makes_impossible_wait_for_an_answer(editor, race):
    imported(race, COURSE)
    preview = Preview(editor, race, "Bib,Ridge,Hut\n1,0:01:58,0:06:00\n2,0:02:10,0:07:00")
    assert "10.0 km in 0:01:58" in preview.text and ">Import</button>" not in preview.text
    assert "<li>0:02:10</li>" in preview.text
    assert preview.choose("implausible", "accept").click_import()


@pytest.mark.parametrize(("answer", "bibs"), [("same", ["7"]), ("different", ["007", "7"])])
def test_a_padded_bib_in_a_second_file_is_a_question(editor, race, answer, bibs):
    imported(race, "Bib,Ridge\n7,1:00:00")
    preview = Preview(editor, race, "Bib,Hut\n007,2:00:00")
    assert "Is bib 007 in the file the same runner as 7" in preview.text
    assert preview.choose("leading_zeros", answer).click_import()
    assert sorted(race.runners.values_list("bib", flat=True)) == bibs


def test_a_file_without_a_header_shows_its_rows_and_is_imported_once_the_bibs_are_named(
    editor, race
):
    preview = Preview(editor, race, "138\t<b>Ann\t1:10:00\t3:00:00\n16\tBen\t1:20:00\t3:30:00")
    assert "has no header row" in preview.text and "<li>&lt;b&gt;Ann</li>" in preview.text
    assert ">Import</button>" not in preview.text
    preview.choose("column:Column A", "bib").choose("column:Column B", "name")
    assert preview.choose("time_kind", "elapsed").click_import()
    assert times(race)["16", "Column D"] == "3:30:00"
    assert race.runners.get(bib="16").name == "Ben"


def test_every_column_that_is_left_out_is_named(editor, race):
    headers = [f"Question number {number}" for number in range(30)]
    text = f"Pos,Bib,{','.join(headers)},Hut\n1,7,{'yes,' * 30}1:00:00"
    assert f"Pos, {', '.join(headers)}</dd>" in Preview(editor, race, text).text


def test_a_renamed_point_is_known_by_its_old_name_with_its_distance(editor, race):
    imported(race, COURSE)
    race.points.filter(name="Ridge").update(name="High Ridge", former_names=["Ridge"])
    assert "10.0 km in" in Preview(editor, race, "Bib,RIDGE\n1,0:01:58\n2,0:02:10").text
    imported(race, "Bib,RIDGE\n1,1:00:00", {"time_kind": "elapsed"})
    assert times(race) == {("1", "High Ridge"): "1:00:00"}


def test_a_shifted_row_waits_for_an_answer(editor, race):
    rows = "1,A,1:00:00,2:00:00,3:00:00\n2,B,,1:10:00,2:20:00\n3,C,1:20:00,2:40:00,4:00:00"
    preview = Preview(editor, race, "Bib,Name,Ford,Ridge,Finish\n" + rows)
    assert "row 3 seem to stand" in preview.text and ">Import</button>" not in preview.text
    assert preview.choose("shifted_rows", "move").click_import()
    assert times(race)["2", "Ford"] == "1:10:00" and ("2", "Finish") not in times(race)

import json

import pytest

from tests.shared_data import shared
from tests.site.support import imported, text, url
from tests.site.timing.steps import PLAIN, TIMES, Preview, everything, times
from webapp.actions.times import type_time
from webapp.timing.choices import PASTED_NAME

STATION = "Bib,Time in\n7,16:10:00\n8,16:40:00"
TWICE = "Bib,Garañón,Roque Nublo\n7,10:00:00,26:00:00\n7,10:30:00,26:00:00"


def test_a_clean_file_takes_one_upload_and_one_click(editor, race):
    before = everything()
    preview = Preview(editor, race, PLAIN)
    assert "2 new runners" in preview.text and "12:30:00" in preview.text
    assert everything() == before
    assert preview.click_import()
    assert times(race) == TIMES
    assert "splits.csv is imported" in text(editor.get(url("timing", race)))
    assert "changes nothing" in Preview(editor, race, PLAIN).text


def test_a_bad_cell_is_named_and_never_becomes_zero(editor, race):
    preview = Preview(editor, race, PLAIN.replace("11:00:00", "soon"))
    assert "Row 3, column 3 (C)" in preview.text
    preview.click_import()
    assert ("007", "Garañón") not in times(race)


@pytest.mark.parametrize(
    ("content", "cause"), [("", "empty"), ("Bib,Name,Hut\n", "no rows"), (b"\0\1\2" * 99, "")]
)
def test_an_unreadable_file_is_refused_with_the_cause(editor, race, content, cause):
    page = Preview(editor, race, content).text
    assert "cannot be imported" in page and cause in page and ">Import<" not in page


def test_a_question_holds_the_import_back_and_its_answer_is_remembered(editor, race):
    preview = Preview(editor, race, TWICE)
    assert "which one counts?" in preview.text and ">Import<" not in preview.text
    assert preview.choose("repeats", "last").click_import()
    following = Preview(editor, race, TWICE.replace("10:30", "10:40"))
    assert "are used again" in following.text and following.click_import()
    assert times(race)["7", "Garañón"] == "10:40:00"
    assert "which one counts?" in Preview(editor, race, TWICE.replace("Garañón", "Lake")).text


def test_columns_and_points_can_be_changed_and_stay_so_for_the_next_file(editor, race):
    content = 'Bib,Name,"CP ""1""",CP2,Roque Nublo\n7,Runner A,10:00:00,11:00:00,26:00:00'
    preview = Preview(editor, race, content)
    assert "Not on the course of Ultra yet" in preview.text
    preview.choose('point:/CP "1"', race.points.first().pk).choose("point:/CP2", "skip")
    assert preview.choose("column:Name", "ignored").click_import()
    assert times(race) == {("7", "Garañón"): "10:00:00", ("7", "Roque Nublo"): "26:00:00"}
    assert race.runners.get().name == ""
    assert "changes nothing" in Preview(editor, race, content).text


def test_a_choice_that_spoils_the_file_can_be_taken_back(editor, race):
    preview = Preview(editor, race, PLAIN)
    preview.choose("column:Name", "ignored")
    assert "neither bibs nor names" in preview.choose("column:Bib", "ignored").text
    preview.choose("column:Name", "")
    assert preview.choose("column:Bib", "").click_import() and times(race) == TIMES


def test_a_stations_file_asks_where_and_when_and_the_next_asks_where_again(editor, race):
    race.start = None
    race.save()
    preview = Preview(editor, race, STATION, PASTED_NAME).choose("point", "garanon")
    preview.choose("time_kind", "clock")
    assert "is not a date and time" in preview.choose("start:", "0002-03-01T06:00").text
    assert preview.choose("start:", "2024-03-01T06:00").click_import()
    assert times(race) == {("7", "Garañón"): "10:10:00", ("8", "Garañón"): "10:40:00"}
    assert "where were the times taken?" in Preview(editor, race, STATION, PASTED_NAME).text
    assert "Which point of Ultra is “tent”?" in Preview(editor, race, STATION, "tent.csv").text


def test_differences_show_first_and_each_correction_is_asked_about(editor, race):
    imported(race, PLAIN)
    first, second, point = *race.runners.all(), race.points.first()
    for runner in (first, second):
        type_time(runner, point, "in", 37000, None)
    preview = Preview(editor, race, PLAIN.replace("12:30", "12:40"))
    assert "12:30:00</td><td>12:40:00" in preview.text and "2 corrections" in preview.text
    assert preview.tick("overwrite", f"{first.pk}:{point.pk}:in").click_import()
    assert [times(race)[bib, "Garañón"] for bib in ("7", "007")] == ["10:00:00", "10:16:40"]


def test_nothing_is_imported_that_the_preview_did_not_show(editor, race):
    preview = Preview(editor, race, PLAIN)
    imported(race, PLAIN.replace("12:30", "12:40"))
    assert not preview.click_import()
    assert "out of date" in preview.text and "1 time changed" in preview.text
    assert preview.click_import()


def test_users_text_stays_text(editor, race):
    content = "Bib,Name,<i>Hut</i>,<u>Notes</u>\n<b>7,<script>x</script>,26:00:00,<s>"
    preview = Preview(editor, race, content, "<em>.csv")
    pages = [preview.text]
    preview.click_import()
    pages += [text(editor.get(url(name, race))) for name in ("timing", "runners")]
    pages.append(text(editor.get(race.runners.get().get_absolute_url())))
    for tag in ("<i>", "<u>", "<b>", "<script>", "<s>", "<em>"):
        assert not any(tag in page for page in pages)


def test_over_long_text_gets_a_sentence(editor, race):
    preview = Preview(editor, race, PLAIN.replace("007", "9" * 21).replace("Runner A", "A" * 201))
    assert "more than 20 characters" in preview.text and "cut short" in preview.text
    preview.click_import()
    assert race.runners.get().name == "A" * 200
    assert "200 characters" in Preview(editor, race, PLAIN.replace("Garañón", "G" * 201)).text


@pytest.mark.parametrize(
    "name", ["hardrock_2015.csv", "transgrancanaria_classic_2023.csv", "western_states_2018.xlsx"]
)
def test_a_real_file_takes_one_click(editor, bare_race, name):
    content = shared(f"timing/{name}").read_bytes()
    expected = json.loads(shared("timing/expected.json").read_text())["files"][name]
    assert Preview(editor, bare_race, content, name).click_import()
    assert bare_race.runners.count() == expected["runners"]
    assert "changes nothing" in Preview(editor, bare_race, content, name).text

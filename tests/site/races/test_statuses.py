"""A runner's status and drop follow from what was said, and from their splits."""

from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from tests.site.api.steps import at, listed, program, send
from tests.site.races.tabs import Tab
from tests.site.support import imported, text, url
from tests.site.timing.steps import PLAIN, Preview
from webapp.actions.core import BadField
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.races import edit_race
from webapp.actions.runners import add_runner, edit_runner
from webapp.actions.times import confirm_split, type_time
from webapp.board.judging import standing_at
from webapp.board.snapshot import snapshot_of
from webapp.races.sightings import record_sighting
from webapp.timing.undo import undo_import

HOUR, ELAPSED = 3600, {"time_kind": "elapsed"}


@pytest.fixture
def points(race):
    edit_course(race, [PointEdit(None, {"name": "Finish", "km": 120})])
    return list(race.points.all())


@pytest.fixture
def runner(race, points):
    runner = add_runner(race, {"bib": "7"})
    type_time(runner, points[0], "in", 10 * HOUR, None)
    return runner


def outcome(runner):
    runner.refresh_from_db()
    return runner.status, runner.drop_point and runner.drop_point.name, runner.drop_seconds


def test_a_typed_finish_shows_everywhere_and_goes_when_it_is_cleared(editor, race, points, runner):
    type_time(runner, points[-1], "in", 15 * HOUR, None)
    assert "Finished" in text(editor.get(url("runners", race)))
    assert b"finished" in editor.get(url("timing_csv", race)).getvalue().lower()
    type_time(runner, points[-1], "in", None, None)
    assert outcome(runner) == ("", None, None)


def test_an_empty_status_neither_undoes_a_finish_nor_says_so_in_the_history(race, points, runner):
    type_time(runner, points[-1], "in", 15 * HOUR, None)
    entry_count = race.changes.count()
    assert edit_runner(runner, {"status": ""}).status == "finished"
    assert race.changes.count() == entry_count


@pytest.mark.parametrize("is_typed", [False, True])
def test_clearing_a_wrong_finish_withdraws_finished_whoever_said_it(race, is_typed):
    runner = add_runner(race, {"bib": "7", "status": "finished" * is_typed})
    imported(race, "Bib,Status,Garañón,Roque Nublo\n7,Finished,10:00:00,12:00:00", ELAPSED)
    assert outcome(runner)[0] == "finished"
    type_time(runner, race.points.last(), "in", None, None)
    assert outcome(runner)[0] == ""


@pytest.mark.parametrize("header", ["Bib,Time", "Bib,Finish", "Bib,Status,Time"])
def test_a_time_in_the_middle_of_the_course_finishes_nobody(race, points, header):
    row = "7,Finished,10:00:00" if "Status" in header else "7,10:00:00"
    first = str(points[0].pk)
    imported(race, f"{header}\n{row}", ELAPSED | {"point": "Finish", "point:/Finish": first})
    runner = race.runners.get()
    assert (runner.splits.get().point, runner.status) == (points[0], "")


def test_a_longer_course_puts_its_finishers_back_on_it(race):
    imported(race, PLAIN, ELAPSED)
    assert set(race.runners.values_list("status", flat=True)) == {"finished"}
    edit_course(race, [PointEdit(None, {"name": "Finish"})])
    assert set(race.runners.values_list("status", flat=True)) == {""}


def test_a_bib_misread_at_the_finish_finishes_nobody_until_it_is_confirmed(race, points, runner):
    record_sighting(race, points[-1].place, "7", "in", "typed", elapsed_seconds=9 * HOUR)
    assert outcome(runner)[0] == ""
    confirm_split(runner.splits.get(point=points[-1]))
    assert outcome(runner)[0] == "finished"


def test_a_drop_after_a_cancelled_one_is_at_the_later_point(editor, points, runner):
    def save(**changes):
        Tab(editor, runner.get_absolute_url(), "bib").save(changes)
        return outcome(runner)

    assert save(status="DNF") == ("DNF", "Garañón", None)
    assert save(status="") == ("", None, None)
    type_time(runner, points[1], "in", 12 * HOUR, None)
    assert save(status="DNF") == ("DNF", "Roque Nublo", None)


def test_a_drop_point_alone_drops_the_runner(editor, team, race, points, runner):
    Tab(editor, runner.get_absolute_url(), "bib").save(drop_point=points[1].pk)
    assert outcome(runner) == ("DNF", "Roque Nublo", None)
    body = {"bib": "8", "drop_seconds": 60}
    assert send(program(team), "post", at(race, "runners/"), body)["status"] == "DNF"
    with pytest.raises(BadField, match="has a drop"):
        edit_runner(runner, {"status": "DNS", "drop_seconds": 60.0})


def test_a_time_after_a_drop_with_no_point_stays_after_it(viewer, race, points, runner):
    edit_runner(runner, {"status": "DNF"})
    entered_as_dropped = add_runner(race, {"bib": "8", "name": "Runner B", "status": "DNF"})
    for each in (runner, entered_as_dropped):
        type_time(each, points[1], "in", 12 * HOUR, None)
    assert outcome(runner) == ("DNF", "Garañón", None)
    assert outcome(entered_as_dropped) == ("DNF", None, 0)
    assert "Runner B" in text(viewer.get(url("board", race), {"at": 13 * HOUR}))


def test_a_drop_with_no_point_follows_a_correction_of_the_last_time(points, runner):
    type_time(runner, points[1], "in", 12 * HOUR, None)
    edit_runner(runner, {"status": "DSQ"})
    type_time(runner, points[1], "in", None, None)
    assert outcome(runner) == ("DSQ", "Garañón", None)


def test_a_file_does_not_bring_back_a_cancelled_drop(race):
    content = "Bib,Status,Garañón\n7,DNF,10:00:00"
    imported(race, content, ELAPSED)
    edit_runner(race.runners.get(), {"status": ""})
    assert imported(race, content, ELAPSED) is None


def test_edits_are_in_the_trail_without_a_name(race, runner):
    edit_runner(runner, {"name": "Ana Secret", "status": "DNF"})
    entries = list(race.changes.filter(kind="details").values_list("subject", "old", "new"))
    assert entries[:2] == [
        ("Bib 7, Status", "Entered", "Did not finish"),
        ("Bib 7, Name", "", "Changed"),
    ]
    assert "Secret" not in repr(list(race.changes.values()))


def test_runners_are_found_and_sorted_whatever_their_accents(editor, team, race):
    imported(race, "Bib,Name\n1,Zoe\n2,Ángel Núñez\n3,bea")
    edit_runner(race.runners.get(bib="1"), {"name": "Íñigo"})
    assert [row["bib"] for row in listed(program(team), at(race, "runners/?name=NUNEZ"))] == ["2"]
    assert "Íñigo" in text(editor.get(url("runners", race), {"q": "inigo"}))
    page = editor.get(url("runners", race), {"sort": "name"}).context["page"]
    assert [each.bib for each in page] == ["2", "3", "1"]


MID_RACE = "Bib,Hut,Lake\n7,10:00:00,26:00:00\n8,11:00:00,"


def finishers(race):
    return list(race.runners.filter(status="finished").values_list("bib", flat=True))


@pytest.mark.parametrize(
    ("content", "bibs"),
    [
        (MID_RACE, []),
        ("Bib,Hut,Lake,Time\n7,10:00:00,26:00:00,26:00:00\n8,11:00:00,,11:00:00", []),
        ("Bib,Status,Hut,Lake\n7,OK,10:00:00,26:00:00\n8,OK,,\n9,DNF,11:00:00,", []),
        ("Bib,Finish (lap 1),Finish (lap 2)\n7,10:00:00,26:00:00\n8,11:00:00,", []),
        ("Bib,Name,Status\n7,Ana,Complete", []),
        (MID_RACE.replace("Lake", "Meta"), ["7"]),
        (MID_RACE.replace("Lake", "Lake Finish"), ["7"]),
        ("Bib,Status,Hut,Lake\n7,Finished,10:00:00,26:00:00\n8,DNF,11:00:00,", ["7"]),
        ("Bib,Hut,Lake,Time\n7,10:00:00,26:00:00,26:00:00\n8,11:00:00,,", ["7"]),
        ("Bib,Name,Time\n7,Ana,26:00:00", ["7"]),
    ],
)
def test_a_file_finishes_runners_only_where_it_shows_the_finish(bare_race, content, bibs):
    imported(bare_race, content, ELAPSED)
    assert finishers(bare_race) == bibs


def test_the_board_watches_those_at_the_end_of_a_mid_race_file(editor, bare_race):
    assert "Nothing shows that Lake is the finish" in Preview(editor, bare_race, MID_RACE).text
    imported(bare_race, MID_RACE)
    for hours, is_overdue in ((27, False), (31, True)):
        standing = standing_at(snapshot_of(bare_race), hours * HOUR, np.full(2, np.nan), live=True)
        assert standing.on_course.all()
        assert standing.overdue[0] == is_overdue
    edit_race(bare_race, {"start": timezone.now() - timedelta(hours=31)})
    board = text(editor.get(url("board", bare_race)))
    assert "known only as far as Lake" in board
    assert "Last seen Lake" in board and "Unseen for" in board and "Due at Lake" not in board
    assert "Overdue by" in text(editor.get(url("board", bare_race), {"q": "7"}))


def test_a_later_file_shows_the_finish_until_it_is_undone(bare_race):
    imported(bare_race, MID_RACE)
    record = imported(bare_race, "Bib,Status,Hut,Lake\n7,Finished,10:00:00,26:00:00")
    assert finishers(bare_race) == ["7"]
    undo_import(record)
    assert finishers(bare_race) == []


def test_a_person_says_which_is_the_finish_and_the_same_file_keeps_that(bare_race):
    imported(bare_race, MID_RACE)
    edit_course(bare_race, [PointEdit(bare_race.points.last().pk, {"course_goes_on": False})])
    assert imported(bare_race, MID_RACE) is None
    assert finishers(bare_race) == ["7"]


def test_a_new_point_from_a_later_file_goes_before_the_finish(bare_race):
    imported(bare_race, "Bib,Hut,Finish\n7,10:00:00,26:00:00")
    imported(bare_race, "Bib,Hut,Lake\n7,10:00:00,25:00:00")
    assert [point.name for point in bare_race.points.all()] == ["Hut", "Lake", "Finish"]
    assert finishers(bare_race) == ["7"]

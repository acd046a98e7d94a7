from datetime import timedelta

import pytest

from ml.timing.model import Point
from tests.site.support import imported
from webapp.actions.drops import record_drop, withdraw_drop
from webapp.actions.erasure import erase_runner
from webapp.actions.runners import add_runner, delete_runner, edit_runner, move_runner
from webapp.races.course import add_point
from webapp.races.models import Runner, Sighting
from webapp.stations.models import Drop, Note


@pytest.fixture
def runner(race, place):
    return race.runners.get()


@pytest.fixture
def drop(entry):
    return lambda key, hours, **fields: entry(key, hours, side="drop", reason="tired") | fields


@pytest.fixture
def short(race):
    other = race.event.races.create(name="Short", start=race.start + timedelta(hours=1))
    add_point(other, Point("Garañón", 10), 1)
    add_point(other, Point("End", 20), 2)
    return other


def outcome(runner):
    runner = Runner.objects.get(pk=runner.pk)
    hours = runner.drop_seconds and runner.drop_seconds / 3600
    return runner.status, runner.drop_point and runner.drop_point.name, hours


def test_a_drop_gives_the_status_until_it_is_taken_back(send, drop, runner):
    send(drop("a", 9, note="Went  home\nby bus"), drop("a", 9))
    assert outcome(runner) == ("DNF", "Garañón", 9)
    assert list(Drop.objects.values_list("reason", "note")) == [("tired", "Went home by bus")]
    send(drop("a", 9, taken_back=True))
    send(drop("a", 9))
    assert outcome(runner) == ("", None, None)


def test_on_a_loop_it_is_at_the_lap_that_they_had_reached(race, send, entry, drop, runner):
    add_point(race, Point("Garañón (lap 2)", 116), 3)
    add_point(race, Point("End", 130), 4)
    send(drop("c", 14.1), entry("a", 9))
    assert outcome(runner)[1] == "Garañón"
    send(entry("b", 14))
    assert outcome(runner)[1] == "Garañón (lap 2)"


def test_a_late_report_never_undoes_an_editor(send, drop, runner):
    edit_runner(runner, {"status": "DNF"})
    edit_runner(runner, {"status": ""})
    send(drop("a", 9))
    assert outcome(runner) == ("", None, None)


def test_undoing_an_editors_drop_leaves_a_stations_in_force(race, send, drop, runner):
    withdraw_drop(race, record_drop(runner, "other"))
    assert outcome(runner) == ("", None, None)
    send(drop("a", 9))
    assert outcome(runner) == ("DNF", "Garañón", 9)


def test_a_drop_that_an_editor_records_days_later_has_no_time(send, entry, runner):
    send(entry("a", 9))
    record_drop(runner, "other")
    assert outcome(runner) == ("DNF", "Garañón", None)


def test_an_editor_can_correct_one_part_of_it(send, drop, runner):
    send(drop("a", 9))
    edit_runner(runner, {"drop_seconds": 8 * 3600.0})
    send(drop("a", 9, taken_back=True))
    assert outcome(runner) == ("DNF", "Garañón", 8)


def test_a_try_before_the_start_drops_nobody(send, drop, runner):
    send(drop("a", -1))
    assert outcome(runner) == ("", None, None)


def test_a_file_without_the_drop_leaves_it(race, send, drop, runner):
    send(drop("a", 9.5))
    imported(race, "Bib,Name,Garañón\n007,Runner A,9:00:00", {"time_kind": "elapsed"})
    assert outcome(runner) == ("DNF", "Garañón", 9.5)


def test_it_waits_for_its_runner_and_goes_with_them(race, short, send, drop, runner):
    send(drop("a", 9))
    delete_runner(runner)
    moved = move_runner(add_runner(race, {"bib": "007"}), short)
    successor = add_runner(race, {"bib": "007"})
    assert (outcome(moved), outcome(successor)) == (("DNF", "Garañón", 8), ("", None, None))


def test_a_bib_of_two_distances_is_never_guessed(short, send, entry, drop, runner):
    other = add_runner(short, {"bib": "007"})
    send(entry("a", 9), drop("b", 9))
    assert Sighting.objects.get().runner is None and Drop.objects.get().runner is None
    send(entry("c", 9, race=short.pk), drop("d", 9, race=short.pk))
    assert outcome(other) == ("DNF", "Garañón", 8) and other.splits.count() == 1
    assert outcome(runner) == ("", None, None) and not runner.splits.exists()


def test_erasure_takes_drops_and_notes(race, send, entry, drop, runner):
    send(drop("a", 9, note="Knee"), entry("b", 9, side="answer", answer="resting"))
    record_drop(runner, "injured", "Left knee")
    assert (Drop.objects.count(), Note.objects.count()) == (2, 1)
    assert not any("nee" in f"{each.subject}{each.new}" for each in race.changes.all())
    erase_runner(runner)
    assert (Drop.objects.count(), Note.objects.count()) == (0, 0)
    assert not race.changes.filter(bib="007").exists()


@pytest.mark.parametrize(
    "fault",
    [{"reason": "bored"}, {"note": "x" * 501}, {"side": "answer"}, {"bib": ""}],
)
def test_a_bad_one_is_refused_alone(fault, send, entry, drop, runner):
    bad, good = send(drop("bad", 9, **fault), entry("good", 9)).json()["receipts"]
    assert bad["problem"] and not good["problem"]
    assert outcome(runner)[0] == ""


def test_no_drop_is_refused_for_the_characters_in_its_note(send, drop, runner):
    running = "\N{RUNNER}\N{ZERO WIDTH JOINER}\N{FEMALE SIGN}"
    send(drop("a", 9, note=f"By\0bus {running}\ud83c"))
    assert runner.drop_reports.get().note == f"By bus {running}"

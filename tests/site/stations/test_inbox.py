"""Entries that have been acknowledged while the database was busy."""

import os
import time
from concurrent.futures import Future

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.site.support import text, url
from webapp.actions import stations
from webapp.races.models import Sighting, Split
from webapp.stations import inbox
from webapp.stations.models import Contact


@pytest.fixture
def send(race, editor, monkeypatch):
    """The thread that stores entries never gets the lock."""
    race.runners.create(bib="7", name="Runner A")
    monkeypatch.setattr(stations, "_apply_soon", lambda event_id: Future())
    monkeypatch.setattr(stations, "_WAIT_SECONDS", 0)
    address = url("station_entries", race, race.points.first().place_id) + "?here"
    at_ms = 1000 * (race.start.timestamp() + 36000)

    def post(key="a", **fields):
        entry = {"key": key, "bib": "7", "side": "in", "at_ms": at_ms} | fields
        return editor.post(address, [entry], "application/json").json()["receipts"][0]

    return post


@pytest.fixture
def apply(race, django_capture_on_commit_callbacks):
    def run():
        with django_capture_on_commit_callbacks(execute=True):
            stations.apply_inbox(race.event_id)

    return run


def test_an_entry_is_acknowledged_without_a_write_or_a_lock(send, apply, race):
    with CaptureQueriesContext(connection) as queries:
        assert send()["problem"] == ""
    assert all(q["sql"].startswith("SELECT") and " FOR " not in q["sql"] for q in queries)
    apply()
    assert Split.objects.get().in_seconds == 36000 and Contact.objects.exists()
    assert race.changes.get(kind="split").who == "editor@example.org"
    assert inbox.waiting_event_ids() == set()


def test_nobody_waits_for_a_thread_that_is_held_up(send, race, monkeypatch):
    waits = []
    monkeypatch.setattr(stations, "_WAIT_SECONDS", 60)
    monkeypatch.setattr(stations, "wait", lambda _, seconds: waits.append(seconds))
    send()
    monkeypatch.setitem(stations._busy_since, race.event_id, time.monotonic() - 61)
    send("b")
    assert waits == [60, 0]


def test_a_bad_entry_is_refused_at_once(send):
    assert "printable" in send(bib="")["problem"]


def test_files_stay_until_the_commit_and_may_be_applied_twice(send, apply, race):
    send()
    stations.apply_inbox(race.event_id)
    assert inbox.waiting_event_ids() == {race.event_id}
    apply()
    assert Sighting.objects.count() == 1


def test_an_entry_that_is_taken_back_while_it_waits_is_never_stored(send, apply):
    send()
    send(taken_back=True)
    apply()
    assert not Sighting.objects.exists()


def test_an_entry_outlasts_its_senders_account(send, apply, editor):
    send()
    editor.user.delete()
    apply()
    assert Sighting.objects.get().created_by is None


@pytest.mark.parametrize("deleted", ["race", "event"])
def test_entries_go_with_their_race(deleted, send, apply, race):
    send()
    (race if deleted == "race" else type(race.event).objects.get()).delete()
    apply()
    assert inbox.waiting_event_ids() == set()


def test_erasing_a_runner_covers_the_inbox(send, apply, race, owner):
    send()
    owner.post(url("erase_runner", race, race.runners.get().pk))
    apply()
    assert not Sighting.objects.exists() and not race.runners.exists()


def test_the_board_says_when_entries_are_held_up(send, race, editor):
    send()
    address = url("board", race) + "?at=now"
    assert "on the board shortly" not in text(editor.get(address))
    os.utime(inbox.waiting(race.event_id)[0][0], (0, 0))
    assert "on the board shortly" in text(editor.get(address))


def test_a_damaged_file_is_kept_aside_and_holds_up_nothing(send, apply, race, caplog):
    send("a", bib="8")
    ((damaged,),) = inbox.waiting(race.event_id)
    damaged.write_bytes(damaged.read_bytes()[:20])
    send("b")
    apply()
    assert [each.bib for each in Sighting.objects.all()] == ["7"]
    assert not inbox.waiting(race.event_id)
    assert damaged.with_suffix(".damaged").exists()
    assert "could not be read" in caplog.text

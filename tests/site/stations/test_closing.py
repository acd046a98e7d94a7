from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from ml.timing.model import Point
from tests.site.support import url
from webapp.actions.links import link_volunteer
from webapp.actions.notes import add_note
from webapp.actions.races import create_race
from webapp.actions.runners import add_runner
from webapp.board.moments import moment_of


@pytest.fixture(autouse=True)
def under_way(race, place):
    race.start = timezone.now().replace(microsecond=0) - timedelta(hours=12)
    race.save()
    for bib in "23":
        add_runner(race, {"bib": bib, "name": "Ana Secreta"})


@pytest.fixture
def listed(race, place, editor):
    return lambda: editor.get(url("station_expected", race, place.pk)).json()


def unaccounted(race):
    standing = moment_of(race, live=True).standing
    pairs = zip(standing.snapshot.runners, standing.unaccounted_point, strict=True)
    return [runner.bib for runner, point in pairs if point >= 0]


def test_the_list_covers_every_distance_with_its_own_cutoff(race, send, entry, listed):
    start = race.start + timedelta(hours=2)
    short = create_race(race.event, "Short", start, [Point("Garañón", 9, 3600), Point("End", 20)])
    add_runner(short, {"bib": "2"})
    send(entry("a", 9), entry("b", 9, bib="3", side="drop"))
    found = [
        (row["race"], row["bib"], row["visits"][0]["cutoff_ms"]) for row in listed()["runners"]
    ]
    assert found == [(race.pk, "2", None), (short.pk, "2", (start.timestamp() + 3600) * 1000)]


def test_the_list_has_what_a_phone_needs_to_close_without_signal(race, send, entry, listed):
    start = race.start + timedelta(days=1)
    create_race(race.event, "Tomorrow", start, [Point("Garañón", 9)])
    send(entry("a", 9), entry("b", 9.1, side="out"), entry("c", 9, bib="2"))
    own, tomorrow = listed()["points"]
    assert (own["came"], own["left"], own["is_finish"]) == (2, 1, False)
    assert tomorrow["start_ms"] == start.timestamp() * 1000


def test_closing_leaves_the_missing_unaccounted_for_until_they_turn_up(race, send, entry, listed):
    send(entry("a", 9), entry("close", 11, bib="", side="close"))
    assert unaccounted(race) == ["2", "3"] and listed()["points"][0]["closed_ms"]
    assert not moment_of(race, live=True).standing.silent.any()
    assert (moment_of(race, 10 * 3600).standing.unaccounted_point == -1).all()
    send(entry("b", 10, bib="2"), entry("c", 11.5, bib="3", side="drop"))
    assert unaccounted(race) == []


def test_someone_who_never_left_is_unaccounted_for_where_departures_are_timed(race, send, entry):
    send(*(entry(f"in{bib}", 9, bib=bib) for bib in ("007", "2", "3")))
    send(*(entry(f"out{bib}", 9.1, bib=bib, side="out") for bib in ("007", "2")))
    send(entry("close", 11, bib="", side="close"))
    assert unaccounted(race) == ["3"]


def test_the_latest_word_holds_in_any_order(race, send, entry):
    send(entry("reopen", 11, bib="", side="reopen"))
    send(entry("close", 10, bib="", side="close"))
    assert unaccounted(race) == []


def test_a_station_closes_only_points_at_its_own_place(race, send, entry):
    send(entry("close", 11, bib="", side="close", points=str(race.points.last().pk)))
    assert unaccounted(race) == []


def test_a_check_reaches_a_link_as_a_bib_alone_until_it_is_settled(race, place, send, entry):
    runner = race.runners.get(bib="2")
    check = add_note(runner, "check", place=place, text="Secreta has asthma")
    runner.notes.update(at=check.at - timedelta(hours=2))
    address = reverse("volunteer_expected", args=[link_volunteer(race, place).token])
    assert b"Secreta" not in Client().get(address).content
    for hours, answer, count in ((9, "going_on", 1), (11, "not_seen", 1), (11.5, "resting", 0)):
        send(entry(answer, hours, bib="2", side="answer", answer=answer))
        assert [each["bib"] for each in Client().get(address).json()["checks"]] == ["2"] * count

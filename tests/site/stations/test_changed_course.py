"""A station goes on working when the course is edited under it."""

from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse

from ml.timing.model import Point
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.links import link_all_stations
from webapp.actions.notes import add_note
from webapp.actions.races import create_race
from webapp.actions.runners import add_runner
from webapp.races.models import Split


@pytest.fixture
def short(race, place):
    start = race.start + timedelta(hours=1)
    short = create_race(race.event, "Short", start, [Point("Garañón", 10), Point("End", 20)])
    add_runner(short, {"bib": "5"})
    return short


@pytest.fixture
def scan(race, short):
    """Sends entries through the code that was printed for Garañón."""
    address = reverse("volunteer_entries", args=[link_all_stations(race.event)[0].token])

    def post(*entries):
        assert Client().post(address, list(entries), "application/json").status_code == 200

    return post


def edit_first(race, wanted):
    edit_course(race, [PointEdit(race.points.first().pk, wanted)])


def timed():
    return dict(Split.objects.values_list("runner__bib", "point__name"))


def test_renaming_a_shared_station_keeps_its_code_and_its_times(race, short, place, scan, entry):
    scan(entry("a", 9))
    edit_first(race, {"name": "Camp"})
    scan(entry("b", 3, bib="5"))
    assert timed() == {"007": "Camp", "5": "Garañón"}
    edit_first(short, {"name": "Camp"})
    assert timed() == {"007": "Camp", "5": "Camp"}
    assert [each.points.first().place.name for each in (race, short)] == ["Camp", "Camp"]
    assert place.points.count() == 2


def test_until_a_station_is_in_use_a_new_name_is_another_place(race, short):
    edit_first(short, {"name": "Lake"})
    assert [each.points.first().place.name for each in (race, short)] == ["Garañón", "Lake"]


def test_a_code_serves_the_distances_that_still_pass_there(race, scan, entry):
    edit_first(race, None)
    scan(entry("b", 3, bib="5"))
    assert timed() == {"5": "Garañón"}


def test_what_was_reported_at_a_point_goes_with_it_to_another_place(race, short, scan, entry):
    scan(entry("a", 9), entry("b", 3, bib="5"), entry("c", 9.5, side="drop"))
    check = add_note(race.runners.get(), "check", place=race.points.first().place)
    edit_first(race, {"place_name": "Camp"})
    assert timed() == {"007": "Garañón", "5": "Garañón"}
    assert race.runners.get().drop_reports.get().place.name == "Camp"
    check.refresh_from_db()
    assert check.place.name == "Camp"

    # Nobody else passes the old place now, so its code and its unknown bibs go too.
    scan(entry("d", 4, bib="6"))
    edit_first(short, {"place_name": "Camp"})
    for bib in "67":
        add_runner(short, {"bib": bib})
    scan(entry("e", 4, bib="7"), entry("b", 3, bib="5", taken_back=True))
    assert timed() == dict.fromkeys(["007", "6", "7"], "Garañón")

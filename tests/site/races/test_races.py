from datetime import UTC, datetime

import pytest
from django.urls import reverse

from tests.site.support import imported, text, url
from tests.site.timing.steps import PLAIN, times
from webapp.pages.races.course_forms import NewRaceForm
from webapp.races.models import Event, Race, Sighting

BY_CLOCK = "Bib,Garañón\n7,2024-03-01 16:00:00"


def make(client, team, **given):
    form = {"name": "Trail", "time_zone": "Europe/Paris", "team": team.pk} | given
    return client.post(reverse("new_race"), form)


def test_a_new_race_has_its_start_in_its_zone_and_its_laps_at_one_place(editor, team):
    make(editor, team, start="2024-07-01T06:00", points="Hut, 10\nLake; km 15,5\nhut\nHut, 30")
    race = Race.objects.get()
    assert race.start == datetime(2024, 7, 1, 4, tzinfo=UTC)
    assert list(race.points.values_list("name", "km", "place__name")) == [
        ("Hut", 10, "Hut"),
        ("Lake", 15.5, "Lake"),
        ("hut (lap 2)", None, "Hut"),
        ("Hut (lap 3)", 30, "Hut"),
    ]


def test_a_new_race_with_a_fault_says_so_and_makes_nothing(editor, team):
    assert "at most 200 characters" in text(make(editor, team, name="T" * 201))
    assert "at most 200 characters" in text(make(editor, team, points="P" * 201))
    assert "Select a valid choice" in text(make(editor, team, time_zone="Mars/Olympus"))
    assert not Event.objects.exists()


def test_an_empty_race_leads_to_the_timing_tab(editor, bare_race):
    for page in ("race", "runners"):
        assert f'{url("timing", bare_race)}">Import a timing file' in text(
            editor.get(url(page, bare_race))
        )


def test_another_race_joins_the_event_its_zone_and_its_places(editor, race):
    given = {"name": "Short", "start": "2024-03-01T09:00", "points": "GARANON"}
    editor.post(url("add_race", race), given)
    short = race.event.races.get(name="Short")
    assert short.start == datetime(2024, 3, 1, 8, tzinfo=UTC)
    assert short.points.get().place == race.points.first().place


def test_moving_the_start_moves_clock_splits_only(editor, race):
    imported(race, BY_CLOCK)
    imported(race, "Bib,Roque Nublo\n7,26:00:00")
    given = {"name": "Ultra", "start": "2024-03-01T07:00", "time_zone": "Europe/Madrid"}
    editor.post(url("race_settings", race), given)
    assert times(race) == {("7", "Garañón"): "9:00:00", ("7", "Roque Nublo"): "26:00:00"}


def test_a_waves_start_is_set_in_settings(editor, race):
    imported(race, BY_CLOCK)
    wave = race.waves.create(name="Late")
    race.runners.update(wave=wave)
    assert "Starts of the waves" in text(editor.get(url("race_settings", race)))
    form = {"form-TOTAL_FORMS": 1, "form-INITIAL_FORMS": 1, "form-0-id": wave.pk}
    refused = editor.post(url("save_waves", race), form | {"form-0-start": "dawn"})
    assert "Enter a valid date" in text(refused)
    editor.post(url("save_waves", race), form | {"form-0-start": "2024-03-01T08:00"})
    assert times(race) == {("7", "Garañón"): "8:00:00"}


def test_deleting_a_race_takes_its_name_and_leaves_nothing(owner, race):
    imported(race, PLAIN)
    owner.post(url("remove_race", race), {"name": "Ultr"})
    assert Race.objects.exists()
    owner.post(url("remove_race", race), {"name": "Ultra"})
    assert not Event.objects.exists() and not Sighting.objects.exists()


@pytest.mark.parametrize(
    ("line", "is_taken"),
    [
        ("Garañón, 55, 12:30", False),
        ("Garañón\t55\t12", False),
        ("Garañón, 34 mi, 12", False),
        ("Park, 5th Avenue, 12,5", True),
    ],
)
def test_a_new_races_point_takes_no_stray_number_into_its_name(line, is_taken):
    form = NewRaceForm({"name": "Ultra", "time_zone": "UTC", "points": line})
    assert form.is_valid() == is_taken

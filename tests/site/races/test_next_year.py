"""Home, an event's settings, and its copy for next year."""

from datetime import date, datetime

import pytest
from django.urls import reverse
from django.utils import timezone

from ml.timing.model import Point
from tests.site.api.steps import program, send
from tests.site.races.routes import give_route
from tests.site.races.tabs import Tab
from tests.site.support import embedded_clip, imported, text, url
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.links import link_all_stations
from webapp.actions.next_year import copy_event
from webapp.actions.publishing import publish
from webapp.actions.races import create_race, create_race_and_event, edit_event, edit_race
from webapp.analysis.models import Analysis
from webapp.board.editions import MOST_EDITIONS, matched_points
from webapp.races.models import Event, Route
from webapp.races.years import first_day, usual_next_day
from webapp.sharing.models import Publication, VolunteerLink

SUMMER_DAY = date(2025, 6, 6)
wall = datetime.fromisoformat


@pytest.fixture
def event(race):
    """Two distances in March, with a wave, a route and a cut-off of each kind."""
    edit_event(race.event, {"name": "Sierra 2024", "units": "imperial"})
    create_race(race.event, "Short", wall("2024-03-02 09:00"), [Point("Hut"), Point("Roque Nublo")])
    first, last = race.points.all()
    by_the_clock = PointEdit(last.pk, {"cutoff_time": wall("2024-03-02 12:00")})
    edit_course(race, [PointEdit(first.pk, {"cutoff_seconds": 72000.0}), by_the_clock])
    race.waves.create(name="Late", start=datetime(2024, 3, 1, 7, tzinfo=race.event.zone))
    imported(race, "Bib,Garañón\n7,26:00:00")
    return Event.objects.get()


def test_the_copy_has_the_set_up_at_the_same_times_of_day(event, race, editor):
    give_route(event.distances[1], 20)
    publish(race)
    link_all_stations(event)
    Tab(editor, url("next_year", race), "name").send({"first_day": SUMMER_DAY})
    copy = Event.objects.get(copied_from=event)
    assert (copy.name, copy.units, copy.time_zone) == ("Sierra 2025", "imperial", "Europe/Madrid")
    long, short = copy.distances
    assert long.local_start == wall("2025-06-06 06:00")
    assert short.local_start == wall("2025-06-07 09:00")
    assert long.waves.get().start == datetime(2025, 6, 6, 7, tzinfo=copy.zone)
    assert list(long.points.values_list("cutoff_seconds", "wall_cutoff")) == [
        (72000, ""),
        (30 * 3600, "2025-06-07T12:00:00"),
    ]
    assert long.points.last().place == short.points.last().place in copy.places.all()
    fields = ["name", "km", "route_km", "km_by_route", "climb_m", "altitude_m"]
    assert list(short.points.values(*fields)) == list(event.distances[1].points.values(*fields))
    assert short.points.last().route_km and Route.objects.filter(race=short).exists()
    assert not long.runners.exists() and not Publication.objects.filter(race=long)
    assert not VolunteerLink.objects.filter(race__event=copy)


def test_cut_offs_keep_their_kind_on_the_night_that_the_clocks_go_back(event):
    long, short = copy_event(event, day=date(2025, 10, 25))[0].distances
    assert [point.cutoff_seconds / 3600 for point in long.points.all()] == [20, 31]
    assert (short.start - long.start).total_seconds() == 28 * 3600


def test_only_an_owners_choices_about_video_are_copied(event, race):
    for each in event.distances:
        embedded_clip(each, "8", each.points.first(), 9000)
    event.races.update(is_simulated=True)
    Analysis.objects.filter(race=race).update(regressor="knn", timing="finished")
    long, _ = copy_event(Event.objects.get())[0].distances
    copied = Analysis.objects.get(race__event=long.event)
    assert (copied.race, copied.regressor, copied.timing) == (long, "knn", "clock")
    assert not long.is_simulated


def test_an_event_follows_its_only_races_name_until_it_has_its_own(team):
    race = create_race_and_event(team, "UTC", "Siera", None, [])
    edit_race(race, {"name": "Sierra"})
    assert team.events.get().name == "Sierra"
    edit_event(race.event, {"name": "Festival"})
    edit_race(race, {"name": "50K"})
    assert team.events.get().name == "Festival"


def test_history_stays_linked_through_a_rename_and_over_the_years(event):
    years = [event]
    for year in range(2025, 2026 + MOST_EDITIONS):
        years.append(copy_event(years[-1], day=date(year, 3, 1))[0])
        race = years[-1].distances[0]
        edit_course(race, [PointEdit(race.points.first().pk, {"name": chr(year - 1960) * 5})])
    editions = [each.distances[0] for each in years[-1 - MOST_EDITIONS : -1]]
    assert list(race.earlier_editions.order_by("pk")) == editions
    for edition in editions:
        assert matched_points(race, edition) == list(edition.points.all())


def test_sending_it_twice_makes_one_copy_and_opens_it(event, race, editor):
    tab = Tab(editor, url("next_year", race), "name")
    first, second = tab.send({}), tab.send({"name": "Another"})
    assert first.redirect_chain == second.redirect_chain and "copied already" in text(second)
    assert Event.objects.count() == 2


@pytest.mark.parametrize("day", ["2024-03-01", "0025-03-01", "9999-12-31"])
def test_a_day_that_cannot_be_meant_is_refused(day, event, race, editor):
    page = editor.post(url("next_year", race), {"name": "Next", "first_day": day})
    assert "Choose a day after 2024-03-01" in text(page) and Event.objects.count() == 1


def test_the_day_offered_is_the_same_weekend_of_a_year_to_come(event):
    day = usual_next_day(event)
    assert 0 <= (day - timezone.localdate(timezone=event.zone)).days <= 371
    assert day.weekday() == 4 and abs((day - date(day.year, 3, 1)).days) <= 4


@pytest.mark.parametrize("day", ["2124-01-01", "2123-12-31"])
def test_around_new_year_the_day_offered_is_still_in_the_next_year(day, team):
    last = wall(day)
    offered = usual_next_day(create_race_and_event(team, "UTC", "Ice", last, []).event)
    assert (offered.year, offered.weekday()) == (last.year + 1, last.weekday())


def test_a_search_of_one_distance_names_who_matches_in_the_others(event, race, viewer):
    other = event.distances[1].runners.create(bib="7", name="Runner N")
    for page in ("runners", "leaderboard"):
        assert other.get_absolute_url() in text(viewer.get(url(page, race), {"q": "7"}))
        assert "In other distances" not in text(viewer.get(url(page, race)))


def test_an_event_without_a_start_is_copied_without_a_day(race, editor):
    race.event.races.update(start=None)
    Tab(editor, url("next_year", race), "name").send({})
    assert first_day(Event.objects.get(copied_from=race.event)) is None


def test_a_program_copies_an_event_once_and_sets_its_units(event, team):
    client, address = program(team), f"/api/v1/events/{event.pk}/"
    send(client, "post", f"{address}copy/", {"first_day": "2020-01-01"}, 400)
    made = send(client, "post", f"{address}copy/", {"first_day": "2025-06-06"}, 201)
    assert (made["name"], made["copied_from"]) == ("Sierra 2025", event.pk)
    assert send(client, "post", f"{address}copy/", {}, 200) == made
    assert send(client, "patch", address, {"units": "metric"})["units"] == "metric"
    send(client, "patch", address, {"units": "furlongs"}, 400)


def test_home_groups_an_events_years_by_copy_or_by_name(event, team, editor, viewer):
    renamed, _ = copy_event(event, "Big Sierra", SUMMER_DAY)
    by_name = team.events.create(name="sierra (2023)")
    create_race(by_name, "Ultra", wall("2023-03-03 06:00"), [])
    other = team.events.create(name="Vertical 2000")
    create_race(other, "Up", wall("2024-08-01 06:00"), [])
    other.races.get().runners.create(bib="1")
    page = editor.get(reverse("home"))
    assert [(s["name"], [each for each, _ in s["years"]]) for s in page.context["series"]] == [
        ("Big Sierra", [renamed, event, by_name]),
        ("Vertical 2000", [other]),
    ]
    assert url("next_year", other.distances[0]) in text(page)
    assert text(page).count("Copy for next year") == 1
    assert "Copy for next year" not in text(viewer.get(reverse("home")))


def test_units_change_the_pages_and_undo_nobodys_rename(race, editor):
    first, second = (Tab(editor, url("race_settings", race), "event-name") for _ in range(2))
    assert "km 84" in text(editor.get(url("race", race)))
    first.save({"event-name": "Sierra"})
    second.save({"event-units": "imperial"})
    assert Event.objects.values_list("name", "units").get() == ("Sierra", "imperial")
    imported(race, "Bib,Garañón\n7,26:00:00")
    for page in ("race", "board"):
        assert "mile 52.2" in text(editor.get(url(page, race)))
    assert "Miles and feet" in text(editor.get(url("race_trail", race)))

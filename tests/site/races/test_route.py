import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ml.errors import InputError
from tests.ml.route.drawn import gpx, hill, track, waypoint
from tests.site.api.steps import at, listed, program, send
from tests.site.races.routes import give_route
from tests.site.races.tabs import Tab
from tests.site.support import imported, text, url
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.routes import remove_route
from webapp.races.models import Event, Race
from webapp.races.routes import stored_fit
from webapp.timing.undo import undo_import

HILL = hill(100)


def post(client, race, content=None, **fields):
    if content is not None:
        fields["file"] = SimpleUploadedFile("<b>.gpx", content)
    return text(client.post(url("change_route", race), fields, follow=True))


def points(race, field):
    return [value and round(value) for value in race.points.values_list(field, flat=True)]


@pytest.fixture
def hut(race):
    """A first point whose distance only the route gives."""
    edit_course(race, [PointEdit(None, {"name": "Hut", "order": 1})])
    give_route(race, 100, waypoint("Hut", (0, 25)))
    return race.points.first()


def test_a_file_gives_the_pictures_and_each_points_height(editor, race):
    page = post(editor, race, gpx(track(HILL)))
    assert re.search(r"100 km with 99\d m of climb, between 200 m and 1200 m", page)
    assert "does not show which way" in page and "&lt;b&gt;.gpx" in page
    assert points(race, "altitude_m") == [885, 800]
    post(editor, race, remove="")
    assert points(race, "altitude_m") == [None, None]


def test_a_file_drawn_backwards_is_turned_if_its_waypoints_show_it(editor, race):
    page = post(editor, race, gpx(waypoint("Garañón", (0, 84)), track(HILL[::-1])))
    assert "saved, and reversed" in page
    assert points(race, "altitude_m") == [885, 800]


def test_a_reversal_outlives_a_second_click_and_the_same_file(editor, race):
    post(editor, race, gpx(track(HILL)))
    version = stored_fit(race).version
    post(editor, race, reverse="", version=version)
    assert "has changed since" in post(editor, race, reverse="", version=version)
    post(editor, race, gpx(track(HILL)))
    assert points(race, "altitude_m") == [840, 200]


def test_a_bad_file_or_another_distance_leaves_the_route(editor, race):
    give_route(race)
    assert "only waypoints" in post(editor, race, gpx(waypoint("Hut", (0, 1))))
    page = post(editor, race, gpx(track(hill(161))))
    assert "typed in miles and read as km? The route that you had is kept" in page
    assert points(race, "route_km") == [84, 100]


def test_a_route_that_comes_first_places_points_as_they_are_corrected(editor, race):
    assert "Until they agree" in post(editor, race, gpx(track(hill(120))))
    assert points(race, "route_km") == [None, None]
    edit_course(race, [PointEdit(race.points.last().pk, {"km": 120.0})])
    assert points(race, "route_km") == [84, 120]


def test_a_distance_from_the_route_goes_with_it_and_gives_way_to_a_person(race, hut):
    assert points(race, "km") == [25, 84, 100]
    remove_route(race)
    assert points(race, "km") == [None, 84, 100]
    edit_course(race, [PointEdit(hut.pk, {"km": 26.0})])
    give_route(race, 100, waypoint("Hut", (0, 25)))
    assert (points(race, "km"), points(race, "route_km")) == ([26, 84, 100], [25, 84, 100])


@pytest.mark.parametrize("km", [25, 27])
def test_a_files_distance_outlives_the_route_until_its_import_is_undone(race, hut, km):
    record = imported(race, f"Checkpoint,km\nHut,{km}\nGarañón,84")
    remove_route(race)
    assert points(race, "km") == [km, 84, 100]
    undo_import(record)
    assert points(race, "km") == [None, 84, 100]


def test_the_api_uploads_reverses_and_removes(team, race):
    client, file = program(team), SimpleUploadedFile("a.gpx", gpx(track(HILL)))
    route = client.post(at(race, "route/upload/"), {"file": file}).json()
    assert (round(route["length_km"]), route["altitude_m"][0]) == (100, 200)
    assert [row["altitude_m"] for row in listed(client, at(race, "points/"))] == [885, 800]
    seen = {"version": route["version"]}
    assert send(client, "post", at(race, "route/reverse/"), seen)["altitude_m"][0] == 800
    send(client, "post", at(race, "route/remove/"), seen, 409)
    send(client, "post", at(race, "route/remove/"))
    assert client.get(at(race, "route/line/")).status_code == 404


def test_the_course_is_shown_and_typed_in_miles(editor, race):
    give_route(race)
    in_km = Tab(editor, url("course", race), "form-0-name")
    Event.objects.update(units="imperial")
    tab = Tab(editor, url("course", race), "form-0-name")
    assert re.search(r"62.1 mi with 32\d\d ft of climb", tab.text)
    tab.save({"form-0-name": "Camp"})
    assert list(race.points.values_list("km", flat=True)) == [84, 100]
    tab.save({"form-0-km": "50"})
    assert tab.values["form-0-km"] == "50.0"
    in_km.save({"form-1-km": "101"})
    assert points(race, "km") == [80, 101]
    assert "Roque Nublo (mile 40) comes after Camp (mile 50)" in Tab(
        editor, url("course", race), "form-0-name"
    ).save({"form-1-km": "40"})


def test_miles_in_a_new_races_points_set_its_events_units(editor, team):
    given = {"name": "100", "time_zone": "UTC", "team": team.pk}
    editor.post(reverse("new_race"), given | {"points": "Hut, 50\nFinish, 100 Miles"})
    race = Race.objects.get()
    assert (race.event.units, points(race, "km")) == ("imperial", [80, 161])
    editor.post(url("add_race", race), {"name": "50", "points": "Finish, 50"})
    assert points(Race.objects.get(name="50"), "km") == [80]


def test_a_course_list_gives_heights_and_shows_a_files_direction(editor, race):
    imported(race, "Point,km,D+,Altitude\nGarañón,84,1100,880\nRoque Nublo,100,1150,810")
    assert (points(race, "climb_m"), points(race, "altitude_m")) == ([1100, 1150], [880, 810])
    assert "saved, and reversed" in post(editor, race, gpx(track(HILL[::-1])))
    assert points(race, "altitude_m") == [885, 800]
    remove_route(race)
    assert points(race, "altitude_m") == [880, 810]


def test_a_course_list_that_comes_later_turns_the_route_until_a_person_decides(editor, race):
    def direction():
        return points(race, "altitude_m")[-1], stored_fit(race).line.altitude_m[-1]

    heights = "Point,km,Altitude\nGarañón,84,880\nRoque Nublo,100,810"
    post(editor, race, gpx(track(HILL[::-1])))
    record = imported(race, heights)
    assert direction() == (800, 800)
    undo_import(record)
    assert direction() == (200, 200)
    imported(race, heights)
    assert "better the other way round" in post(editor, race, reverse="")
    post(editor, race, gpx(track(HILL[::-1])))
    assert direction() == (200, 200)


def test_a_route_sent_as_a_timing_file_is_pointed_to_its_page(race):
    with pytest.raises(InputError, match="under Course"):
        imported(race, gpx(track(HILL)).decode())

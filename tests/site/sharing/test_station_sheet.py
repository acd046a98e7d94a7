import re
from datetime import timedelta

import pytest
from django.test import Client

from ml.timing.model import Point
from tests.site.api.steps import at, program, send
from tests.site.support import text, url
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.links import link_volunteer
from webapp.actions.races import create_race, delete_race
from webapp.sharing.models import VolunteerLink


@pytest.fixture
def short(race):
    return create_race(race.event, "Short", None, [Point("Hut", 5), Point("Roque Nublo", 20)])


def printed(client, race):
    slips = client.post(url("station_sheet", race), follow=True).context["slips"]
    return {station.place.name: link for station, link, _ in slips}


def test_the_sheet_has_one_working_code_for_each_place_of_the_event(race, short, editor):
    personal = link_volunteer(race, race.points.first().place, "Ana")
    assert "No code yet: Garañón, Roque Nublo, Hut." in text(editor.get(url("station_sheet", race)))
    links = printed(editor, short)
    assert list(links) == ["Garañón", "Roque Nublo", "Hut"] and personal not in links.values()
    assert printed(editor, race) == links and VolunteerLink.objects.count() == 4
    for name, link in links.items():
        assert name in text(Client().get(link.get_absolute_url()))


def test_a_code_is_revoked_from_either_distance_and_only_it_is_made_anew(race, short, editor):
    before = printed(editor, race)
    revoke = url("volunteer_link", short, before["Hut"].pk)
    assert revoke in text(editor.get(url("sharing", race)))
    editor.post(revoke)
    after = printed(editor, race)
    assert [name for name in after if after[name] != before[name]] == ["Hut"]


def test_a_program_gets_the_same_links_unless_its_key_is_for_one_race(race, short, editor, team):
    address = at(race, "volunteer-links/for-all/")
    send(program(team, race=race), "post", address, status=403)
    ids = [row["id"] for row in send(program(team), "post", address)]
    assert ids == [link.pk for link in printed(editor, race).values()]


def test_a_printed_code_outlives_the_distance_that_it_was_made_under(race, short, editor):
    before = printed(editor, race)
    delete_race(race)
    assert printed(editor, short) == {name: before[name] for name in ("Hut", "Roque Nublo")}
    assert Client().get(before["Roque Nublo"].get_absolute_url()).status_code == 200
    assert Client().get(before["Garañón"].get_absolute_url()).status_code == 404


def test_with_waves_a_cut_off_is_printed_only_as_it_holds_for_everyone(race, editor):
    first, last = race.points.all()
    by_the_clock = PointEdit(last.pk, {"cutoff_time": race.local_start + timedelta(hours=30)})
    edit_course(race, [PointEdit(first.pk, {"cutoff_seconds": 72000.0}), by_the_clock])

    def times():
        page = text(editor.post(url("station_sheet", race), follow=True))
        return re.findall(r"\d+:\d+ (?:clock|race)", page)

    assert times() == ["02:00 clock", "20:00 race", "12:00 clock", "30:00 race"]
    race.waves.create(name="Late", start=race.start + timedelta(hours=1))
    assert times() == ["20:00 race", "12:00 clock"]

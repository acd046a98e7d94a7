import base64

import pytest
from django.test import Client
from django.urls import reverse

from ml.timing.model import Point
from tests.site.support import TUS, begin_upload, send_part, text, upload, url
from webapp.actions.links import link_volunteer
from webapp.footage.scans import begin_scan
from webapp.races.course import add_point


@pytest.fixture
def link(race, editor):
    race.runners.create(bib="7", name="Runner A")
    editor.post(url("sharing", race), {"place": race.points.first().place_id})
    return race.volunteer_links.get()


@pytest.fixture
def phone():
    return Client(enforce_csrf_checks=True)


def begin(phone, link, name):
    metadata = "filename " + base64.b64encode(name.encode()).decode()
    headers = {**TUS, "Upload-Length": str(len(name.encode())), "Upload-Metadata": metadata}
    return phone.post(reverse("volunteer_uploads", args=[link.token]), headers=headers)["Location"]


def send(phone, link, name):
    assert send_part(phone, begin(phone, link, name), name.encode()).status_code == 204
    return link.race.clips.get(recording__name=name)


def test_a_typed_bib_becomes_a_split_in_the_links_name(race, link, phone):
    at_ms = 1000 * (race.start.timestamp() + 36000)
    entry = {"key": "a", "bib": "7", "side": "in", "at_ms": at_ms}
    phone.post(reverse("volunteer_entries", args=[link.token]), [entry], "application/json")
    assert race.points.first().splits.get().in_seconds == 36000
    assert race.changes.get(kind="split").who == "Volunteer link for Garañón"


def test_it_shows_no_name_and_leads_nowhere_else(link, phone):
    for name in ("volunteer", "volunteer_video", "volunteer_roster"):
        page = text(phone.get(reverse(name, args=[link.token])))
        assert "Runner A" not in page and "/races/" not in page
    assert '"7"' in page


def test_footage_is_of_its_place_whatever_the_file_is_called(race, link, phone):
    clip = send(phone, link, "Roque Nublo/7.mp4")
    assert (clip.runner.bib, clip.point.name) == ("7", "Garañón")
    begin_scan(race, clip.recording)
    assert race.scans.get().recording.camera.place == link.place


def test_on_a_loop_the_name_may_choose_only_among_its_places_visits(race, link, phone):
    lap = add_point(race, Point("Garañón (lap 2)", 120), 3)
    assert send(phone, link, "Garañón (lap 2)/7.mp4").point == lap
    assert send(phone, link, "Roque Nublo/7.mp4").point is None


def test_it_reaches_no_other_upload_and_none_once_revoked(race, link, phone, editor):
    own = begin(phone, link, "7.mp4")
    elsewhere = begin(phone, link_volunteer(race, race.points.last().place), "7.mp4")
    for other in (elsewhere, begin_upload(editor, race, "7.mp4", 5)["Location"]):
        assert phone.head(own[:-36] + other[-36:], headers=TUS).status_code == 404
    assert phone.head(own, headers=TUS).status_code == 200
    editor.post(url("volunteer_link", race, link.pk))
    assert send_part(phone, own, b"7.mp4").status_code == 404


def test_sending_a_stored_file_does_not_tell_its_name(race, link, phone, editor):
    upload(editor, race, "7 Runner A.mp4", b"7.mp4")
    location = begin(phone, link, "7.mp4")
    send_part(phone, location, b"7.mp4")
    assert phone.get(location).json()["duplicate_of"] is None


def test_a_revoked_link_and_a_wrong_one_both_say_to_ask_for_a_new_one(race, link, phone, editor):
    address = link.get_absolute_url()
    editor.post(url("volunteer_link", race, link.pk))
    revoked, wrong = phone.get(address), phone.get(reverse("volunteer", args=["wrong"]))
    assert revoked.status_code == wrong.status_code == 404
    assert revoked.content == wrong.content and "Ask the organiser for a new one" in text(wrong)

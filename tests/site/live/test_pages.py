"""What the board says of live cameras, and what a phone may send."""

from datetime import datetime, timedelta
from urllib.parse import urlencode

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from ml.live.rtsp import Trouble
from tests.site.api.steps import at, program
from tests.site.footage.raw import CRT
from tests.site.live.steps import fall_silent, pieces_of, send, work
from tests.site.support import text, url
from webapp.actions.links import link_volunteer
from webapp.actions.live import add_piece, report_trouble
from webapp.actions.races import edit_race
from webapp.footage.models import Recording
from webapp.live.models import LiveCamera

pytestmark = pytest.mark.django_db
PHONE = "0123456789abcdef"


def card(client, race):
    return text(client.get(url("live_card", race)))


def test_the_card_names_who_has_passed_and_tells_the_page(viewer, race, live, pieces):
    news = viewer.get(url("live_card", race)).context["news"]
    assert "HX-Trigger" not in viewer.get(url("live_card", race), {"news": news})
    send(race, live, pieces)
    assert viewer.get(url("live_card", race), {"news": news})["HX-Trigger"] == "passed"
    shown = card(viewer, race)
    assert shown.index("Runner 104") < shown.index("Runner 101") and "notice" not in shown
    # No passage has been cut yet, so none has a still.
    assert shown.count("/bib_picture") == 4


def test_a_stopped_camera_shows_until_it_is_dismissed(editor, race, live, pieces):
    send(race, live, pieces[:1])
    LiveCamera.objects.update(heard_at=timezone.now() - timedelta(minutes=1))
    assert "No footage has come since" in card(editor, race)
    report_trouble(live, Trouble.PASSWORD)
    assert "refuses the user name or the password" in card(editor, race)
    assert "Garañón" not in text(editor.post(url("change_live", race, live.pk)))
    send(race, live, pieces[1:2])
    assert "Garañón" in card(editor, race) and "notice" not in card(editor, race)


def test_a_knocked_camera_shows_until_its_view_is_accepted(editor, race, live, pieces):
    send(race, live, pieces[:1])
    until = LiveCamera.objects.get().filmed_until
    LiveCamera.objects.update(view="moved", view_since=until - timedelta(seconds=5))
    assert "knocked" not in card(editor, race)
    LiveCamera.objects.update(view_since=until - timedelta(minutes=1))
    assert "may have been knocked" in card(editor, race)
    editor.post(url("change_live", race, live.pk), {"action": "accept_view"})
    assert "knocked" not in card(editor, race)


def test_it_says_how_far_behind_it_is(viewer, race, live, footage):
    for piece in pieces_of(footage, timezone.now() - timedelta(seconds=130)):
        add_piece(race, live, piece)
    assert "Naming is 2 min" in card(viewer, race)
    work()
    assert "behind" not in card(viewer, race)


def test_a_filling_disk_is_announced_and_then_spared(viewer, race, live, pieces, monkeypatch):
    send(race, live, pieces[:2])
    rate = LiveCamera.objects.get().bytes_per_second
    monkeypatch.setattr("webapp.storage.disk.free_bytes", lambda: 1024**3 + 1830 * rate)
    assert "room for about 30 more minutes" in card(viewer, race)
    monkeypatch.setattr("webapp.storage.disk.free_bytes", lambda: 1024**3)
    with pytest.raises(OSError, match="no room"):
        add_piece(race, live, pieces[2])
    assert "The disk is full" in card(viewer, race)


def test_recordings_list_the_gaps_and_not_every_file(viewer, team, race, live, footage):
    began = timezone.now() - timedelta(hours=1)
    for seconds in (0, 11, 60):
        for piece in pieces_of(footage, began + timedelta(seconds=seconds)):
            add_piece(race, live, piece)
    fall_silent()
    page = viewer.get(url("recordings", race))
    ((_, rows, filming),) = page.context["cameras"]
    seconds = [[round((t - began).total_seconds()) for t in gap] for gap in filming.gaps]
    assert (len(rows), seconds) == (1, [[22, 60]]) and "1 gap" in text(page)
    opened = viewer.get(url("recordings", race), {"files_of": live.pk})
    assert len(opened.context["cameras"][0][1]) == 3
    (listed,) = program(team).get(at(race, "live-cameras/")).json()["results"]
    (gap,) = listed["gaps"]
    assert abs(datetime.fromisoformat(gap["ended_at"]) - began).seconds in (59, 60)
    assert (listed["id"], listed["name"], listed["is_dismissed"]) == (live.pk, "Live", False)


@pytest.fixture
def token(race):
    return link_volunteer(race, race.points.first().place).token


def post(token, piece, **changes):
    query = {"phone": PHONE, "take": piece.take, "offset": piece.offset, "size": len(piece.content)}
    query |= {"starts_ms": round(piece.starts_at.timestamp() * 1000), "is_last": piece.is_last}
    address = f"{reverse('volunteer_camera_piece', args=[token])}?{urlencode(query | changes)}"
    return Client().post(address, piece.content, "application/octet-stream").status_code


def test_a_phone_is_told_bibs_and_no_names(race, live, token, footage):
    edit_race(race, {"start": timezone.now() - timedelta(seconds=CRT)})
    for piece in pieces_of(footage, timezone.now() - timedelta(minutes=5)):
        assert post(token, piece) == post(token, piece) == 204
    fall_silent()
    told = Client().get(reverse("volunteer_camera_state", args=[token]), {"phone": PHONE})
    assert told.json()["bibs"] == ["104", "103", "102", "101"] and b"Runner 1" not in told.content
    assert told.json()["framing"] == "too_far"


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"take": "../a.mp4"}, 422),
        ({"phone": ""}, 422),
        ({"starts_ms": 0}, 422),
        ({"starts_ms": 10**13}, 422),
        ({"size": 10**9}, 422),
        ({"size": 10**7}, 408),
    ],
)
def test_a_bad_piece_stores_nothing(token, footage, changes, status):
    assert post(token, pieces_of(footage, timezone.now())[0], **changes) == status
    assert not Recording.objects.exists() and not LiveCamera.objects.exists()


def test_a_phone_keeps_what_there_is_no_room_for(token, footage, monkeypatch):
    piece = pieces_of(footage, timezone.now())[0]
    with monkeypatch.context() as patch:
        patch.setattr("webapp.actions.live.MAX_CAMERAS_AT_A_PLACE", 0)
        assert post(token, piece) == 409
    monkeypatch.setattr("webapp.storage.disk.free_bytes", lambda: 1024**3)
    assert post(token, piece) == 507
    told = Client().get(reverse("volunteer_camera_state", args=[token]), {"phone": PHONE})
    assert "The disk is full" in told.json()["warnings"][0]


def test_a_file_that_grows_is_downloaded_as_far_as_it_has_come(team, race, live, pieces):
    for piece in pieces[:3]:
        add_piece(race, live, piece)
    response = program(team).get(at(race, f"recordings/{Recording.objects.get().pk}/original/"))
    assert response.getvalue() == b"".join(each.content for each in pieces[:3])

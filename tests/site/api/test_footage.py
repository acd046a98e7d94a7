"""Clips, recordings, cameras and passages."""

import base64

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tests.site.api.steps import at, listed, program, send
from tests.site.footage.raw import read_passage, stored_scan
from tests.site.support import TUS, send_part
from webapp.accounts.models import Role


def post_video(api, race, resource, **fields):
    file = SimpleUploadedFile("card.mp4", b"footage")
    return api.post(at(race, f"{resource}/"), {"file": file, **fields})


def test_one_call_posts_a_clip_and_returns_its_job(api, race):
    runner, point = race.runners.create(bib="7"), race.points.last()
    job = post_video(api, race, "clips", bib="7", point=point.pk).json()
    assert (job["status"], job["prediction"]) == ("waiting", None)
    assert "none is running" in api.get(job["url"]).json()["outlook"]
    assert post_video(api, race, "clips").json()["id"] == job["id"]
    (clip,) = listed(api, at(race, "clips/?state=working"))
    assert (clip["runner"], clip["point"], clip["job"]) == (runner.pk, point.pk, job["id"])
    assert send(api, "post", job["url"] + "cancel/")["status"] == "cancelled"
    assert send(api, "post", job["url"] + "retry/")["status"] == "waiting"


def test_a_clip_is_matched_by_its_name_corrected_downloaded_and_deleted(api, race):
    other = race.runners.create(bib="8")
    path = at(race, f"clips/{post_video(api, race, 'clips', name='Garañón/7.mp4').json()['clip']}/")
    clip = send(api, "patch", path, {"bib": "8"})
    assert (clip["runner"], clip["point"]) == (other.pk, race.points.first().pk)
    original = at(race, f"recordings/{clip['recording']}/original/")
    part = api.get(original, headers={"Range": "bytes=0-3", "Accept": "video/mp4"})
    assert (part.status_code, part.getvalue()) == (206, b"foot")
    send(api, "delete", path, None, 204)
    assert listed(api, at(race, "recordings/")) == [] and api.get(original).status_code == 404


def test_a_tus_upload_needs_only_a_key(api, race, team):
    client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {api.secret}"})
    assert "creation" in client.options(at(race, "uploads/"))["Tus-Extension"]
    name = base64.b64encode(b"7.mp4").decode()
    headers = {**TUS, "Upload-Length": "7", "Upload-Metadata": f"filename {name}"}
    location = client.post(at(race, "uploads/"), headers=headers)["Location"]
    assert send_part(client, location, b"foot").status_code == 204
    refusal = send_part(client, location, b"foot")
    assert (refusal.status_code, refusal["Tus-Resumable"]) == (409, "1.0.0")
    assert refusal.json()["code"] == "upload_refused"
    assert client.head(location, headers=TUS)["Upload-Offset"] == "4"
    overriding = {**TUS, "X-HTTP-Method-Override": "PATCH", "Upload-Offset": "4"}
    client.post(location, b"age", "application/offset+octet-stream", headers=overriding)
    recording = race.clips.get().recording
    assert (client.get(location).json()["recording"], recording.file.read()) == (
        recording.pk,
        b"footage",
    )

    elsewhere = race.event.races.create(name="Short")
    others = [Client(), program(team, Role.VIEWER), program(team, Role.OWNER, elsewhere)]
    assert [each.head(location, headers=TUS).status_code for each in others] == [401, 403, 404]


def test_a_raw_recording_is_given_its_camera(api, race):
    body = {"place": race.points.first().place_id, "name": "Gate", "side": "out"}
    camera = send(api, "post", at(race, "cameras/"), body | {"clock_offset_seconds": -12}, 201)
    assert (camera["side"], camera["clock_offset_seconds"]) == ("out", -12)
    path = at(race, f"cameras/{camera['id']}/")
    assert list(send(api, "patch", path, {"rules": {"line": [2]}}, 400)["problems"]) == ["rules"]
    assert send(api, "patch", path, {"rules": {"line": [0, 0, 1, 1]}})["rules"]["line"] == [
        0,
        0,
        1,
        1,
    ]
    recording = post_video(api, race, "recordings", camera=camera["id"]).json()
    assert (recording["is_raw"], recording["camera"]) == (True, camera["id"])
    assert post_video(api, race, "clips").status_code == 409
    send(api, "delete", at(race, f"recordings/{recording['id']}/"), None, 204)
    assert listed(api, at(race, "recordings/")) == []


def test_a_passage_is_confirmed_and_reopened(api, race):
    passage = read_passage(stored_scan(race, "Garañón/raw.mp4"), 10)
    path, runner = at(race, f"passages/{passage.pk}/"), race.runners.create(bib="7")
    visit = {"runner": runner.pk, "point": race.points.first().pk}
    confirmed = send(api, "post", path + "confirm/", visit)
    assert (confirmed["verdict"], confirmed["runner"]) == ("confirmed", runner.pk)
    send(api, "patch", at(race, f"clips/{confirmed['clip']}/"), {"bib": "8"}, 409)
    assert send(api, "post", path + "reopen/")["runner"] is None

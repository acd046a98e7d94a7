"""Deleting an uploaded clip, and getting it back."""

import hashlib
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from tests.site.api.steps import at, listed, program, send
from tests.site.api.test_footage import post_video
from tests.site.footage.raw import stored_scan
from tests.site.support import begin_upload, embedded_clip, send_part, text, upload, url
from webapp.accounts.models import Role
from webapp.actions.deletion import delete_clip, delete_recording, purge_deleted
from webapp.actions.erasure import erase_runner
from webapp.actions.races import delete_race
from webapp.actions.runners import add_runner
from webapp.footage.intake import take_in
from webapp.footage.models import Recording, Upload
from webapp.footage.removal import delete_videos


@pytest.fixture
def clip(editor, race):
    """Its bib was corrected from 7 to 8."""
    add_runner(race, {"bib": "8"})
    clip = upload(editor, race, "Garañón/7.mp4", b"footage")
    editor.post(url("match_clip", race, clip.pk), {"bib": "8"})
    return race.clips.get()


@pytest.fixture
def stored_files(settings, django_capture_on_commit_callbacks):
    def after(action):
        with django_capture_on_commit_callbacks(execute=True):
            action()
        return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]

    return after


def test_an_editor_deletes_and_only_an_owner_restores(editor, owner, race, clip):
    for _ in range(2):
        assert editor.post(url("remove_clip", race, clip.pk)).status_code in (302, 404)
    assert editor.get(url("original", race, clip.pk)).status_code == 404
    assert "Garañón/7.mp4" in text(editor.get(url("deleted_footage", race)))
    path = url("settle_deletion", race, race.deletions.get().pk)
    assert editor.post(path).status_code == 403
    owner.post(path, {"action": "restore"})
    back = race.clips.get()
    assert (back.pk, back.runner, back.point) == (clip.pk, clip.runner, clip.point)
    assert back.recording.file.read() == b"footage" and back.jobs.get().is_pending
    assert list(race.changes.filter(kind="deletion").values_list("who", "new")) == [
        ("owner@example.org", "Restored"),
        ("editor@example.org", "Deleted"),
    ]


def test_an_editors_key_deletes_and_an_owners_restores(team, race, clip):
    editing, owning = program(team, Role.EDITOR), program(team)
    send(editing, "delete", at(race, f"recordings/{clip.recording_id}/"), None, 204)
    [deleted] = listed(editing, at(race, "deletions/"))
    path = at(race, f"deletions/{deleted['id']}/")
    send(editing, "delete", path, None, 403)
    send(editing, "post", path + "restore/", None, 403)
    send(owning, "post", path + "restore/", None, 204)
    assert send(editing, "get", at(race, f"clips/{clip.pk}/"))["bib"] == "8"


def test_it_goes_for_good_after_seven_days(race, clip, stored_files):
    delete_clip(clip)
    assert stored_files(lambda: purge_deleted(timezone.now() + timedelta(days=6, hours=23)))
    assert not stored_files(lambda: purge_deleted(timezone.now() + timedelta(days=7, hours=1)))
    assert not Recording.objects.exists() and race.changes.first().new == "Deleted for good"


def test_it_goes_with_its_race(race, clip, stored_files):
    race.event.races.create(name="Short")
    delete_clip(clip)
    assert not stored_files(lambda: delete_race(race))


@pytest.mark.parametrize(("name", "bib"), [("Garañón/7.mp4", "8"), ("Garañón/9.mp4", "9")])
def test_sending_it_again_restores_it_unless_it_has_another_name(name, bib, editor, race, clip):
    delete_clip(clip)
    again = upload(editor, race, name, b"footage")
    assert (again.bib, again.recording.name, race.deletions.count()) == (bib, name, 0)


@pytest.mark.parametrize("is_deleted", [False, True])
def test_an_erased_runners_video_goes_at_once_and_is_not_stored_again(
    is_deleted, team, editor, race, clip, stored_files
):
    if is_deleted:
        delete_clip(clip)
    assert not stored_files(lambda: erase_runner(clip.runner))
    location = begin_upload(editor, race, "8.mp4", 7)["Location"]
    assert not stored_files(lambda: send_part(editor, location, b"footage"))
    assert "who was erased" in editor.get(location).json()["note"]
    assert "who was erased" in text(post_video(program(team), race, "clips"))
    assert not race.clips.exists() and not race.deletions.exists()


def test_a_labelled_clips_file_sent_as_a_raw_recording_stays_a_clip(team, race, clip, tmp_path):
    (tmp_path / "copy").write_bytes(b"footage")
    assert take_in(race, "card/a.mp4", tmp_path / "copy", is_raw=True) == (clip.recording, False)
    assert post_video(program(team), race, "recordings").status_code == 409
    assert race.clips.get(bib="8") == clip and not race.scans.exists()


def test_the_page_is_told_that_a_labelled_clip_stays_one(editor, race, clip):
    location = begin_upload(editor, race, "card/a.mp4", 7)["Location"]
    Upload.objects.update(is_raw=True)
    send_part(editor, location, b"footage")
    assert "already a labelled clip, Garañón/7.mp4" in editor.get(location).json()["note"]


def test_a_deleted_clips_file_may_come_again_as_a_raw_recording(race, clip, tmp_path):
    delete_clip(clip)
    (tmp_path / "copy").write_bytes(b"footage")
    take_in(race, clip.recording.name, tmp_path / "copy", is_raw=True)
    assert race.scans.get().recording == clip.recording and not race.clips.exists()


def test_a_clip_that_is_scanned_instead_leaves_its_bib_as_a_statement(editor, race, clip):
    track = clip.recording.tracks.create(
        start_frame=0, boxes=np.ones((25, 4)).tobytes(), interest=1
    )
    race.clips.update(track=track)
    editor.post(url("scan_instead", race, clip.pk))
    said = race.scans.get().recording.statements.get()
    assert (said.kind, said.runner, said.point) == ("runner", clip.runner, clip.point)


def test_a_clip_that_outlived_its_video_takes_it_again(team, race):
    clip = embedded_clip(race, "7", race.points.first(), 30000)
    Recording.objects.update(sha256=hashlib.sha256(b"footage").hexdigest(), size_bytes=7)
    delete_videos(Recording.objects.all())
    assert post_video(program(team), race, "clips").json()["clip"] == clip.pk
    race.clips.create(recording=clip.recording)
    assert post_video(program(team), race, "clips").status_code == 409


def test_a_deleted_raw_recording_dropped_among_clips_keeps_its_typed_time(editor, race):
    scan = stored_scan(race, "Garañón/a.mp4", race.start)
    delete_recording(scan.recording)
    content = scan.recording.name.encode()
    send_part(
        editor, begin_upload(editor, race, "Garañón/a.mp4", len(content))["Location"], content
    )
    assert race.scans.get().camera_time == race.start and not race.clips.exists()

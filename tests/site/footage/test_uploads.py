from datetime import timedelta

import pytest
from django.utils import timezone

from tests.site.support import TUS, begin_upload, send_part, upload, url
from webapp.footage import upkeep, uploads
from webapp.footage.models import Recording, Upload
from webapp.storage import disk


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_an_upload_resumes_where_it_stopped(editor, race):
    location = begin_upload(editor, race, "Garañón/7.mp4", 10)["Location"]
    assert send_part(editor, location, b"0123")["Upload-Offset"] == "4"
    assert not race.clips.exists()
    assert editor.head(location, headers=TUS)["Upload-Offset"] == "4"
    send_part(editor, location, b"456789", offset=4)
    clip = race.clips.get()
    assert clip.recording.file.read() == b"0123456789"
    assert (clip.bib, clip.point.name, clip.jobs.get().status) == ("7", "Garañón", "waiting")
    assert editor.head(location, headers=TUS)["Upload-Offset"] == "10"


def test_a_part_at_the_wrong_place_or_of_the_wrong_size_changes_nothing(editor, race):
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    send_part(editor, location, b"0123")
    assert send_part(editor, location, b"0123").status_code == 409
    assert send_part(editor, location, b"4567890", offset=4).status_code == 413
    assert editor.patch(location, b"45", headers=TUS).status_code == 415
    assert editor.head(location).status_code == 412
    assert editor.head(location, headers=TUS)["Upload-Offset"] == "4"


def test_the_same_file_twice_is_noticed_and_stored_once(editor, race, settings):
    upload(editor, race, "Garañón/7.mp4", b"footage")
    location = begin_upload(editor, race, "copy.mp4", 7)["Location"]
    send_part(editor, location, b"footage")
    assert editor.get(location).json()["duplicate_of"] == "Garañón/7.mp4"
    assert (race.clips.count(), len(stored_files(settings))) == (1, 1)


def test_a_name_is_never_a_path(editor, race, settings):
    clip = upload(editor, race, '../../"7"\r\n.mp4', b"footage")
    assert stored_files(settings)[0].parent == settings.MEDIA_ROOT / "recordings"
    response = editor.get(url("original", race, clip.pk))
    assert response["Content-Disposition"] == r'attachment; filename="\"7\"  .mp4"'


def test_too_large_a_file_is_refused_before_it_is_sent(editor, race, monkeypatch):
    assert begin_upload(editor, race, "7.mp4", uploads.MAX_BYTES + 1).status_code == 413
    monkeypatch.setattr(disk, "usage", lambda _: (10**9, 10**9))
    response = begin_upload(editor, race, "7.mp4", 10**9)
    assert (response.status_code, b"server's disk" in response.content) == (413, True)
    assert not Upload.objects.exists()


def test_each_empty_file_gets_a_row_of_its_own(editor, race):
    for name in ("7.mp4", "8.mp4", "8.mp4"):
        begin_upload(editor, race, name, 0)
    assert sorted(race.clips.values_list("bib", flat=True)) == ["7", "8"]


def test_refusals_carry_the_headers_that_tus_asks_for(editor, race):
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    assert "Upload-Expires" in send_part(editor, location, b"45", offset=4)
    assert editor.patch(location, headers={**TUS, "X-HTTP-Method-Override": "DELETE"})
    gone = editor.head(location, headers=TUS)
    assert (gone.status_code, gone["Tus-Resumable"], "Upload-Offset" in gone) == (
        404,
        "1.0.0",
        False,
    )


@pytest.mark.parametrize(
    ("metadata", "status"),
    [("filename YQ==,flag", 201), ("a YQ==,a YQ==", 400), ("other !", 400), ("a\0 YQ==", 400)],
)
def test_all_of_the_metadata_is_checked(editor, race, metadata, status):
    headers = {**TUS, "Upload-Length": "1", "Upload-Metadata": metadata}
    assert editor.post(url("uploads", race), headers=headers).status_code == status


@pytest.mark.parametrize("expired", [True, False])
def test_an_abandoned_or_ended_upload_leaves_nothing(editor, race, expired):
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    send_part(editor, location, b"0123")
    partial = Upload.objects.get().partial_path
    if expired:
        Upload.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    else:
        assert editor.post(location, headers={**TUS, "X-HTTP-Method-Override": "DELETE"})
    upkeep.clear_up()
    assert not partial.exists()
    assert editor.head(location, headers=TUS).status_code == 404


def test_footage_is_served_in_ranges_and_privately(editor, viewer, race):
    clip = upload(editor, race, "7.mp4", b"0123456789")
    response = viewer.get(url("original", race, clip.pk), headers={"Range": "bytes=2-5"})
    assert (response.status_code, b"".join(response.streaming_content)) == (206, b"2345")
    assert "private" in response["Cache-Control"]


def test_deleting_a_race_leaves_no_file(owner, race, settings, django_capture_on_commit_callbacks):
    upload(owner, race, "7.mp4", b"footage")
    with django_capture_on_commit_callbacks(execute=True):
        owner.post(url("remove_race", race), {"name": race.name})
    assert (Recording.objects.count(), stored_files(settings)) == (0, [])

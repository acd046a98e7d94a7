"""Kills, power cuts, full disks and wrong databases, with files in a folder."""

import errno
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone

from ml.errors import InputError
from tests.live.databases import give_sqlite
from tests.live.servers import environment
from tests.shared_data import ROOT
from tests.site.support import TUS, begin_upload, send_part, upload
from webapp.actions.uploads import store_uploads
from webapp.footage import upkeep
from webapp.footage.intake import delete_clips
from webapp.footage.models import Recording, Upload
from webapp.footage.watching import Watcher
from webapp.storage import disk, files
from webapp.storage.errors import StorageUnavailable
from webapp.storage.folder import FolderStorage
from webapp.storage.models import LooseFile

LONG_AGO = timezone.now() - timedelta(days=30)


def stored(settings):
    return sorted(path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


def away(*_):
    raise StorageUnavailable


@pytest.fixture
def free(monkeypatch):
    """Set `free["bytes"]` to what the disk has, beyond its spare."""
    room = {"bytes": 10**9}
    monkeypatch.setattr(disk, "usage", lambda _: (disk.SPARE_BYTES + room["bytes"], 10**12))
    return room


def test_kills_all_through_the_finishing_of_an_upload_end_in_one_recording(tmp_path):
    give_sqlite(tmp_path / "home")
    command = [sys.executable, "-m", "tests.site.storage.killing", "4"]
    printed = subprocess.check_output(command, cwd=ROOT, env=environment(tmp_path / "home"))
    lines, last_status = map(int, printed.split())
    assert (lines > 100, last_status) == (True, 204)


def test_what_is_acknowledged_has_been_synced(editor, race, settings, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.fstat(file).st_ino))
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    send_part(editor, location, b"0123")
    partial = Upload.objects.get().partial_path
    for _ in ("PATCH", "HEAD"):
        assert synced[-2:] == [partial.stat().st_ino, partial.parent.stat().st_ino]
        synced.clear()
        editor.head(location, headers=TUS)
    send_part(editor, location, b"456789", offset=4)
    path = settings.MEDIA_ROOT / Recording.objects.get().file.name
    assert synced[-2:] == [path.stat().st_ino, path.parent.stat().st_ino]
    full = 2
    assert connection.cursor().execute("PRAGMA synchronous").fetchone() == (full,)


def test_bytes_that_could_not_be_synced_are_not_counted(editor, race, monkeypatch):
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    send_part(editor, location, b"0123")

    def fsync(file):
        if os.fstat(file).st_size == 6:
            raise OSError(errno.EDQUOT, "Quota")

    monkeypatch.setattr(os, "fsync", fsync)
    response = send_part(editor, location, b"45", offset=4)
    assert (response.status_code, response["Upload-Offset"]) == (507, "4")


def test_an_upload_waits_for_room_and_goes_on(editor, race, free):
    location = begin_upload(editor, race, "7.mp4", 10)["Location"]
    send_part(editor, location, b"0123")
    free["bytes"] = 0
    for refused in (send_part(editor, location, b"456789", 4), begin_upload(editor, race, "8", 1)):
        assert (refused.status_code, refused["Retry-After"]) == (507, "5")
        assert b"no room" in refused.content
    assert editor.head(location, headers=TUS)["Upload-Offset"] == "4"
    free["bytes"] = 100
    send_part(editor, location, b"456789", offset=4)
    assert Recording.objects.get().file.read() == b"0123456789"


def test_room_that_an_arriving_upload_needs_is_not_promised_twice(editor, race, free):
    sizes = [7 * 10**8, 7 * 10**8]
    assert [begin_upload(editor, race, "a.mp4", size).status_code for size in sizes] == [201, 507]


def test_a_watched_file_waits_for_room(race, tmp_path, free):
    (card := tmp_path / "card").mkdir()
    (card / "a.mp4").write_bytes(b"footage")
    watcher, free["bytes"] = Watcher(race, card, 0), 0
    assert list(watcher.look(0)) == ["card/a.mp4: The disk has no room; free some space."]
    free["bytes"] = 100
    assert list(watcher.look(1)) == ["Took in card/a.mp4."]


def test_a_whole_upload_outlasts_an_outage_longer_than_its_expiry(editor, race, monkeypatch):
    location = begin_upload(editor, race, "7.mp4", 4)["Location"]
    with monkeypatch.context() as outage:
        outage.setattr(FolderStorage, "_save", away)
        assert send_part(editor, location, b"0123").status_code == 204
        assert editor.head(location, headers=TUS)["Upload-Offset"] == "4"
        assert editor.get(location).status_code == 503
        Upload.objects.update(expires_at=LONG_AGO)
        upkeep.clear_up()
    store_uploads()
    assert Recording.objects.get().file.read() == b"0123"


def test_a_large_file_is_stored_after_its_last_request(editor, race, monkeypatch):
    monkeypatch.setattr("webapp.actions.uploads.AT_ONCE_BYTES", 3)
    location = begin_upload(editor, race, "7.mp4", 4)["Location"]
    assert send_part(editor, location, b"0123").status_code == 204
    assert editor.get(location, headers={"Prefer": "respond-async"}).json()["recording"] is None
    assert editor.get(location).json()["recording"] == Recording.objects.get().pk


def test_a_copy_that_fails_half_way_leaves_no_file(settings, db):
    class Breaking(ContentFile):
        def chunks(self, size):
            yield b"half"
            assert not list(settings.MEDIA_ROOT.glob("previews/[!.]*"))
            raise OSError(errno.ENOSPC, "Full")

    with pytest.raises(OSError, match="Full"), files.new_file("previews/a.jpg", Breaking(b"")):
        pass
    assert (stored(settings), LooseFile.objects.count()) == ([], 0)


def test_a_rollback_keeps_the_old_file_and_drops_the_new(editor, race, settings):
    recording = upload(editor, race, "7.mp4", b"old").recording
    with (
        pytest.raises(InputError),
        files.new_file("recordings/a", ContentFile(b"new")) as name,
        transaction.atomic(),
    ):
        files.attach(recording, "file", name)
        raise InputError
    files.sweep(timezone.now())
    assert stored(settings) == [Recording.objects.get().file.read()] == [b"old"]


def test_the_sweep_takes_only_what_this_database_gave_up(editor, race, settings):
    named = upload(editor, race, "7.mp4", b"named").recording.file.name
    for name in ("recordings/unknown", "recordings/restored", "previews/old", "previews/young"):
        default_storage.save(name, ContentFile(Path(name).name.encode()))
    (settings.MEDIA_ROOT / "recordings" / ".killed.draft").write_bytes(b"half")
    (partial := settings.UPLOADS_DIR / "unknown").write_bytes(b"acknowledged")
    for name in ("recordings/restored", "recordings/killed", "previews/old"):
        LooseFile.objects.create(name=name)
    LooseFile.objects.create(name=named, is_released=True)
    LooseFile.objects.update(noted_at=LONG_AGO)
    LooseFile.objects.create(name="previews/young")
    upkeep.clear_up()
    assert stored(settings) == [b"named", b"restored", b"unknown", b"young"]
    assert partial.exists()


def test_a_row_cannot_take_a_file_that_was_swept(editor, race):
    track = upload(editor, race, "7.mp4", b"x").recording.tracks.create(
        start_frame=0, boxes=b"", interest=1
    )
    with files.new_file("previews/a.jpg", ContentFile(b"still")) as name:
        LooseFile.objects.update(noted_at=LONG_AGO)
        files.sweep(timezone.now())
        with pytest.raises(StorageUnavailable):
            files.attach(track, "still", name)


def test_a_deletion_is_finished_after_an_outage(
    editor, race, settings, monkeypatch, django_capture_on_commit_callbacks
):
    upload(editor, race, "7.mp4", b"footage")
    with monkeypatch.context() as outage, django_capture_on_commit_callbacks(execute=True):
        outage.setattr(FolderStorage, "delete", away)
        delete_clips(race.clips.all())
    assert stored(settings) == [b"footage"]
    files.sweep(timezone.now())
    assert stored(settings) == []


def test_a_lost_video_is_told_from_a_lost_volume_and_mended_by_sending_it_again(
    editor, race, settings
):
    recording = upload(editor, race, "7.mp4", b"footage").recording
    default_storage.delete(recording.file.name)
    with pytest.raises(InputError, match="missing"):
        recording.source.open()
    (settings.MEDIA_ROOT / "recordings").rmdir()
    with pytest.raises(StorageUnavailable):
        recording.source.open()
    assert upload(editor, race, "7.mp4", b"footage").recording.file.read() == b"footage"


def test_a_video_that_was_deleted_fails_its_job_and_is_not_waited_for(settings):
    disk.make_folder(settings.MEDIA_ROOT)
    with pytest.raises(InputError, match="missing from the file storage"):
        Recording().source.open()

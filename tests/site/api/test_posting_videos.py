"""A posted video, and the storage and disk behind it."""

import pytest
from django.db import connection

from tests.site.api.test_footage import post_video
from tests.site.support import upload
from webapp.storage import disk
from webapp.storage.folder import FolderStorage


@pytest.mark.parametrize("way", ["clips", "recordings", "tus"])
def test_no_transaction_is_open_while_a_video_is_stored(api, editor, race, monkeypatch, way):
    depths, save = [], FolderStorage._save

    def watched(*arguments):
        depths.append(len(connection.atomic_blocks))
        return save(*arguments)

    monkeypatch.setattr(FolderStorage, "_save", watched)
    upload(editor, race, "7.mp4", b"footage") if way == "tus" else post_video(api, race, way)
    assert depths == [len(connection.atomic_blocks)]


def test_a_refused_video_leaves_no_file(api, race, settings):
    assert post_video(api, race, "clips", point=0).status_code == 400
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_a_full_disk_says_when_to_ask_again(api, race, monkeypatch):
    monkeypatch.setattr(disk, "usage", lambda _: (0, 10**12))
    response = post_video(api, race, "clips")
    assert (response.status_code, response.json()["code"]) == (507, "no_room")
    assert response["Retry-After"] == "5"

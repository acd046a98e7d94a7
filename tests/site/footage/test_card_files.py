"""A camera's whole card, by each way in."""

import base64

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.site.api.steps import at, program
from tests.site.support import TUS, begin_upload
from webapp.accounts.models import Role
from webapp.footage.models import Recording, Upload
from webapp.footage.watching import Watcher

TAKES = [
    "DCIM/100GOPRO/GX010001.MP4",
    "DCIM/DJI_001/DJI_20240601_0001_D.MP4",
    "PRIVATE/M4ROOT/CLIP/C0001.MP4",
    "Sub/LRV 417.mp4",
    "Finish/cam2s03.mp4",
]
CLUTTER = [
    "DCIM/100GOPRO/GL010001.LRV",
    "DCIM/100GOPRO/GX010001.THM",
    "DCIM/100GOPRO/._GX010001.MP4",
    "DCIM/DJI_001/DJI_20240601_0001_D.lrf",
    "DCIM/Camera01/LRV_20240601_143022_01_001.mp4",
    "PRIVATE/M4ROOT/SUB/C0001S03.MP4",
    "PRIVATE/M4ROOT/THMBNL/C0001T01.JPG",
    ".Trashes/501/GX010000.MP4",
]


@pytest.mark.parametrize("name", TAKES + CLUTTER)
def test_an_upload_of_a_proxy_is_refused_before_its_first_byte(editor, race, name):
    status = begin_upload(editor, race, name, 10).status_code
    assert (status, Upload.objects.count()) == ((201, 1) if name in TAKES else (415, 0))


def test_the_api_refuses_a_proxy_in_one_call_and_by_tus(team, race):
    api, name = program(team, Role.EDITOR), "GL010001.LRV"
    metadata = "filename " + base64.b64encode(name.encode()).decode()
    headers = TUS | {"Upload-Length": "7", "Upload-Metadata": metadata}
    answers = [
        api.post(at(race, "recordings/"), {"file": SimpleUploadedFile(name, b"footage")}),
        api.post(at(race, "clips/"), {"file": SimpleUploadedFile(name, b"footage")}),
        api.post(at(race, "uploads/"), headers=headers),
    ]
    assert [each.status_code for each in answers] == [409, 409, 415]
    assert all(b"seen twice" in each.content for each in answers)
    assert not Recording.objects.exists() and not Upload.objects.exists()


def test_watching_a_card_takes_only_the_takes(race, tmp_path):
    for name in TAKES + CLUTTER + ["DCIM/GX010002.MP4.part"]:
        (path := tmp_path / "card" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    list(Watcher(race, tmp_path / "card", still_seconds=0).look(0))
    assert {each.name for each in Recording.objects.all()} == {f"card/{name}" for name in TAKES}

import io

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.site.archive.steps import command, stored_files
from webapp.archive import verifying
from webapp.footage.models import Recording, Track
from webapp.storage.errors import StorageUnavailable
from webapp.storage.models import LooseFile


def on_disk(name):
    return default_storage.base_location / str(name)


def faults(*options):
    printed = io.StringIO()
    with pytest.raises(CommandError) as raised:
        call_command("verify", *options, stdout=printed, stderr=io.StringIO())
    lines = printed.getvalue().splitlines()
    return raised.value.returncode, {line.split("'")[1]: line for line in lines}


def test_an_empty_site_has_no_fault(db):
    assert command("verify") == "Checked 0 files, and found no fault.\n"


def test_each_fault_is_named_with_what_to_do_and_nothing_changes(moved):
    assert command("verify") == f"Checked {len(stored_files())} files, and found no fault.\n"
    gone, short, rotten = Recording.objects.order_by("pk")[:3]
    emptied, lost = Track.objects.exclude(video="")[:2]
    on_disk(gone.file).unlink(), on_disk(lost.still).unlink()
    on_disk(short.file).write_bytes(b"half"), on_disk(emptied.video).write_bytes(b"")
    on_disk(rotten.file).write_bytes(bytes(rotten.size_bytes))
    on_disk("recordings/stray").write_bytes(b"footage")
    before = stored_files()

    with CaptureQueriesContext(connection) as queries:
        status, found = faults()
    assert status == 1
    assert {name: line.partition(":")[0] for name, line in found.items()} == {
        gone.file.name: "missing",
        lost.still.name: "missing",
        short.file.name: "wrong size",
        emptied.video.name: "wrong size",
        rotten.file.name: "wrong hash",
        "recordings/stray": "unreferenced",
    }
    assert gone.name in found[gone.file.name] and "upload it again" in found[gone.file.name]
    assert stored_files() == before
    assert {query["sql"].split()[0] for query in queries} == {"SELECT", "PRAGMA"}
    assert faults("--quick")[1].keys() == found.keys() - {rotten.file.name}


def test_a_stray_file_has_a_status_of_its_own_and_one_on_its_way_in_is_no_fault(moved):
    LooseFile.objects.create(name="previews/new.jpg")
    for name in ("previews/new.jpg", "previews/.new.jpg.draft", "stray"):
        on_disk(name).write_bytes(b"picture")
    status, found = faults()
    assert (status, list(found)) == (3, ["stray"])


def test_footage_that_is_deleted_meanwhile_is_no_fault(moved):
    def delete_it_all(stage, share_done):
        if share_done and Track.objects.all().delete()[0]:
            for file in on_disk("previews").glob("*"):
                file.unlink()
            moved.scans.all().delete()

    assert list(verifying.Check(progress=delete_it_all).faults()) == []


def test_an_outage_is_not_taken_for_lost_files(moved, monkeypatch):
    def unreachable(*arguments):
        raise StorageUnavailable

    for method in ("size", "check"):
        monkeypatch.setattr(default_storage, method, unreachable)
    with pytest.raises(CommandError, match="The check stopped: the file storage cannot be reached"):
        command("verify")

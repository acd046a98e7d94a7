import errno
import io
import json
import os
from collections import Counter
from functools import reduce
from zipfile import ZipFile, ZipInfo

import numpy as np
import pytest
from django.core.files.storage import default_storage

from tests.formats.make import FOLDER
from tests.site.archive.corruptions import outcome
from tests.site.archive.steps import STORED, Unpacked, command, refusal, stored_files
from webapp.archive import container

pytestmark = pytest.mark.django_db


def test_seeded_corruptions_are_refused_whole_or_do_no_harm(path):
    """With SEEDS=1000 and -s it runs more, and prints the counts."""
    seeds = range(int(os.environ.get("SEEDS", "12")))
    outcomes = Counter((("bytes", "contents")[seed % 2], outcome(seed, path)) for seed in seeds)
    print(outcomes)
    assert outcomes["bytes", "refused"] and outcomes["contents", "refused"]


def test_what_is_no_archive_is_refused(path):
    assert "there is no file" in refusal(path)
    for content in (b"", b"Bib,Name", STORED.read_bytes()[:-1000]):
        path.write_bytes(content)
        assert "cut short or no zip file" in refusal(path)
    with ZipFile(path, "w") as other:
        other.writestr("times.csv", "Bib,Name")
    assert "has no manifest.json" in refusal(path)


def test_a_newer_archive_asks_for_an_upgrade_whatever_else_has_changed(path):
    Unpacked().write(path, version=container.VERSION + 1, members="elsewhere")
    assert "from a newer version of Splitsight" in refusal(path)


def test_an_archive_from_before_the_first_release_gets_a_sentence(path):
    assert "format 1, from before the first release" in refusal(Unpacked().write(path, version=1))


@pytest.mark.parametrize("name", ["../x", "files/../../x", "/tmp/x", "..\\x", "C:x", "link"])
def test_a_path_outside_the_archive_is_refused(name, path):
    path.write_bytes(STORED.read_bytes())
    entry = ZipInfo(name)
    entry.external_attr = (0o120777 if name == "link" else 0o100600) << 16
    with ZipFile(path, "a") as archive:
        archive.writestr(entry, "../x")
    assert f"a path outside itself, {name!r}" in refusal(path)


def test_a_changed_file_is_refused_though_the_zip_is_sound(path):
    archive = Unpacked()
    archive.members["files/1"] = archive.members["files/1"][::-1]
    assert "is not the one that was uploaded" in refusal(archive.write(path))
    archive = Unpacked()
    members = Unpacked(archive.write(path)).manifest["members"]
    archive.members["files/20"] = archive.members["files/20"][::-1]
    assert "'files/20' does not have the hash" in refusal(archive.write(path, members=members))


def nested(depth):
    return reduce(lambda inner, _: [inner], range(depth), 0)


@pytest.mark.parametrize(
    ("table", "change", "cause"),
    [
        ("clips", {"runner": 1000}, "a row that the archive does not hold"),
        ("event", {"team": 1}, "'team': Extra inputs"),
        ("event", {"time_zone": "../../etc/localtime"}, "no such time zone"),
        ("recordings", {"file": "recordings/1"}, "not the number of a file"),
        ("tracks", {"still": 1}, "another row's too"),
        ("runners", {"former_entries": [[2, "7"]]}, "a row that the archive does not hold"),
        ("runners", {"bib": "007"}, "the same thing twice"),
        ("points", {"km": 1e10}, "'km'"),
        ("splits", {"in_seconds": 1e300}, "'in_seconds"),
        ("splits", {"in_sighting": 5}, "another runner's sighting"),
        ("recipes", {"fingerprint": "0" * 16}, "its fingerprint is wrong"),
        ("reports", {"evaluation": {}}, "'evaluation.protocol': Field required"),
        ("study_files", {"name": "../../x.csv"}, "'name': String should match"),
        ("jobs", {"arguments": {"scan": 2}}, "a row that the archive does not hold"),
        ("jobs", {"kind": "expire_footage"}, "'kind'"),
        ("race", {"wall_start": "2024-13-01T06:00:00"}, "'wall_start'"),
        ("statements", {"box": [0, 0]}, "'box'"),
        ("statements", {"sighting": 1}, "not a video's time"),
        ("jobs", {"reason": {"code": "jobs.unheard_of"}}, "cannot be put into words"),
        ("jobs", {"reason": {"code": "jobs.worker_died"}}, "cannot be put into words"),
        ("jobs", {"reason": {"message": "{a}", "values": {}}}, "cannot be put into words"),
        ("jobs", {"reason": {"message": "{a.real}", "values": {"a": 1}}}, "not a plain name"),
        ("jobs", {"reason": {"message": "{a:999999}", "values": {"a": 1}}}, "not a plain name"),
        ("jobs", {"reason": {"message": "{a}{a}", "values": {"a": "x" * 60_000}}}, "characters"),
        ("timing_imports", {"summary": [1]}, "holds no words"),
        ("analysis", {"lost_pin": 7}, "neither text nor a message"),
        ("study", {"notes": [{"message": None}]}, "not text"),
    ],
)
def test_a_wrong_value_is_refused_by_name(table, change, cause, path):
    archive = Unpacked()
    archive.tables[table][0] |= change
    assert cause in refusal(archive.write(path))


def test_an_undo_cannot_be_aimed_at_another_field(path):
    archive = Unpacked()
    archive.tables["timing_imports"][0]["journal"]["edits"] = [["Race", 1, "event", 1, 1]]
    assert "cannot change that field" in refusal(archive.write(path))


@pytest.mark.parametrize(
    ("table", "change", "cause"),
    [
        ("passages", {"sighting": 1000}, "a row that the archive does not hold"),
        ("passages", {"sighting": 1}, "not a video's time"),
        ("scans", {"measured": None}, "has no length"),
        ("timing_imports", {"summary": {"message": "{a.real}"}}, "'summary'"),
    ],
)
def test_a_wrong_value_in_the_first_releases_format_is_refused_too(table, change, cause, path):
    archive = Unpacked(FOLDER / "first-release" / "night.zip")
    archive.tables[table][0] |= change
    assert cause in refusal(archive.write(path))


def test_a_pickle_is_refused(path):
    archive, file = Unpacked(), io.BytesIO()
    np.savez(file, gait=np.array([{}], object))
    archive.set_bytes("embeddings", "vectors", file.getvalue())
    assert "not plain arrays" in refusal(archive.write(path))


def test_a_disk_that_fills_up_half_way_leaves_nothing(monkeypatch):
    save = default_storage.save

    def save_a_few(name, content):
        if len(stored_files()) == 20:
            raise OSError(errno.ENOSPC, "No space left on device")
        return save(name, content)

    monkeypatch.setattr(default_storage, "save", save_a_few)
    assert refusal(STORED).startswith("Nothing was imported: the disk is full")


def test_nesting_just_under_and_just_over_its_limit(path):
    archive = Unpacked()
    archive.tables["reports"][0]["evaluation"]["more"] = nested(container.MAX_NESTING)
    assert "nested more than 20 deep" in refusal(archive.write(path))
    archive.tables["reports"][0]["evaluation"]["more"] = nested(container.MAX_NESTING - 1)
    assert command("import_race", archive.write(path))


def test_a_text_just_under_and_just_over_its_limit(path):
    archive = Unpacked()
    archive.tables["timing_imports"][0]["headers"] = ["x" * 100_001]
    assert "at most 100000 characters" in refusal(archive.write(path))
    archive.tables["timing_imports"][0]["headers"] = ["x" * 100_000]
    assert command("import_race", archive.write(path))


def test_each_limit_on_size_is_met_exactly_and_refused_one_past(monkeypatch, path):
    archive = Unpacked()
    archive.write(path)
    rows = [row for table in archive.tables.values() for row in table]
    with ZipFile(path) as file:
        sizes = [entry.file_size for entry in file.infolist()]
    monkeypatch.setattr(container, "_FREE_EXPANSION_BYTES", 0)
    limits = {
        "MAX_MEMBERS": (len(sizes), "files"),
        "MAX_ROWS": (len(rows), "rows"),
        "MAX_LINE_BYTES": (max(len(json.dumps(row)) for row in rows) + 1, "longer than a row"),
        "MAX_BINARY_BYTES": (
            max(row.get("arrays", row.get("content", 0)) for row in rows),
            "longer than an archive may hold",
        ),
        "MAX_EXPANSION": (sum(sizes) // path.stat().st_size + 1, "times its size"),
    }
    for name, (needed, cause) in limits.items():
        monkeypatch.setattr(container, name, needed - 1)
        assert cause in refusal(path), name
        monkeypatch.setattr(container, name, needed)
    assert command("import_race", path)

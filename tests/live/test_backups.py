"""The commands of docs/reference/backups.md as printed, and a race's move to Postgres and S3."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.formats.make import FOLDER
from tests.formats.stored import answer_of, record_of, unpack
from tests.live import servers
from tests.shared_data import ROOT
from tests.site.archive.steps import Unpacked

BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/reference/backups.md").read_text(), re.S)
FIXTURE = FOLDER / "first-release"
# Another connection adds a wave once the export has begun, and must not have to wait.
EXPORTING = """
import json
from concurrent.futures import ThreadPoolExecutor
from django.core.management import call_command
from tests.formats.summary import summary
from webapp.archive import exporting
from webapp.races.models import Race
call_command("migrate", verbosity=0)
{first}
def meddling(race, *options, rows_of=exporting.rows_of):
    with ThreadPoolExecutor() as pool:
        pool.submit(race.waves.create, name="Too late").result()
    return rows_of(race, *options)
exporting.rows_of = meddling
call_command("export_race", "Night Ultra", "--out", {out!r}, "--with-shared-recordings")
race = Race.objects.get(name="Night Ultra")
race.waves.get(name="Too late").delete()
print(json.dumps(summary(race)))
"""


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Runs the blocks whose comments open with these words, and returns what they print."""
    servers.program("rsync")
    # The test's own server is the only one, whatever this machine is set up for.
    for name in [name for name in os.environ if name.startswith(("AWS_", "RCLONE_"))]:
        monkeypatch.delenv(name)
    shim = tmp_path / "bin" / "splitsight"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/manage.py" "$@"\n')
    shim.chmod(0o700)

    def run(openings, home, **variables):
        blocks = (next(b for b in BLOCKS if b.startswith(f"# {words}")) for words in openings)
        environment = servers.environment(home, **variables)
        environment["PATH"] = f"{shim.parent}:{environment['PATH']}"
        return subprocess.check_output(["sh", "-ec", "".join(blocks)], env=environment, text=True)

    return run


def contents(folder):
    kept = (*folder.glob("files/*/*"), *folder.glob("uploads/*"), folder / "secret_key")
    return {path.relative_to(folder): path.read_bytes() for path in kept}


def test_the_embedded_default_is_backed_up_while_it_runs_and_restored(follow, tmp_path):
    servers.program("sqlite3")
    home, new, backup = (
        unpack(FIXTURE, tmp_path / "home"),
        tmp_path / "new",
        tmp_path / "Anna's backup",
    )
    with (
        servers.site_alone(home),
        closing(sqlite3.connect(home / "splitsight.sqlite3", isolation_level=None)) as database,
    ):
        # The site's sweep deletes a file before it writes, so no lock would hold that back.
        released = "SELECT name FROM storage_loosefile WHERE is_released"
        servers.eventually(lambda: not database.execute(released).fetchall())
        # The first change is only in the log as yet, and the second is never committed.
        database.execute("UPDATE races_event SET name = 'Saved a moment ago'")
        # From here on the site's upkeep can change no row.
        database.execute("BEGIN IMMEDIATE")
        rows, files = list(database.iterdump()), contents(home)
        database.execute("DELETE FROM races_split")
        assert "whole" in follow(["Files in the data", "Back up SQLite"], home, BACKUP=backup)

    assert "no fault" in follow(["Restore to the data", "Check"], new, BACKUP=backup)
    with closing(sqlite3.connect(new / "splitsight.sqlite3")) as restored:
        assert sorted(restored.iterdump()) == sorted(rows)
    assert contents(new) == files


def test_a_race_moves_from_sqlite_to_postgres_and_s3_where_it_is_backed_up(follow, tmp_path):
    servers.program("rclone")
    first, second = str(tmp_path / "first.zip"), str(tmp_path / "second.zip")
    before = answer_of(EXPORTING.format(first="", out=first), unpack(FIXTURE, tmp_path / "laptop"))
    assert before["files"] == record_of(FIXTURE)["files"]["Night Ultra"]
    assert [wave["name"] for wave in Unpacked(first).tables["waves"]] == ["Elite"]

    with servers.postgres() as url, servers.seaweed() as s3:
        home, importing = tmp_path / "server", f"call_command('import_race', {first!r})"
        script = EXPORTING.format(first=importing, out=second)
        assert answer_of(script, home, DATABASE_URL=url, **s3.variables) == before
        assert vars(Unpacked(second)) | {"manifest": 0} == vars(Unpacked(first)) | {"manifest": 0}
        assert not (home / "splitsight.sqlite3").exists() and not [*home.glob("files/*")]

        def database(name):
            subprocess.run(["psql", "-qc", f"CREATE DATABASE {name}", url], check=True)
            return f"{url.rpartition('/')[0]}/{name}"

        def rows(database_url):
            dump = subprocess.check_output(["pg_dump", "--data-only", database_url], text=True)
            return sorted(line for line in dump.splitlines() if "\t" in line or "setval" in line)

        remote = {
            "RCLONE_CONFIG": tmp_path / "rclone.conf",
            "RCLONE_CONFIG_S3_TYPE": "s3",
            "RCLONE_CONFIG_S3_PROVIDER": "SeaweedFS",
            "RCLONE_CONFIG_S3_ENDPOINT": s3.variables["AWS_ENDPOINT_URL"],
            "RCLONE_CONFIG_S3_ACCESS_KEY_ID": s3.variables["AWS_ACCESS_KEY_ID"],
            "RCLONE_CONFIG_S3_SECRET_ACCESS_KEY": s3.variables["AWS_SECRET_ACCESS_KEY"],
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        checked = f"Checked {len(before['files'])} files, and found no fault."

        # From S3 to a volume, and from there to another prefix, which takes every block.
        given = remote | {"BACKUP": tmp_path / "one", "BUCKET": "s3:footage/site"}
        follow(["Files in S3", "Back up Postgres"], home, DATABASE_URL=url, **given)
        home, given["DATABASE_URL"] = tmp_path / "volume", database("volume")
        assert checked in follow(
            ["Restore to the data", "Restore Postgres", "Check"], home, **given
        )

        given |= {"BACKUP": tmp_path / "two", "BUCKET": "s3:footage/again"}
        follow(["Files in the data", "Back up Postgres"], home, **given)
        given |= s3.variables | {"SPLITSIGHT_STORAGE_URL": "s3://footage/again"}
        home, given["DATABASE_URL"] = tmp_path / "again", database("again")
        assert checked in follow(["Restore to S3", "Restore Postgres", "Check"], home, **given)
        assert rows(given["DATABASE_URL"]) == rows(url) != []

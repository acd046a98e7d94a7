"""Kills and long transactions, against real processes and a real file."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.request import Request, urlopen

import pytest

from tests.live.databases import give_sqlite
from tests.live.servers import environment, eventually, site_alone
from tests.shared_data import ROOT

OPENING = """
import os, sqlite3, django
from pathlib import Path
os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
django.setup()
from django.conf import settings
from django.db import connection, transaction
from webapp.accounts.first_account import first_team
def die(): os.kill(os.getpid(), 9)
"""


@pytest.fixture
def run(home):
    give_sqlite(home)

    def script(code, ending=0):
        command = [sys.executable, "-c", OPENING + code]
        done = subprocess.run(
            command, cwd=ROOT, env=environment(home), stdout=subprocess.PIPE, timeout=120
        )
        assert done.returncode == ending
        return done.stdout.decode().strip()

    return script


def holds_the_name(home):
    return any(b"Forgotten" in path.read_bytes() for path in home.glob("splitsight.sqlite3*"))


def test_an_erasure_does_not_wait_for_an_export_and_leaves_no_name_after_it(run, home):
    ended = run("""
from webapp.storage.sqlite_log import overwrite_after_commit, overwrite_if_wanted
def is_there():
    return any(b"Forgotten" in p.read_bytes() for p in settings.HOME_DIR.glob("splitsight.sq*"))
event = first_team().events.create(name="Forgotten")
# Waiting for the export would then outlast the test.
connection.cursor().execute("PRAGMA busy_timeout = 1000000")
export = sqlite3.connect(settings.HOME_DIR / "splitsight.sqlite3", isolation_level=None)
export.execute("BEGIN").execute("SELECT * FROM races_event").fetchall()
with transaction.atomic():
    event.delete()
    overwrite_after_commit()
first_team().events.create(name="Written during the export")
print(is_there())
export.execute("ROLLBACK")
overwrite_if_wanted()
print(is_there())
""")
    assert ended.split() == ["True", "False"]


def test_a_start_after_kills_clears_up_and_reads_go_on_during_an_import(run, home, tmp_path):
    (backups := tmp_path / "backups").mkdir()
    key = run(
        f"""
from webapp.accounts.models import Role
from webapp.actions.keys import create_key
from webapp.archive import exporting, importing
print(create_key(first_team(), "Timer", Role.VIEWER)[1], flush=True)
from webapp.footage.intake import take_in
race = first_team().events.create(name="Ultra").races.create(name="Ultra")
(video := settings.HOME_DIR / "7.mp4").write_bytes(os.urandom(10**6))
take_in(race, "7.mp4", video)
exporting.export_race(race, settings.HOME_DIR / "whole.zip")
out = Path({str(backups)!r}) / "race.zip"
exporting.export_race(race, out, False, lambda _, share: share > 0.1 and die())
""",
        -signal.SIGKILL,
    )
    eventually(lambda: not list(backups.iterdir()), 10)

    files = set((home / "files").rglob("*"))
    run(
        """
from webapp.archive import importing
first_team().events.create(name="Forgotten").delete()
importing._store_rows = lambda *_: die()
importing.import_race(settings.HOME_DIR / "whole.zip")
""",
        -signal.SIGKILL,
    )
    assert holds_the_name(home) and set((home / "files").rglob("*")) > files

    with site_alone(home) as running:
        eventually(lambda: set((home / "files").rglob("*")) == files, 30)
        eventually(lambda: not holds_the_name(home), 30)
        asking = Request(
            f"{running.address}/api/v1/races/", headers={"Authorization": f"Bearer {key}"}
        )
        with closing(sqlite3.connect(home / "splitsight.sqlite3", timeout=30)) as database:
            database.execute("BEGIN IMMEDIATE")
            # A request that wrote would wait for 30 s.
            assert {urlopen(asking, timeout=20).status for _ in range(50)} == {200}
            database.rollback()
            eventually(lambda: database.execute("SELECT used_at FROM api_key").fetchone()[0], 30)

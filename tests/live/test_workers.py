"""Real worker processes, with jobs that kill them or hang."""

import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.live import servers
from tests.shared_data import ROOT

JOBS = """
from webapp.accounts.first_account import first_team
from webapp.jobs.queue import enqueue
from webapp.base.database import migrate
migrate()
race = first_team().events.create(name="Ultra").races.create(name="Ultra")
for kind, habit in [
    ("embed", "kills"), ("embed", "hangs once"), ("preview", "behaves"), ("study", "hangs")
]:
    enqueue(kind, race.pk, key=habit, arguments={"habit": habit})
"""


def test_bad_jobs_block_nothing_and_a_stop_hands_work_back(home, tmp_path):
    manage = [sys.executable, "-m", "django"]
    variables = servers.environment(
        home,
        PYTHONPATH=ROOT,
        DJANGO_SETTINGS_MODULE="tests.live.unruly",
        SPLITSIGHT_STALL_SECONDS=5,
    )

    def ask(query):
        with (
            closing(sqlite3.connect(home / "splitsight.sqlite3", timeout=30)) as database,
            database,
        ):
            return database.execute(query).fetchall()

    def job(habit):
        return ask(f"SELECT status, attempts, crashes FROM jobs_job WHERE key LIKE '%/{habit}'")[0]

    def set_study(changes):
        ask(f"UPDATE jobs_job SET {changes} WHERE kind = 'study'")

    log = tmp_path / "log"
    with log.open("w") as output:
        worker = subprocess.Popen(
            [*manage, "worker", "--processes=2"], env=variables, stderr=output
        )
    try:
        servers.eventually(lambda: "Waiting for the site to prepare" in log.read_text())
        subprocess.run([*manage, "shell", "--no-imports", "-c", JOBS], env=variables, check=True)

        servers.eventually(lambda: job("hangs")[0] == "running")
        set_study("status = 'cancelled', claim = NULL")
        servers.eventually(lambda: "did not stop when told, and is killed" in log.read_text())
        set_study("status = 'waiting', attempts = 0")

        servers.eventually(lambda: job("behaves")[0] == job("hangs once")[0] == "done")
        assert job("hangs once") == ("done", 2, 1)
        assert "in misbehave" in log.read_text()
        ask("UPDATE jobs_job SET due_at = started_at WHERE key LIKE '%/kills'")
        servers.eventually(lambda: job("kills")[0] == "failed")
        assert job("kills")[1] == 3

        servers.eventually(lambda: job("hangs")[0] == "running")
        servers.eventually(lambda: len(ask("SELECT * FROM jobs_worker WHERE queue = 'video'")) == 2)
    finally:
        worker.terminate()
        worker.wait(60)
    assert job("hangs") == ("waiting", 0, 0)
    assert ask("SELECT * FROM jobs_worker") == []

"""Opening a stored data folder, which takes a process of its own."""

import json
import subprocess
import sys
import tarfile

from tests.formats.make import FOLDER, SECRET_KEY
from tests.live.servers import environment
from tests.shared_data import ROOT

DATA_FOLDERS = sorted(FOLDER.glob("data-*.tar.xz"))
ARCHIVES = sorted(FOLDER.glob("archive-*.zip"))


def expected_of(fixture):
    name = fixture.name.removesuffix(".tar.xz").removesuffix(".zip")
    return json.loads((FOLDER / f"{name}.json").read_text())


def unpack(fixture, home):
    with tarfile.open(fixture) as stored:
        stored.extractall(home, filter="data")
    (home / "secret_key").write_text(SECRET_KEY)
    return home


def answer_of(script, home, **variables):
    """Runs Python with Django set up, and returns the JSON on the last line that it prints."""
    command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", script]
    printed = subprocess.check_output(command, env=environment(home, **variables), cwd=ROOT)
    return json.loads(printed.splitlines()[-1])


def assert_shows(found, expected):
    """A later release may add columns."""
    for table in ("leaderboard", "timing"):
        columns = expected[table][0]
        assert [{name: row[name] for name in columns} for row in found[table]] == expected[table]
    for part in ("report", "study", "files"):
        assert found[part] == expected[part]

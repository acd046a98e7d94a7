"""Opening a stored data folder, which takes a process of its own."""

import json
import lzma
import subprocess
import sys
import tarfile

from tests.formats.make import FOLDER, SECRET_KEY
from tests.live.servers import environment
from tests.shared_data import ROOT

FIXTURES = sorted(path.parent for path in FOLDER.glob("*/data.tar.xz"))


def record_of(fixture):
    return json.loads(lzma.decompress((fixture / "shown.json.xz").read_bytes()))


def unpack(fixture, home):
    with tarfile.open(fixture / "data.tar.xz") as stored:
        stored.extractall(home, filter="data")
    (home / "secret_key").write_text(SECRET_KEY)
    return home


def answer_of(script, home, **variables):
    """Runs Python with Django set up, and returns the JSON on the last line that it prints."""
    command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", script]
    printed = subprocess.check_output(command, env=environment(home, **variables), cwd=ROOT)
    return json.loads(printed.splitlines()[-1])

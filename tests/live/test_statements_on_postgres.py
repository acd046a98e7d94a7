"""Runs tests of `tests/site` on Postgres. Django takes one database for a process."""

import subprocess
import sys

import pytest

from benchmarks.support.servers import clean_environment
from tests.live.servers import postgres
from tests.shared_data import ROOT


@pytest.mark.parametrize(
    "tests",
    [
        "statements/test_sequences.py::test_every_sequence",
        "statements/pairs_at_once.py",
        "live/at_once.py",
    ],
)
def test_on_postgres(tests):
    command = [sys.executable, "-m", "pytest", "-q", "--ds=tests.live.postgres_settings"]
    with postgres() as database:
        done = subprocess.run(
            [*command, "--reuse-db", "-p", "no:cacheprovider", f"tests/site/{tests}"],
            env=clean_environment(TEST_DATABASE_URL=database),
            cwd=ROOT,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout + done.stderr

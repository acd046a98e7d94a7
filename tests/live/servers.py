"""Real servers on loopback, which a test starts and stops itself."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.shared_data import ROOT


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.2)
    return result


def program(name):
    """Skips by name on a machine without it, except in CI, which must cover it."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = str(debian[-1]) if debian else shutil.which(name)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")
    return found


@contextmanager
def postgres():
    """Yields a DATABASE_URL."""
    initdb, pg_ctl, port = program("initdb"), program("pg_ctl"), free_port()
    # Postgres refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        run(initdb, "-D", "data", "-U", "splitsight", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {folder}"
        run(pg_ctl, "-D", "data", "-o", options, "-l", "log", "-w", "start")
        try:
            yield f"postgres://splitsight@127.0.0.1:{port}/postgres"
        finally:
            run(pg_ctl, "-D", "data", "-m", "immediate", "stop")


@contextmanager
def redis():
    """Yields a REDIS_URL."""
    port = free_port()
    command = [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout if "Ready to accept" in line)
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()


@dataclass
class Site:
    address: str
    first_account_link: str | None
    process: subprocess.Popen


def environment(home, **variables):
    inherited = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    # Named, so that no test tries the publishers of the paper's weights.
    variables.setdefault(
        "SPLITSIGHT_WEIGHTS", "paper" if "SPLITSIGHT_MODELS" in variables else "hub"
    )
    return inherited | {"SPLITSIGHT_HOME": str(home)} | {k: str(v) for k, v in variables.items()}


@contextmanager
def site(home, *arguments, port=0, **variables):
    """The product as `./run` starts it, with its workers. `variables` go into its environment."""
    command = [sys.executable, ROOT / "manage.py", *(arguments or ["serve"]), f"--port={port}"]
    log = Path(tempfile.mkstemp(dir=Path(home).parent, suffix=".out")[1])
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, env=environment(home, **variables))
    try:
        printed = eventually(lambda: log.read_text() or process.poll() is not None)
        assert process.poll() is None, "the site did not start"
        address = re.search(r"http://[\d.:]+", printed)[0]
        link = re.search(r"\S+/first-account/\S+", printed)
        yield Site(address, link and link[0], process)
    finally:
        process.terminate()
        process.wait(60)

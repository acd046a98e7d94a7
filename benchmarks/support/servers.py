"""The site, a Postgres and a Redis on loopback, for tests and benchmarks to start and stop."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ml.errors import InputError

_ROOT = Path(__file__).parents[2]
MANAGE = [sys.executable, str(_ROOT / "manage.py")]
_USERS_SETTINGS = ("SPLITSIGHT_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "DJANGO_")
_START_SECONDS, _STOP_SECONDS = 120, 60


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = str(debian[-1]) if debian else shutil.which(name)
    found = found or shutil.which(name, path=_ROOT / ".servers" / "bin")
    if not found:
        raise InputError(f"This needs {name}, which is not installed.")
    return found


class Postgres:
    def __init__(self, folder: str) -> None:
        self._folder, self._port = folder, free_port()
        self.url = f"postgres://splitsight@127.0.0.1:{self._port}/postgres"
        # Postgres refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "splitsight", "-A", "trust", "-E", "UTF8", "--no-sync")

    def _run(self, name: str, *arguments: str) -> None:
        command = [program(name), "-D", "data", *arguments]
        subprocess.run(
            command, check=True, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL
        )

    def start(self) -> None:
        # Only processes are killed here, which loses nothing that was written unsynced.
        options = f"-p {self._port} -h 127.0.0.1 -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "-o", options, "-l", "log", "-w", "start")

    def kill(self) -> None:
        """With no checkpoint, so that the next start recovers as from a crash."""
        if Path(self._folder, "data", "postmaster.pid").exists():
            self._run("pg_ctl", "-m", "immediate", "stop")


class Redis:
    """It saves nothing, so it starts empty each time."""

    process: subprocess.Popen[bytes]

    def __init__(self) -> None:
        self._port = free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def start(self) -> None:
        options = ["--port", str(self._port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen([program("redis-server"), *options], stdout=subprocess.PIPE)
        assert self.process.stdout
        next(line for line in self.process.stdout if b"Ready to accept" in line)

    def kill(self) -> None:
        with self.process:
            self.process.kill()


@contextmanager
def running_postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.kill()


@contextmanager
def running_redis() -> Iterator[Redis]:
    server = Redis()
    server.start()
    try:
        yield server
    finally:
        server.kill()


def clean_environment(**variables: object) -> dict[str, str]:
    """This process's, with `variables` in place of the user's settings for the product."""
    kept = {name: text for name, text in os.environ.items() if not name.startswith(_USERS_SETTINGS)}
    return kept | {name: str(value) for name, value in variables.items()}


@contextmanager
def running(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """`options` are those of Popen."""
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(_STOP_SECONDS)


@dataclass
class Site:
    address: str
    first_account_link: str | None
    process: subprocess.Popen[bytes]


@contextmanager
def running_site(
    arguments: Sequence[str] = ("serve",), port: int = 0, variables: Mapping[str, str] | None = None
) -> Iterator[Site]:
    """The product as `./run` starts it, once it has printed its address."""
    command, deadline = [*MANAGE, *arguments, f"--port={port}"], time.monotonic() + _START_SECONDS
    # Not a pipe, which would stop the site once it was full.
    with (
        tempfile.NamedTemporaryFile() as output,
        running(command, stdout=output, env=variables) as process,
    ):
        while "http://" not in (printed := Path(output.name).read_text()):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The site did not start.")
            time.sleep(0.1)
        link = re.search(r"\S+/first-account/\S+", printed)
        yield Site(re.findall(r"http://[\d.:]+", printed)[0], link[0] if link else None, process)

"""A Postgres and a Redis of one's own on loopback, which can be killed and started again."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ml.errors import InputError


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = str(debian[-1]) if debian else shutil.which(name)
    found = found or shutil.which(name, path=Path(__file__).parents[2] / ".servers" / "bin")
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

"""The product's processes, started by the commands that a deployment uses."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from django.conf import settings

from benchmarks.support import servers
from benchmarks.support.drill.disk import small_disk


class Stack:
    """The full stack is a site and two workers. The embedded default is one site with its own."""

    def __init__(
        self, closing: ExitStack, folder: Path, is_full: bool, variables: dict[str, str]
    ) -> None:
        port = servers.free_port()
        self.address, self.log = f"http://127.0.0.1:{port}", folder / "log"
        self.disk = closing.enter_context(small_disk(folder / "home"))
        self._variables = servers.clean_environment(**variables) | {
            "DJANGO_SETTINGS_MODULE": "webapp.settings",
            "SPLITSIGHT_HOME": str(self.disk.folder),
            "TMPDIR": str(self.disk.folder / "scratch"),
            "SPLITSIGHT_API_RATE": "1000000",
            "SPLITSIGHT_VIDEO_PROCESSES": "1",
            # The same everywhere, since the order of a sum shows in its last bits.
            "OMP_NUM_THREADS": "1",
        }
        self.is_full, self.commands = is_full, {"site": ["serve", f"--port={port}"]}
        if is_full:
            self.postgres = closing.enter_context(servers.running_postgres())
            self.redis = closing.enter_context(servers.running_redis())
            self._variables |= {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url}
            self.commands["site"].append("--no-workers")
            self.commands |= {"first": ["worker"], "second": ["worker", "--queues", "video"]}
        self._machines: dict[str, subprocess.Popen[bytes]] = {}
        self._closing = closing

    def _python(self, *arguments: str) -> list[str]:
        return [*self.disk.entering, sys.executable, *arguments]

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Python, with the site's settings and its disk."""
        with self.log.open("a") as log:
            command = self._python(*arguments)
            return subprocess.run(
                command, env=self._variables, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def start(self, machine: str, arguments: Sequence[str] = ()) -> None:
        """With `arguments`, it is a machine that no fault picks."""
        with self.log.open("a") as log:
            command = self._python("manage.py", *(arguments or self.commands[machine]))
            self._machines[machine] = self._closing.enter_context(
                servers.running(command, env=self._variables, stdout=log, stderr=log)
            )

    def workers(self, machine: str) -> list[psutil.Process]:
        return psutil.Process(self._machines[machine].pid).children()

    def kill(self, machine: str) -> None:
        """With all of its processes, as a power cut does."""
        workers = self.workers(machine)
        self._machines[machine].kill()
        self._machines[machine].wait()
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()

    def check_alive(self) -> None:
        """Only what the drill kills is started again, so nothing else may end."""
        for machine, process in self._machines.items():
            if process.poll() is not None:
                raise RuntimeError(f"The {machine} machine ended by itself.")


@contextmanager
def running_stack(folder: Path, is_full: bool, variables: dict[str, str]) -> Iterator[Stack]:
    folder.mkdir()
    with ExitStack() as closing:
        stack = Stack(closing, folder, is_full, variables)
        (stack.disk.seen_from_outside / "scratch").mkdir()
        # Downloaded once, and not onto the small disk.
        settings.WEIGHTS_DOWNLOAD_DIR.mkdir(parents=True, exist_ok=True)
        (stack.disk.seen_from_outside / "weights").symlink_to(settings.WEIGHTS_DOWNLOAD_DIR)
        # The workers first, who have to wait until the site has made the database.
        for machine in reversed(stack.commands):
            stack.start(machine)
        yield stack

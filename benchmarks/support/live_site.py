"""The product as `./run` starts it, watched from outside. Use it within `apart`, on Linux."""

import re
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import psutil
from django.conf import settings
from django.db import connection
from tusclient.client import TusClient

from webapp.accounts.first_account import first_team
from webapp.accounts.models import Role
from webapp.api.keys import create_key
from webapp.database import migrate
from webapp.jobs.models import PENDING, Job, Queue
from webapp.races.models import Race
from webapp.timing.importing import import_file
from webapp.timing.reading import File

_SAMPLE_SECONDS = 0.1
_CHUNK_BYTES = 32 << 20
_MEGABYTE = 10**6


def new_race(start: datetime) -> Race:
    return first_team().events.create(name="Benchmark").races.create(name="Benchmark", start=start)


def import_splits(race: Race, point: str, splits: Iterable[tuple[str, int | None]]) -> None:
    """Each bib, with its seconds at the point unless the mat missed it."""
    rows = (f"{bib},Runner {bib},{timedelta(seconds=at) if at else ''}" for bib, at in splits)
    table = "\n".join([f"Bib,Name,{point}", *rows])
    import_file(race, File("timing.csv", table.encode()), {"time_kind": "elapsed"})


class LiveSite:
    def __init__(self, address: str, server: psutil.Process) -> None:
        self._address = address
        self._key = create_key(first_team(), "benchmark", Role.EDITOR)[1]
        self._workers: dict[str, psutil.Process] = {}
        while len(self._workers) < len(Queue.values):
            time.sleep(_SAMPLE_SECONDS)
            commands = [(child, child.cmdline()) for child in server.children()]
            self._workers = {
                q: child for child, words in commands for q in Queue.values if q in words
            }
        self._stages: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)

    def upload(self, race: Race, name: str, path: Path, kind: str = "") -> None:
        endpoint = f"{self._address}/api/v1/races/{race.pk}/uploads/"
        client = TusClient(endpoint, {"Authorization": f"Bearer {self._key}"})
        metadata = {"filename": name, "kind": kind}
        client.uploader(str(path), chunk_size=_CHUNK_BYTES, metadata=metadata).upload()

    def wait_until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if failed := Job.objects.filter(status=Job.Status.FAILED).first():
                raise RuntimeError(f"A job of the kind {failed.kind} failed: {failed.reason}")
            time.sleep(5 * _SAMPLE_SECONDS)

    def wait_for_jobs(self, besides: Iterable[str] = ()) -> None:
        """Until every job is done, other than those of these kinds."""
        undone = Job.objects.filter(status__in=[*PENDING, Job.Status.FAILED])
        self.wait_until(lambda: not undone.exclude(kind__in=besides).exists())

    def stages(self, race: Race) -> dict[str, Any]:
        """By kind of job, as sampled ten times a second. The two workers' seconds overlap."""
        done = Counter(race.jobs.filter(status=Job.Status.DONE).values_list("kind", flat=True))
        return {
            kind: {
                "jobs_done": done[kind],
                "seconds": sums["ms"] / 1000,
                "cpu_seconds": sums["cpu_ms"] / 1000,
                "memory_mb": sums["memory_mb"],
            }
            for (race_id, kind), sums in list(self._stages.items())
            if race_id == race.pk
        }

    def peak_memory_mb(self) -> dict[str, int]:
        """By worker: the most that it has had resident, by the kernel's own record."""
        statuses = {q: Path(f"/proc/{p.pid}/status").read_text() for q, p in self._workers.items()}
        return {
            queue: int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 // _MEGABYTE
            for queue, status in statuses.items()
        }

    def watch(self, stopping: threading.Event) -> None:
        """Put each worker's time down to the job that it is running."""

        def clocks(worker: psutil.Process) -> Counter[str]:
            cpu_seconds = sum(worker.cpu_times()[:2])
            return Counter(ms=round(1000 * time.monotonic()), cpu_ms=round(1000 * cpu_seconds))

        before = {queue: clocks(worker) for queue, worker in self._workers.items()}
        running = Job.objects.filter(status=Job.Status.RUNNING).values_list("queue", "race", "kind")
        while not stopping.wait(_SAMPLE_SECONDS):
            now = {queue: clocks(worker) for queue, worker in self._workers.items()}
            for queue, race_id, kind in running.all():
                sums, resident = self._stages[race_id, kind], self._workers[queue].memory_info().rss
                sums.update(now[queue] - before[queue])
                sums["memory_mb"] = max(sums["memory_mb"], resident // _MEGABYTE)
            before = now
        connection.close()


@contextmanager
def live_site() -> Iterator[LiveSite]:
    migrate()
    command = [sys.executable, str(settings.BASE_DIR / "manage.py"), "serve", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        stopping = threading.Event()
        try:
            assert server.stdout
            address = re.findall(r"http://[\d.:]+", server.stdout.readline())[0]
            site = LiveSite(address, psutil.Process(server.pid))
            threading.Thread(target=site.watch, args=[stopping], daemon=True).start()
            yield site
        finally:
            stopping.set()
            server.terminate()

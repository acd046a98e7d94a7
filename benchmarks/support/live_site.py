"""The product as `./run` starts it, watched from outside. Use it within `apart`, on Linux."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

import psutil
from django.db import connection
from tusclient.client import TusClient

from benchmarks.support.servers import running_site
from benchmarks.support.timed import peak_memory_mb
from webapp.accounts.first_account import first_team
from webapp.accounts.models import Role
from webapp.actions.keys import create_key
from webapp.base.database import migrate
from webapp.footage.models import Upload
from webapp.jobs.models import PENDING, Job, Queue, Worker
from webapp.races.models import Race
from webapp.timing.importing import import_file
from webapp.timing.reading import File

_SAMPLE_SECONDS = 0.2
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
        self._server = server
        self._processes: dict[UUID, psutil.Process] = {}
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
            time.sleep(2 * _SAMPLE_SECONDS)

    def wait_for_jobs(self, besides: Iterable[str] = ()) -> None:
        """Until every job is done, other than those of these kinds."""
        # A large file is stored, and its jobs asked for, after its last byte has been answered.
        self.wait_until(lambda: not Upload.objects.filter(recording=None).exists())
        undone = Job.objects.filter(status__in=[*PENDING, Job.Status.FAILED])
        self.wait_until(lambda: not undone.exclude(kind__in=besides).exists())

    def stages(self, race: Race) -> dict[str, Any]:
        """By kind of job, as sampled five times a second. The workers' seconds overlap."""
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
        """By queue, that of its largest worker."""
        peaks: Counter[str] = Counter()
        for worker, process in self._workers():
            peaks |= Counter({worker.queue: peak_memory_mb(process.pid)})
        return dict(peaks)

    def watch(self, stopping: threading.Event) -> None:
        """Put each worker's time down to the job that it is running."""
        before: dict[UUID, Counter[str]] = {}
        while not stopping.wait(_SAMPLE_SECONDS):
            for worker, process in self._workers():
                cpu_ms = round(1000 * sum(process.cpu_times()[:2]))
                now = Counter(ms=round(1000 * time.monotonic()), cpu_ms=cpu_ms)
                if job := worker.job:
                    sums = self._stages[job.race_id, job.kind]
                    sums.update(now - before.get(worker.pk, now))
                    sums |= Counter(memory_mb=process.memory_info().rss // _MEGABYTE)
                before[worker.pk] = now
        connection.close()

    def _workers(self) -> Iterator[tuple[Worker, psutil.Process]]:
        for worker in Worker.objects.select_related("job"):
            for child in [] if worker.pk in self._processes else self._server.children():
                if str(worker.pk) in child.cmdline():
                    self._processes[worker.pk] = child
            if process := self._processes.get(worker.pk):
                yield worker, process


@contextmanager
def live_site() -> Iterator[LiveSite]:
    migrate()
    stopping = threading.Event()
    with running_site() as server:
        try:
            site = LiveSite(server.address, psutil.Process(server.process.pid))
            threading.Thread(target=site.watch, args=[stopping], daemon=True).start()
            site.wait_until(lambda: len(site.peak_memory_mb()) == len(Queue.values))
            yield site
        finally:
            stopping.set()

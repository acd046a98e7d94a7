"""The workers, without the host names and other teams' jobs that a reader may not see."""

from collections.abc import Container
from dataclasses import dataclass

from django.utils.translation import gettext

from webapp.jobs.clock import database_now
from webapp.jobs.models import Job, Worker
from webapp.jobs.presence import LEAST_FREE_BYTES, SILENT_SECONDS


@dataclass(frozen=True)
class WorkerRow:
    machine: str
    queue: str
    device: str
    free_bytes: int
    # None while it is reporting.
    silent_seconds: float | None
    is_busy: bool
    # None also for another team's.
    job: Job | None

    @property
    def has_fallen_back(self) -> bool:
        return self.device == "cpu-fallback"

    @property
    def is_out_of_room(self) -> bool:
        return self.silent_seconds is None and self.free_bytes < LEAST_FREE_BYTES


def worker_rows(race_ids: Container[int], *, shows_hosts: bool) -> list[WorkerRow]:
    now, rows = database_now(), []
    numbers: dict[str, int] = {}
    for worker in Worker.objects.select_related("job__race").order_by("started_at"):
        number = numbers.setdefault(worker.host, len(numbers) + 1)
        alias = gettext("Machine {number}").format(number=number)
        silent_seconds, job = (now - worker.seen_at).total_seconds(), worker.job
        rows.append(
            WorkerRow(
                machine=worker.host if shows_hosts else alias,
                queue=worker.queue,
                device=worker.device,
                free_bytes=worker.free_bytes,
                silent_seconds=silent_seconds if silent_seconds >= SILENT_SECONDS else None,
                is_busy=job is not None,
                job=job if job and job.race_id in race_ids else None,
            )
        )
    return sorted(rows, key=lambda row: row.silent_seconds is not None)

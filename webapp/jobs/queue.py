"""Asking for work, and taking the request back."""

from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import QuerySet

from webapp.base.database import waiting_at_most
from webapp.jobs.broker import wake
from webapp.jobs.clock import database_now
from webapp.jobs.kinds import KINDS, URGENT
from webapp.jobs.models import PENDING, Job, Queue

WAITING_AGAIN: dict[str, Any] = {
    "status": Job.Status.WAITING,
    "run_again": False,
    "claim": None,
    "stage": "",
    "share_done": 0,
    "reason": "",
}
FRESH = WAITING_AGAIN | {"attempts": 0, "crashes": 0}
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(minutes=1), timedelta(hours=1)


def _queue(kind: str, wanted: dict[str, Any]) -> Queue:
    """Live work never waits behind a training, and long video jobs give way to it."""
    return Queue.VIDEO if wanted["priority"] < URGENT else KINDS[kind].queue


@transaction.atomic
def enqueue(
    kind: str,
    race_id: int,
    *,
    clip_id: int | None = None,
    key: str = "",
    arguments: dict[str, Any] | None = None,
    delay_seconds: float = 0,
    priority: int | None = None,
) -> Job:
    """Make sure that this work runs, from its start, after this call's transaction commits."""
    wanted: dict[str, Any] = {
        "arguments": arguments or {},
        "priority": KINDS[kind].priority if priority is None else priority,
        "due_at": database_now() + timedelta(seconds=delay_seconds),
    }
    job, created = Job.objects.select_for_update().get_or_create(
        kind=kind,
        key=f"{race_id}/{clip_id or ''}/{key}",
        defaults={"race_id": race_id, "clip_id": clip_id, "queue": _queue(kind, wanted), **wanted},
    )
    if not created:
        if job.status == Job.Status.WAITING or job.run_again:
            # A stream of requests must not keep putting the work off.
            wanted |= {
                name: min(getattr(job, name), wanted[name]) for name in ("due_at", "priority")
            }
        wanted |= {"run_again": True} if job.status == Job.Status.RUNNING else FRESH
        Job.objects.filter(pk=job.pk).update(**wanted, queue=_queue(kind, wanted))
        job.refresh_from_db()
    if not delay_seconds:
        transaction.on_commit(partial(wake, job.queue))
    return job


@transaction.atomic
def retry(jobs: QuerySet[Job]) -> int:
    stopped = jobs.filter(status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    for queue in set(stopped.values_list("queue", flat=True)):
        transaction.on_commit(partial(wake, queue))
    return stopped.update(**FRESH, due_at=database_now())


def retry_with_backoff(job: Job) -> None:
    """For work that nobody asks for. It stays failed, and listed, for twice as long each time."""
    pause = min(_FIRST_PAUSE * 2 ** min(job.attempts - 1, 10), _LONGEST_PAUSE)
    now = database_now()
    if not job.is_pending and not (job.finished_at and now - pause < job.finished_at <= now):
        stopped = Job.objects.filter(pk=job.pk, status=job.status)
        stopped.update(**WAITING_AGAIN, crashes=0, due_at=now)


def hurry(jobs: QuerySet[Job]) -> None:
    """For a page that someone is looking at, which must not wait for SQLite's one writer."""
    behind = jobs.filter(status=Job.Status.WAITING, priority__gt=URGENT)
    if behind.exists():
        with suppress(OperationalError), waiting_at_most(0.1), transaction.atomic():
            behind.update(priority=URGENT)


def cancel(jobs: QuerySet[Job]) -> int:
    """A running job stops at its next report of progress, or is killed if it makes none."""
    return jobs.filter(status__in=PENDING).update(
        status=Job.Status.CANCELLED,
        claim=None,
        reason="",
        run_again=False,
        finished_at=database_now(),
    )

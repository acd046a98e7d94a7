"""A worker's side of the job table. Each step is a conditional UPDATE, on SQLite and Postgres."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from webapp.jobs.models import Job, QueueHeartbeat
from webapp.jobs.queue import FRESH
from webapp.webhooks.news import job_finished

HEARTBEAT_SECONDS = 3
SILENT_SECONDS = 20
MAX_ATTEMPTS = 3


class ClaimLost(Exception):
    """The job was cancelled, deleted or handed to another worker."""


def claim_next(queue: str) -> Job | None:
    now = timezone.now()
    due = Job.objects.filter(status=Job.Status.WAITING, queue=queue, due_at__lte=now)
    while job_id := due.order_by("priority", "due_at", "pk").values_list("pk", flat=True).first():
        claim = uuid.uuid4()
        due.filter(pk=job_id).update(
            status=Job.Status.RUNNING,
            claim=claim,
            attempts=F("attempts") + 1,
            started_at=now,
            heartbeat_at=now,
        )
        if job := Job.objects.filter(pk=job_id, claim=claim).first():
            return job
    return None


def _claimed(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, claim=job.claim)


def report(job: Job, **fields: Any) -> None:
    if not _claimed(job).update(heartbeat_at=timezone.now(), **fields):
        raise ClaimLost


@contextmanager
def saving_results(job: Job) -> Iterator[None]:
    """A transaction that only the job's rightful worker gets into."""
    with transaction.atomic():
        report(job)
        yield


@transaction.atomic
def finish(job: Job, failure: str = "") -> None:
    status = Job.Status.FAILED if failure else Job.Status.DONE
    ended = {"status": status, "reason": failure, "share_done": 1, "claim": None}
    if _claimed(job).filter(run_again=False).update(**ended, finished_at=timezone.now()):
        job_finished(job, status)
    else:
        release(job)


def release(job: Job) -> None:
    """Put a job back without holding this attempt against it."""
    _claimed(job).update(**FRESH)


def note_presence(queue: str) -> None:
    QueueHeartbeat.objects.update_or_create(queue=queue, defaults={"seen_at": timezone.now()})


def recover_lost_jobs() -> None:
    """Bring back the jobs of workers that died, unless it is the job that keeps killing them."""
    now = timezone.now()
    lost = Job.objects.filter(
        status=Job.Status.RUNNING, heartbeat_at__lt=now - timedelta(seconds=SILENT_SECONDS)
    )
    for job in lost.filter(attempts__gte=MAX_ATTEMPTS):
        with transaction.atomic():
            if lost.filter(pk=job.pk).update(
                status=Job.Status.FAILED,
                claim=None,
                finished_at=now,
                reason=gettext_noop(
                    "The worker died {max_attempts} times on this; free some memory and retry."
                ).format(max_attempts=MAX_ATTEMPTS),
            ):
                job_finished(job, Job.Status.FAILED)
    lost.update(**FRESH | {"attempts": F("attempts")})

"""Bringing back the job of a worker that is gone, unless it is the job that keeps killing them."""

import logging
from datetime import timedelta
from uuid import UUID

from django.db import transaction

from webapp.base.logs import naming_job
from webapp.jobs import codes, presence
from webapp.jobs.clock import database_now
from webapp.jobs.models import Job, Worker
from workers import claims

logger = logging.getLogger(__name__)

# A worker that dies while its machine lives on was most likely killed by its job.
MAX_CRASHES = 3
# A machine that falls silent most likely lost its power or its link, whatever it was doing.
MAX_ATTEMPTS = 10
# Memory that another program took may be free again by then.
_LAST_TRY_DELAY_SECONDS = 20


def take_back(worker_id: UUID, *, has_crashed: bool = False, waiting_for: str = "") -> None:
    """The job, if there is one, of a worker that is known to have stopped working on it."""
    claim = Worker.objects.filter(pk=worker_id).values_list("claim", flat=True).first()
    running = Job.objects.filter(status=Job.Status.RUNNING)
    if job := claim and running.filter(claim=claim).first():
        with naming_job(job.pk, job.kind):
            if has_crashed:
                _count_crash(job)
            else:
                claims.release(job, waiting_for)
    Worker.objects.filter(pk=worker_id).update(job=None, claim=None)


def _count_crash(job: Job) -> None:
    crashes = job.crashes + 1
    logger.warning("Its worker died or hung, on try %s of %s", crashes, MAX_CRASHES)
    if crashes >= MAX_CRASHES:
        claims.finish(job, codes.WORKER_DIED(count=crashes))
    else:
        delay_seconds = _LAST_TRY_DELAY_SECONDS if crashes + 1 == MAX_CRASHES else 0
        claims.start_over(job, crashes=crashes, delay_seconds=delay_seconds)


@transaction.atomic
def recover_lost_jobs() -> None:
    """Those of machines that have fallen silent."""
    since = database_now() - timedelta(seconds=presence.SILENT_SECONDS)
    held = presence.live_workers().filter(claim__isnull=False).values("claim")
    quiet = Job.objects.filter(status=Job.Status.RUNNING, heartbeat_at__lt=since)
    # A lost machine keeps its locks until Postgres gives up on the connection.
    for job in quiet.exclude(claim__in=held).select_for_update(skip_locked=True):
        with naming_job(job.pk, job.kind):
            logger.warning("Its worker fell silent, on try %s of %s", job.attempts, MAX_ATTEMPTS)
            if job.attempts >= MAX_ATTEMPTS:
                claims.finish(job, codes.MACHINE_STOPPED(count=job.attempts))
            else:
                claims.start_over(job, crashes=job.crashes)

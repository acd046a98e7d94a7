"""A worker's side of the job table. Each step is a conditional UPDATE, on SQLite and Postgres."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F, QuerySet

from webapp.base.codes import Text
from webapp.jobs import turns
from webapp.jobs.clock import database_now
from webapp.jobs.models import Job, Worker
from webapp.jobs.queue import FRESH, WAITING_AGAIN, cancel
from webapp.webhooks.news import job_finished

PAUSE_SECONDS = 5


class ClaimLost(Exception):
    """The job was cancelled, deleted or handed to another worker, or its subject is gone."""


class GivingWay(Exception):
    """The job goes back in the line as it was, and goes on after more urgent work."""


def claim_next(
    queue: str, worker_id: UUID | None = None, only_kinds: Collection[str] = ()
) -> Job | None:
    now = database_now()
    due = turns.due_jobs(queue, now)
    due = due.filter(kind__in=only_kinds) if only_kinds else due
    # An idle worker asks several times a second, and the first query is much the cheaper. Its order
    # keeps Postgres to the index, where it would read the whole table in the hope of an early hit.
    while due.order_by("race_id").values("pk").first() and (job := turns.next_in_turn(due)):
        claim = uuid4()
        with transaction.atomic():
            if due.filter(pk=job.pk).update(
                status=Job.Status.RUNNING,
                claim=claim,
                attempts=F("attempts") + 1,
                started_at=now,
                heartbeat_at=now,
                reason="",
            ):
                job = Job.objects.select_related("race__event").get(pk=job.pk)
                if worker_id:
                    Worker.objects.filter(pk=worker_id).update(job=job, claim=claim)
                turns.step_back(job, now)
                return job
    return None


def _claimed(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, claim=job.claim)


def report(job: Job, **fields: Any) -> None:
    if not _claimed(job).update(heartbeat_at=database_now(), **fields):
        raise ClaimLost


@contextmanager
def saving_results(job: Job) -> Iterator[None]:
    """A transaction that only the job's rightful worker gets into.

    It locks the job's row. Whatever others hold as they ask for this job again must be locked
    before, since the opposite order would deadlock on Postgres.
    """
    with transaction.atomic():
        report(job)
        yield


@contextmanager
def _letting_go(job: Job) -> Iterator[QuerySet[Job]]:
    with transaction.atomic():
        # Locked, so that the race and its team are still there when the turn is written.
        is_held = bool(_claimed(job).select_for_update().values("pk"))
        yield _claimed(job)
        Worker.objects.filter(claim=job.claim).update(job=None, claim=None)
        if is_held:
            turns.step_back(job, database_now())


def finish(job: Job, failure: Text = "") -> None:
    status = Job.Status.FAILED if failure else Job.Status.DONE
    ended = {"status": status, "reason": failure, "share_done": 1, "claim": None}
    with _letting_go(job) as own:
        if own.filter(run_again=False).update(**ended, finished_at=database_now()):
            job_finished(job, status)
        else:
            own.update(**FRESH)


def drop(job: Job) -> None:
    """After ClaimLost. If the claim still stands, nothing is left for the job to work on."""
    with _letting_go(job) as own:
        cancel(own)


def release(job: Job, waiting_for: str = "") -> None:
    """Put a job back without holding this attempt against it. With a reason, it pauses first."""
    changes = WAITING_AGAIN | {"attempts": F("attempts") - 1, "reason": waiting_for}
    if waiting_for:
        changes["due_at"] = database_now() + timedelta(seconds=PAUSE_SECONDS)
    with _letting_go(job) as own:
        own.update(**changes)


def start_over(job: Job, *, crashes: int, delay_seconds: float = 0) -> None:
    """Put a job back with this attempt counted, behind the work that is already waiting."""
    due_at = database_now() + timedelta(seconds=delay_seconds)
    with _letting_go(job) as own:
        own.update(**WAITING_AGAIN, crashes=crashes, due_at=due_at)

"""Running one job: claim it, keep its heartbeat going, and record how it ended."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, close_old_connections, connection
from django.utils.translation import gettext

from ml.errors import InputError
from ml.progress import Progress
from webapp.jobs import claims
from webapp.jobs.models import Job
from webapp.sharing.retention import queue_due_deletions
from workers.tasks import task_for

logger = logging.getLogger(__name__)

_PROGRESS_SECONDS = 0.5
_next_upkeep: dict[str, float] = {}


def run_next(queue: str) -> bool:
    """Whether there was a job to run."""
    close_old_connections()
    if time.monotonic() >= _next_upkeep.get(queue, 0):
        _next_upkeep[queue] = time.monotonic() + claims.HEARTBEAT_SECONDS
        claims.note_presence(queue)
        claims.recover_lost_jobs()
        queue_due_deletions()
    job = claims.claim_next(queue)
    if job:
        run(job)
    return job is not None


def run(job: Job) -> None:
    try:
        with _heartbeat(job):
            task_for(job.kind)(job, _progress(job))
    except claims.ClaimLost:
        pass
    except InputError as error:
        claims.finish(job, str(error))
    except KeyboardInterrupt:
        claims.release(job)
        raise
    except Exception:
        logger.exception("Job %s (%s) failed", job.pk, job.kind)
        claims.finish(
            job,
            gettext(
                "Something went wrong in Splitsight; retry, or see job {pk} in its log."
            ).format(pk=job.pk),
        )
    else:
        claims.finish(job)


def _progress(job: Job) -> Progress:
    last_stage, last_time = "", 0.0

    def progress(stage: str, share_done: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _PROGRESS_SECONDS:
            last_stage, last_time = stage, time.monotonic()
            claims.report(job, stage=stage, share_done=share_done)

    return progress


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    """From a thread of its own, since one step of a job may outlast the silence allowed."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(claims.HEARTBEAT_SECONDS):
            close_old_connections()
            with suppress(claims.ClaimLost, DatabaseError):
                claims.note_presence(job.queue)
                claims.report(job)
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()

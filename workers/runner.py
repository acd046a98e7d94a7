"""Running one claimed job, and recording how it ended."""

import logging
import time
from collections.abc import Callable

from django.db import close_old_connections, connection

from ml.errors import InputError
from ml.progress import Progress
from webapp.base.logs import naming_job
from webapp.jobs import codes
from webapp.jobs.models import Job
from webapp.jobs.transient_errors import transient_cause
from workers import claims
from workers.tasks import task_for

logger = logging.getLogger(__name__)

_PROGRESS_SECONDS = 0.5


def run(job: Job, on_progress: Callable[[], None] = lambda: None) -> None:
    """Raises only if the ending cannot be recorded."""
    with naming_job(job.pk, job.kind):
        logger.info("Started")
        started = time.monotonic()
        try:
            task_for(job.kind)(job, _progress(job, on_progress))
        except claims.ClaimLost:
            logger.info("Stopped: it was cancelled or is no longer this worker's")
            claims.drop(job)
        except claims.GivingWay:
            logger.info("Paused for a live camera")
            claims.release(job)
        except Exception as error:
            _end_with(job, error)
        else:
            claims.finish(job)
            logger.info("Done in %.1f s", time.monotonic() - started)


def _end_with(job: Job, error: Exception) -> None:
    if cause := transient_cause(error):
        logger.warning("%s: %s", cause, str(error).partition("\n")[0])
        _reconnect()
        claims.release(job, cause)
    elif isinstance(error, InputError):
        logger.warning("Failed: %s", error)
        claims.finish(job, error.sentence)
    else:
        logger.error("Failed", exc_info=error)
        claims.finish(job, codes.UNEXPECTED_ERROR(pk=job.pk))


def _reconnect() -> None:
    """Django does this between requests, and a worker has none."""
    if not connection.in_atomic_block:
        close_old_connections()


def _progress(job: Job, on_progress: Callable[[], None]) -> Progress:
    last_stage, last_time = "", 0.0

    def progress(stage: str, share_done: float) -> None:
        nonlocal last_stage, last_time
        if stage == last_stage and time.monotonic() - last_time < _PROGRESS_SECONDS:
            return
        on_progress()
        try:
            claims.report(job, stage=stage, share_done=share_done)
        except Exception as error:
            # The database may well be back by the time that there is something to save.
            if connection.in_atomic_block or not transient_cause(error):
                raise
            _reconnect()
        last_stage, last_time = stage, time.monotonic()

    return progress

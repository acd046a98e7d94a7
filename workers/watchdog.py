"""Ending a worker that has stopped making progress. The supervisor counts that as a crash."""

import faulthandler

from django.conf import settings

from webapp.jobs.kinds import KINDS
from webapp.jobs.models import Job

_STANDARD_ERROR = 2


def allow(seconds: float) -> None:
    """Until the next call. This timer needs no interpreter lock, and logs where the code hung."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=_STANDARD_ERROR)


def stall_seconds(job: Job) -> float:
    """Longer at each try, in case the job is only slow."""
    return settings.STALL_SECONDS * KINDS[job.kind].patience * (1 + job.crashes)

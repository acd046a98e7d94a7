"""Ending a worker that has stopped making progress. Its keeper counts that as a crash."""

import faulthandler

from django.conf import settings
from django.db.models import Q

from webapp.footage.models import Recording
from webapp.jobs.kinds import KINDS
from webapp.jobs.models import Job

_STANDARD_ERROR = 2
# Measuring a new recording reads all of it in one step, perhaps over a slow link.
_SLOWEST_BYTES_PER_SECOND = 2 * 1024**2


def allow(seconds: float) -> None:
    """Until the next call. This timer needs no interpreter lock, and logs where the code hung."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=_STANDARD_ERROR)


def stall_seconds(job: Job) -> float:
    """Longer at each try, in case the job is only slow."""
    seconds = settings.STALL_SECONDS * KINDS[job.kind].patience * (1 + job.crashes)
    return seconds + _unmeasured_bytes(job) / _SLOWEST_BYTES_PER_SECOND


def _unmeasured_bytes(job: Job) -> int:
    if job.kind == "embed":
        which = Q(clips=job.clip_id, clips__track=None)
    elif job.kind == "open_recording":
        which = Q(scan=job.arguments["scan"])
    else:
        return 0
    return sum(Recording.objects.filter(which).values_list("size_bytes", flat=True))

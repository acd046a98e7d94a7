"""Working through a queue: one job straight after another, until none is due."""

import time
from functools import partial
from uuid import UUID

from django.conf import settings

from webapp.jobs import presence
from webapp.jobs.kinds import MAKING_ROOM
from webapp.jobs.models import Job, Queue
from webapp.jobs.transient_errors import NO_STORAGE, outlasting_errors, transient_cause
from webapp.storage import disk
from workers import claims, runner, watchdog
from workers.recovery import take_back

_RETRY_SECONDS = 1
_FIRST_REST_SECONDS, _LONGEST_REST_SECONDS = 5, 60


class WorkerLoop:
    def __init__(self, queue: str, worker_id: UUID) -> None:
        self.queue, self.worker_id = queue, worker_id
        self._interruption: Exception | None = None
        self._rest_seconds = self._resting_until = 0.0

    def run_due_jobs(self) -> None:
        while self._round():
            pass

    def _round(self) -> bool:
        """Whether to go on. Here too a hang ends the process, as on a connection gone dead."""
        watchdog.allow(settings.STALL_SECONDS)
        with outlasting_errors("The worker"):
            self._settle()
            try:
                return self._run_next()
            except Exception as error:
                self._interruption = error
                raise
        time.sleep(_RETRY_SECONDS)
        return False

    def _settle(self) -> None:
        """An error may have left a job claimed, even one whose claim seemed to fail."""
        if self._interruption:
            take_back(self.worker_id, has_crashed=not transient_cause(self._interruption))
            self._interruption = None

    def _run_next(self) -> bool:
        if time.monotonic() < self._resting_until:
            return False
        has_room = disk.free_bytes() >= presence.LEAST_FREE_BYTES
        job = claims.claim_next(self.queue, self.worker_id, () if has_room else MAKING_ROOM)
        if job is None:
            return False
        allow_a_step = partial(watchdog.allow, watchdog.stall_seconds(job))
        allow_a_step()
        runner.run(job, allow_a_step)
        if self.queue == Queue.VIDEO:
            self._rest_if_storage_failed(job)
        return True

    def _rest_if_storage_failed(self, job: Job) -> None:
        """Every video job needs the storage, and may do all its work before it finds that out."""
        if Job.objects.filter(pk=job.pk, reason=NO_STORAGE).exists():
            doubled = 2 * self._rest_seconds or _FIRST_REST_SECONDS
            self._rest_seconds = min(doubled, _LONGEST_REST_SECONDS)
            self._resting_until = time.monotonic() + self._rest_seconds
        else:
            self._rest_seconds = 0

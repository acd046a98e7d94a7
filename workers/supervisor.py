"""Starting worker processes, watching them from outside, and starting them again when they die.

Heartbeats come from here, so a step that holds a worker's interpreter lock cannot silence them.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from uuid import UUID, uuid4

from django.conf import settings

from webapp.jobs import presence
from webapp.jobs.models import Job, Queue, Worker
from webapp.jobs.transient_errors import outlasting_errors
from workers import capacity
from workers.better_weights import keep_seeking_weights
from workers.devices import video_devices
from workers.recovery import take_back
from workers.sweeper import keep_sweeping

logger = logging.getLogger(__name__)

# Every clip's patches have new shapes, so the kernels that torch and oneDNN keep for each shape,
# and glibc's heap for each thread, would only make a worker grow by hundreds of megabytes.
_LEAN = {
    "LRU_CACHE_CAPACITY": "1",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128",
    "MALLOC_ARENA_MAX": "2",
}
_LOOK_SECONDS = 0.25
_RETRY_SECONDS = 1
_STOP_SECONDS = 5
# A cancelled job stops at its next report of progress. One that makes none is killed.
_CANCEL_SECONDS = 10


class Allotment(NamedTuple):
    """What one worker process is given."""

    queue: str
    device: str = ""
    # None leaves it all the cores.
    cores: int | None = None

    @property
    def variables(self) -> dict[str, str]:
        """The user's own OMP_NUM_THREADS holds. Their device has been tried and shared out."""
        threads = {"OMP_NUM_THREADS": str(self.cores)} if self.cores else {}
        device = self.device if self.device.startswith("cuda") else "cpu"
        return _LEAN | threads | dict(os.environ) | _folders() | {"SPLITSIGHT_DEVICE": device}


@contextmanager
def running_workers(
    queues: Sequence[str], video_processes: int | None = None, device: str | None = None
) -> Iterator[None]:
    """Each queue has its own processes, so that training does not wait behind a pile of video."""
    stopping = threading.Event()
    keepers: list[threading.Thread] = []

    def keep_queue(queue: str) -> None:
        for allotment in allotments(queue, video_processes, device):
            keepers.append(_started(keep_a_worker, allotment, stopping))

    # In threads, so that the site does not wait for a GPU's trial.
    for queue in dict.fromkeys(queues):
        _started(keep_queue, queue)
    _started(keep_sweeping, stopping)
    if Queue.VIDEO in queues:
        _started(keep_seeking_weights, stopping)
    # A service manager's stop then ends the workers as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        stopping.set()
        for thread in keepers:
            thread.join(_STOP_SECONDS)


def _started(function: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def allotments(queue: str, video_processes: int | None, device: str | None) -> list[Allotment]:
    if queue != Queue.VIDEO:
        return [Allotment(queue)]
    cores = capacity.usable_cores()
    count = video_processes or settings.VIDEO_PROCESSES
    count = count or capacity.video_processes(cores, capacity.usable_memory_bytes())
    cores_each = max(1, cores // count) if count > 1 else None
    devices = video_devices(device or settings.DEVICE, count)
    return [Allotment(queue, each, cores_each) for each in devices]


def keep_a_worker(allotment: Allotment, stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker_id, has_crashed = uuid4(), False
        with outlasting_errors("Starting a worker"):
            presence.beat(worker_id, allotment.queue, allotment.device)
            with _process(allotment, worker_id) as process:
                has_crashed = _watch(process, worker_id, allotment, stopping)
        while not _signed_off(worker_id, has_crashed) and not stopping.wait(_RETRY_SECONDS):
            pass
        stopping.wait(_RETRY_SECONDS)


@contextmanager
def _process(allotment: Allotment, worker_id: UUID) -> Iterator[subprocess.Popen[bytes]]:
    """A job may be killed at any instant, so it is never waited for. Its scratch files go too."""
    with (
        TemporaryDirectory(prefix="splitsight-", ignore_cleanup_errors=True) as scratch,
        subprocess.Popen(
            [sys.executable, "-m", "workers", allotment.queue, str(worker_id)],
            cwd=Path(__file__).parents[1],
            env=allotment.variables | {"TMPDIR": scratch},
            # The worker stops when this pipe closes, so it cannot outlive a parent that is killed.
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            # The group, since a study has processes of its own.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _folders() -> dict[str, str]:
    """The folders as this process resolved them, since the worker starts in another."""
    supplied = str(settings.WEIGHTS_SUPPLIED_DIR or "")
    return {"SPLITSIGHT_HOME": str(settings.HOME_DIR), "SPLITSIGHT_MODELS": supplied}


def _watch(
    process: subprocess.Popen[bytes],
    worker_id: UUID,
    allotment: Allotment,
    stopping: threading.Event,
) -> bool:
    """Until the worker dies or has to go. Returns whether it crashed."""
    queue = allotment.queue
    next_beat, unwanted_since = 0.0, dict[UUID, float]()
    while not stopping.wait(_LOOK_SECONDS):
        if (status := process.poll()) is not None:
            logger.warning("The %s worker ended with status %s, and starts again", queue, status)
            # A service manager may send its stop to every process at once.
            return status != -signal.SIGTERM
        if (now := time.monotonic()) < next_beat:
            continue
        next_beat = now + presence.HEARTBEAT_SECONDS
        with outlasting_errors("A heartbeat"):
            worker = presence.beat(worker_id, queue, allotment.device)
            claim = worker.claim
            if claim and not Job.objects.filter(pk=worker.job_id or 0, claim=claim).exists():
                unwanted_since = {claim: unwanted_since.get(claim, now)}
                if now - unwanted_since[claim] >= _CANCEL_SECONDS:
                    logger.warning("Job %s did not stop when told, and is killed", worker.job_id)
                    return False
    return False


def _signed_off(worker_id: UUID, has_crashed: bool) -> bool:
    with outlasting_errors("Taking back a job"):
        take_back(worker_id, has_crashed=has_crashed)
        Worker.objects.filter(pk=worker_id).delete()
        return True
    return False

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
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID, uuid4

from django.conf import settings

from webapp.jobs import presence
from webapp.jobs.models import Job, Queue, Worker
from webapp.jobs.transient_errors import outlasting_errors
from workers import capacity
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


@contextmanager
def running_workers(queues: Sequence[str], video_processes: int | None = None) -> Iterator[None]:
    """Each queue has its own processes, so that training does not wait behind a pile of video."""
    stopping = threading.Event()
    keepers = [
        threading.Thread(target=keep_a_worker, args=[queue, variables, stopping], daemon=True)
        for queue in dict.fromkeys(queues)
        for variables in _shares(queue, video_processes)
    ]
    for thread in keepers:
        thread.start()
    threading.Thread(target=keep_sweeping, args=[stopping], daemon=True).start()
    # A service manager's stop then ends the workers as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        stopping.set()
        for thread in keepers:
            thread.join(_STOP_SECONDS)


def _shares(queue: str, video_processes: int | None) -> list[dict[str, str]]:
    """For each process of a queue, the variables that hold it to its share of the cores."""
    if queue != Queue.VIDEO:
        return [{}]
    cores = capacity.usable_cores()
    count = video_processes or settings.VIDEO_PROCESSES
    count = count or capacity.video_processes(cores, capacity.usable_memory_bytes())
    return [{"OMP_NUM_THREADS": str(max(1, cores // count))} if count > 1 else {}] * count


def keep_a_worker(queue: str, variables: dict[str, str], stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker_id, has_crashed = uuid4(), False
        with outlasting_errors("Starting a worker"):
            presence.beat(worker_id, queue)
            with _process(queue, worker_id, variables) as process:
                has_crashed = _watch(process, worker_id, queue, stopping)
        while not _signed_off(worker_id, has_crashed) and not stopping.wait(_RETRY_SECONDS):
            pass
        stopping.wait(_RETRY_SECONDS)


@contextmanager
def _process(
    queue: str, worker_id: UUID, variables: dict[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """A job may be killed at any instant, so it is never waited for. Its scratch files go too."""
    with (
        TemporaryDirectory(prefix="splitsight-", ignore_cleanup_errors=True) as scratch,
        subprocess.Popen(
            [sys.executable, "-m", "workers", queue, str(worker_id)],
            cwd=Path(__file__).parents[1],
            env=_LEAN | variables | dict(os.environ) | _folders() | {"TMPDIR": scratch},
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
    process: subprocess.Popen[bytes], worker_id: UUID, queue: str, stopping: threading.Event
) -> bool:
    """Until the worker dies or has to go. Returns whether it crashed."""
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
            worker = presence.beat(worker_id, queue)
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

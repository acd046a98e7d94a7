"""Starting worker processes, and starting them again when they die."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.conf import settings

from webapp.webhooks.courier import keep_delivering

_RESTART_SECONDS = 2
_STOP_SECONDS = 8


def _start(queue: str) -> subprocess.Popen[bytes]:
    # The worker stops when this pipe closes, so it cannot outlive a parent that is killed.
    return subprocess.Popen(
        [sys.executable, "-m", "workers", queue],
        cwd=settings.BASE_DIR,
        env=os.environ | _folders(),
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        start_new_session=True,
    )


def _folders() -> dict[str, str]:
    """The folders as this process resolved them, since the worker starts in another."""
    supplied = str(settings.WEIGHTS_SUPPLIED_DIR or "")
    return {"SPLITSIGHT_HOME": str(settings.HOME_DIR), "SPLITSIGHT_MODELS": supplied}


@contextmanager
def running_workers(queues: Sequence[str]) -> Iterator[None]:
    """One process for each queue, so that training does not wait behind a pile of video."""
    processes = {queue: _start(queue) for queue in queues}
    stopping = threading.Event()

    def restart_the_dead() -> None:
        while not stopping.wait(_RESTART_SECONDS):
            for queue, process in processes.items():
                if process.poll() is not None:
                    processes[queue] = _start(queue)

    supervisor = threading.Thread(target=restart_the_dead, daemon=True)
    supervisor.start()
    threading.Thread(target=keep_delivering, args=[stopping], daemon=True).start()
    # A service manager's stop then ends the workers as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
        for process in processes.values():
            process.terminate()
        for process in processes.values():
            try:
                process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                # Celery would finish its job first, which may take an hour. The job is not lost.
                os.killpg(process.pid, signal.SIGKILL)

"""The worker of the embedded default, which watches the job table and needs no broker."""

import time

from workers.loop import WorkerLoop

_POLL_SECONDS = 0.25


def work(loop: WorkerLoop) -> None:
    while True:
        loop.run_due_jobs()
        time.sleep(_POLL_SECONDS)

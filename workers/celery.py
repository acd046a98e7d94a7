"""The worker of the full stack. Its one task runs whatever is due in the job table."""

import os
import socket
import threading
import time

from webapp.jobs.broker import RUN_NEXT_TASK, celery_app
from workers.shift import Shift

_POLL_SECONDS = 1


def work(shift: Shift) -> None:
    app = celery_app()

    @app.task(name=RUN_NEXT_TASK)
    def run_next(queue: str) -> None:
        shift.run_due_jobs()

    # One job at a time, since each uses every core. A thread and no fork: forking breaks CUDA and
    # macOS, and Celery's children may not start the processes of a study. Unlike `celery worker`,
    # this class leaves logging and signals alone.
    worker = app.WorkController(
        hostname=f"{shift.queue}-{os.getpid()}@{socket.gethostname()}",
        queues=[shift.queue],
        pool_cls="threads",
        concurrency=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )

    def keep_looking() -> None:
        """For jobs that no message announces: delayed, recovered, or added with Redis down."""
        while True:
            worker.pool.executor.submit(shift.run_due_jobs).result()
            time.sleep(_POLL_SECONDS)

    threading.Thread(target=keep_looking, daemon=True).start()
    worker.start()

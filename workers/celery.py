"""The worker of the full stack. Its one task runs whatever is due in the job table."""

import os
import socket
import threading
import time

from webapp.jobs.broker import RUN_NEXT_TASK, celery_app
from workers.loop import WorkerLoop

_POLL_SECONDS = 1


def work(loop: WorkerLoop) -> None:
    app = celery_app()

    @app.task(name=RUN_NEXT_TASK)
    def run_next(queue: str) -> None:
        loop.run_due_jobs()

    # One job at a time, since each uses every core. A thread and no fork: forking breaks CUDA and
    # macOS, and Celery's children may not start the processes of a study. Unlike `celery worker`,
    # this class leaves logging and signals alone.
    worker = app.WorkController(
        hostname=f"{loop.queue}-{os.getpid()}@{socket.gethostname()}",
        queues=[loop.queue],
        pool_cls="threads",
        concurrency=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )

    def keep_looking() -> None:
        """For jobs that no message announces: delayed, recovered, or added with Redis down."""
        while True:
            worker.pool.executor.submit(loop.run_due_jobs).result()
            time.sleep(_POLL_SECONDS)

    threading.Thread(target=keep_looking, daemon=True).start()
    worker.start()

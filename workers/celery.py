"""The worker of the full stack. Its one task runs whichever job is next in the table."""

import os
import socket
import sys
import threading
import time
from typing import Any

from celery.signals import worker_ready

from webapp.jobs.broker import RUN_NEXT_TASK, celery_app, wake
from webapp.jobs.claims import HEARTBEAT_SECONDS
from workers import runner

app = celery_app()


@app.task(name=RUN_NEXT_TASK)
def run_next(queue: str) -> None:
    if runner.run_next(queue):
        wake(queue)


def work(queue: str) -> None:
    def keep_waking() -> None:
        """For jobs that no message announces: delayed, recovered, or added with Redis down."""
        while True:
            wake(queue)
            time.sleep(HEARTBEAT_SECONDS)

    @worker_ready.connect(weak=False)
    def start_waking(**_: Any) -> None:
        threading.Thread(target=keep_waking, daemon=True).start()

    # One job at a time, since each uses every core. Forking is safe only on Linux.
    pool = "prefork" if sys.platform == "linux" else "solo"
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    options = [f"--queues={queue}", f"--pool={pool}", "--concurrency=1", f"--hostname={name}"]
    app.worker_main(["--quiet", "worker", *options, "--without-gossip", "--without-mingle"])

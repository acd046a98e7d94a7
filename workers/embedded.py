"""The worker of the embedded default, which watches the job table and needs no broker."""

import signal
import time
from contextlib import suppress

from workers.runner import run_next

_POLL_SECONDS = 0.25


def work(queue: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            if not run_next(queue):
                time.sleep(_POLL_SECONDS)

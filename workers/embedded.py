"""The worker of the embedded default, which watches the job table and needs no broker."""

import time

from workers.shift import Shift

_POLL_SECONDS = 0.25


def work(shift: Shift) -> None:
    while True:
        shift.run_due_jobs()
        time.sleep(_POLL_SECONDS)

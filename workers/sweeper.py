"""The upkeep that every machine does in a thread, whether its workers are busy, idle or none."""

import math
import threading
from time import time as wall_seconds

from webapp.actions.retention import queue_due_deletions
from webapp.jobs import presence
from webapp.jobs.transient_errors import outlasting_errors
from workers.recovery import recover_lost_jobs

# After an outage or a laptop's sleep every worker looks lost, until it has had time to beat.
_SETTLE_SECONDS = 3 * presence.HEARTBEAT_SECONDS


class Sweeper:
    def __init__(self) -> None:
        self._swept_at = self._steady_since = -math.inf

    def sweep(self) -> None:
        presence.forget_lost_workers()
        # The wall clock, since a monotonic one stands still while a laptop sleeps.
        now = wall_seconds()
        if not 0 <= now - self._swept_at <= _SETTLE_SECONDS:
            self._steady_since = now
        self._swept_at = now
        if now - self._steady_since >= _SETTLE_SECONDS:
            recover_lost_jobs()
        queue_due_deletions()


def keep_sweeping(stopping: threading.Event) -> None:
    sweeper = Sweeper()
    while not stopping.wait(presence.HEARTBEAT_SECONDS):
        with outlasting_errors("The sweeper"):
            sweeper.sweep()

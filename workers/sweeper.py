"""The upkeep that every machine does in a thread, whether its workers are busy, idle or none."""

import logging
import math
import threading
from datetime import timedelta
from time import monotonic
from time import time as wall_seconds
from typing import Any

from axes.models import AccessAttempt
from django.db import transaction
from django.db.models import F

from webapp.actions.deletion import purge_deleted
from webapp.actions.live import tidy_takes
from webapp.actions.retention import queue_due_deletions
from webapp.jobs import clock, presence
from webapp.jobs.models import Job, Turn, Worker
from webapp.jobs.transient_errors import outlasting_errors
from webapp.webhooks.models import Delivery
from workers.recovery import recover_lost_jobs

logger = logging.getLogger(__name__)

# After an outage or a laptop's sleep every worker looks lost, until it has had time to beat.
_SETTLE_SECONDS = 3 * presence.HEARTBEAT_SECONDS
_DELETIONS_EVERY_SECONDS = 30
# The times that something waits for. After the clock is set back, each would wait that much longer.
_SCHEDULES: dict[Any, tuple[str, ...]] = {
    Job: ("due_at", "started_at", "heartbeat_at"),
    Turn: ("next_at",),
    Worker: ("seen_at",),
    Delivery: ("due_at",),
    AccessAttempt: ("attempt_time",),
}


def follow_the_clock() -> None:
    if not clock.is_reading_due():
        return
    with transaction.atomic():
        step = clock.take_reading()
        if step < timedelta():
            logger.warning("The clock was set back by %s; waiting work moves with it", -step)
            _move_schedules(step)
    if step > clock.LONGEST_TRUSTED_GAP and clock.is_in_doubt():
        logger.warning(
            "The clock is %s days further on than when Splitsight last ran. Deletions that this"
            " makes due wait until the date is confirmed on the Status page",
            step.days,
        )


def _move_schedules(step: timedelta) -> None:
    now = clock.database_now()
    for model, names in _SCHEDULES.items():
        for name in names:
            model.objects.filter(**{f"{name}__gt": now}).update(**{name: F(name) + step})


class Sweeper:
    def __init__(self) -> None:
        self._swept_at = self._steady_since = self._deleted_at = -math.inf

    def sweep(self) -> None:
        follow_the_clock()
        presence.forget_lost_workers()
        # The wall clock, since a monotonic one stands still while a laptop sleeps.
        now = wall_seconds()
        if not 0 <= now - self._swept_at <= _SETTLE_SECONDS:
            self._steady_since = now
        self._swept_at = now
        if now - self._steady_since >= _SETTLE_SECONDS:
            recover_lost_jobs()
        if monotonic() - self._deleted_at >= _DELETIONS_EVERY_SECONDS:
            self._deleted_at = monotonic()
            queue_due_deletions()
            purge_deleted(clock.trusted_now())
            tidy_takes()


def keep_sweeping(stopping: threading.Event) -> None:
    sweeper = Sweeper()
    while not stopping.wait(presence.HEARTBEAT_SECONDS):
        with outlasting_errors("The sweeper"):
            sweeper.sweep()

"""Fetching the paper's weights for races that had to start without them.

This is a thread, since on a network that never reaches them a job would wait or fail for ever.
"""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import replace

from django.conf import settings

from ml.encoders.recipe import obtain_recipe
from ml.errors import InputError
from webapp.actions.core import Gone
from webapp.actions.weights import awaiting_better_weights, move_up
from webapp.footage.weight_folders import weight_folders
from webapp.jobs.transient_errors import outlasting_errors

logger = logging.getLogger(__name__)

_LOOK_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3600


class WeightsSeeker:
    def __init__(self) -> None:
        self._wait_seconds, self._next_download_seconds = _LOOK_SECONDS, 0.0
        # A move that failed is tried once more after each start, and not every minute.
        self._asked_race_ids: set[int] = set()

    def look(self, now_seconds: float) -> None:
        races = [] if settings.NEW_RACE_WEIGHT_SET == "hub" else list(awaiting_better_weights())
        if races and self._has_weights(now_seconds):
            for race in races:
                with suppress(Gone):
                    move_up(race, after_failure=race.pk not in self._asked_race_ids)
                self._asked_race_ids.add(race.pk)

    def _has_weights(self, now_seconds: float) -> bool:
        is_due = now_seconds >= self._next_download_seconds
        try:
            obtain_recipe(replace(weight_folders(), may_download=is_due), weight_set="paper")
        except InputError as error:
            if is_due:
                self._wait_seconds = min(2 * self._wait_seconds, _LONGEST_WAIT_SECONDS)
                self._next_download_seconds = now_seconds + self._wait_seconds
                logger.info("Races stay on the hub weights for now, since %s", error)
            return False
        return True


def keep_seeking_weights(stopping: threading.Event) -> None:
    seeker = WeightsSeeker()
    while not stopping.wait(_LOOK_SECONDS):
        with outlasting_errors("Looking for better weights"):
            seeker.look(time.monotonic())

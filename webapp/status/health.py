"""Whether the database, the storage, the broker, the workers and deletions are doing their part."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import Error as DatabaseFailure

from webapp.actions import deletion
from webapp.actions.retention import failed_deletions, races_due
from webapp.footage.uploads import expired
from webapp.jobs.broker import celery_app
from webapp.jobs.clock import database_now, trusted_now
from webapp.jobs.models import Queue
from webapp.jobs.presence import served_queues
from webapp.storage import disk
from webapp.storage.files import has_overdue_deletions

logger = logging.getLogger(__name__)

OK, FAILING, FULL, UNUSED, UNKNOWN = "ok", "failing", "full", "unused", "unknown"
# Something is due for deletion only by a clock that has jumped ahead.
HELD = "held"
PATIENCE_SECONDS = 3.0
# Anyone may ask, and must not be able to make us flood a service.
FRESH_SECONDS = 5.0


class _Probe:
    """Asks a service from a thread of its own, so that one which hangs holds up no request."""

    def __init__(self, name: str, ask: Callable[[], str]) -> None:
        self._name, self._ask = name, ask
        self._thread, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._answer: Future[str] | None = None
        self._asked_at = 0.0

    def _try(self) -> str:
        try:
            return self._ask()
        except Exception as error:  # any error at all is an answer
            logger.warning("The %s is failing: %s", self._name, error.__cause__ or error)
            return FAILING

    def begin(self) -> Callable[[], str]:
        """Returns a function that waits for the state, so that several can be asked at once."""
        with self._lock:
            is_stale = time.monotonic() - self._asked_at >= FRESH_SECONDS
            if self._answer is None or (is_stale and self._answer.done()):
                self._answer, self._asked_at = self._thread.submit(self._try), time.monotonic()
            answer, deadline = self._answer, self._asked_at + PATIENCE_SECONDS
        return lambda: (
            answer.result() if wait([answer], deadline - time.monotonic())[0] else FAILING
        )


def _ask_storage() -> str:
    if disk.free_bytes() < disk.SPARE_BYTES:
        return FULL
    storage: Any = default_storage
    storage.check()
    return OK


def _ask_broker() -> str:
    if not settings.REDIS_URL:
        return UNUSED
    # Through Celery's own connection, which knows every form that the address can take.
    with celery_app().connection_for_write(transport_options={"max_retries": 0}) as connection:
        connection.default_channel.client.ping()
    return OK


def _due(now: datetime) -> set[object]:
    return {*races_due(now), *expired(now), *deletion.due(now).only("pk")}


def are_deletions_held() -> bool:
    now, trusted = database_now(), trusted_now()
    return trusted < now and bool(_due(now) - _due(trusted))


def _deletions() -> str:
    if failed_deletions().exists() or has_overdue_deletions(database_now()):
        return FAILING
    return HELD if are_deletions_held() else OK


_storage, _broker = _Probe("storage", _ask_storage), _Probe("broker", _ask_broker)


def states() -> dict[str, str]:
    """One word for each part. Causes go to the log only, since anyone may read /readyz."""
    storage, broker = _storage.begin(), _broker.begin()
    try:
        workers = OK if served_queues() >= set(Queue.values) else FAILING
        database, deletions = OK, _deletions()
    except DatabaseFailure as error:
        logger.warning("The database is failing: %s", error)
        database, workers, deletions = FAILING, UNKNOWN, UNKNOWN
    return {
        "database": database,
        "storage": storage(),
        "broker": broker(),
        "workers": workers,
        "deletions": deletions,
    }


def is_well(state: str) -> bool:
    return state in (OK, UNUSED)

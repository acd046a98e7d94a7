"""Telling a transient error, which work waits out, from a fault in the work itself."""

import logging
import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, InterfaceError, OperationalError, close_old_connections

from ml.language import gettext_noop
from webapp.storage.errors import StorageUnavailable, is_disk_full

NO_ROOM = gettext_noop("Waiting for room on the disk")
NO_DATABASE = gettext_noop("Waiting for the database")
NO_STORAGE = gettext_noop("Waiting for the file storage")

_SQLITE_TRANSIENT = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PROTOCOL,
)
# Connection, deadlock, resources, shutdown, system error, a lock, and a standby after a failover.
_POSTGRES_TRANSIENT = ("08", "40", "53", "57", "58", "55P03", "25006")
_LOG_SECONDS = 60

logger = logging.getLogger(__name__)
_logged_at: dict[str, float] = {}


def transient_cause(error: BaseException | None) -> str:
    """What to wait for, or nothing. Libraries wrap errors, so the causes count too."""
    while error and not (cause := _own_cause(error)):
        error = error.__cause__
    return cause if error else ""


def _own_cause(error: BaseException) -> str:
    # An extended result code has the primary one in its lowest byte.
    sqlite_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    sqlstate = getattr(error, "sqlstate", None) or ""
    if is_disk_full(error):
        return NO_ROOM
    if isinstance(error, StorageUnavailable):
        return NO_STORAGE
    if sqlite_code in _SQLITE_TRANSIENT or sqlstate.startswith(_POSTGRES_TRANSIENT):
        return NO_DATABASE
    # Psycopg gives no code where no server answered.
    is_unanswered = getattr(error.__cause__, "sqlstate", "") is None
    is_cut_off = is_unanswered and isinstance(error, OperationalError | InterfaceError)
    return NO_DATABASE if is_cut_off else ""


@contextmanager
def outlasting_errors(name: str) -> Iterator[None]:
    """One round of a loop that must never end. An outage is logged once a minute, in one line."""
    # Django does this between requests, and these loops have none.
    with suppress(Error):
        close_old_connections()
    try:
        yield
    except Exception as error:
        cause, now = transient_cause(error), time.monotonic()
        if not cause:
            logger.exception("%s failed, and will try again", name)
        elif now - _logged_at.get(cause, -math.inf) > _LOG_SECONDS:
            _logged_at[cause] = now
            logger.warning("%s: %s", cause, str(error).partition("\n")[0])

"""Getting erased rows out of SQLite's files, which hold old pages until its log is emptied."""

import threading
from contextlib import suppress

from django.db import OperationalError, connection, transaction

from webapp.base.database import waiting_at_most

# Emptying the log waits for readers, and makes writers wait meanwhile.
_WAIT_SECONDS = 0.25

_is_wanted = threading.Event()
# The process before this one may have been killed between an erasure and its overwriting.
_is_wanted.set()


def overwrite_after_commit() -> None:
    """If a long read such as an export is in the way, the web process does it afterwards."""

    def overwrite() -> None:
        _is_wanted.set()
        with suppress(OperationalError):
            overwrite_if_wanted()

    transaction.on_commit(overwrite)


def overwrite_if_wanted() -> None:
    # SQLite refuses inside a transaction.
    if connection.vendor != "sqlite" or connection.in_atomic_block or not _is_wanted.is_set():
        return
    # Cleared first, so that an erasure which commits meanwhile is not forgotten.
    _is_wanted.clear()
    is_emptied = False
    try:
        is_emptied = _empty_log()
    finally:
        if not is_emptied:
            _is_wanted.set()


def _empty_log() -> bool:
    with waiting_at_most(_WAIT_SECONDS), connection.cursor() as cursor:
        # This copies what it can and holds nobody up, which leaves the next step little to do.
        cursor.execute("PRAGMA wal_checkpoint(PASSIVE)")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        is_blocked, _, _ = cursor.fetchone()
    return not is_blocked

"""Transient storage errors. Work waits for them to end, and does not fail."""

import errno
import sqlite3

DISK_FULL = "The disk has no room; free some space."
UNAVAILABLE = "The file storage cannot be reached."
_POSTGRES_DISK_FULL = "53100"


class StorageUnavailable(Exception):
    """Says nothing about the file. The cause, which may name a host, is for the log."""

    def __init__(self, sentence: str = UNAVAILABLE) -> None:
        super().__init__(sentence)


def disk_full() -> OSError:
    return OSError(errno.ENOSPC, DISK_FULL)


def is_disk_full(error: BaseException) -> bool:
    """PyAV's errors carry an errno too, and Django keeps the database driver's as the cause."""
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        or getattr(error.__cause__, "sqlstate", None) == _POSTGRES_DISK_FULL
    )

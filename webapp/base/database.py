"""Bringing the database up to date, which every command that uses it does first."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from ml.errors import InputError

# Any number will do that no other program locks in this database.
_ADVISORY_LOCK = int.from_bytes(b"splitsig")


def migrate() -> None:
    if is_behind():
        print("Preparing the database.", file=sys.stderr)
        call_command("migrate", verbosity=0)


@contextmanager
def migrating_alone() -> Iterator[None]:
    """For the `migrate` command. A process that had to wait finds nothing left to do."""
    try:
        with _lock():
            is_behind()  # refuses a newer database
            yield
    except DatabaseError as error:
        raise InputError(f"{_name()} cannot be brought up to date ({_cause(error)}).") from error


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """On SQLite, a write that cannot have the one lock by then raises OperationalError."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual_ms,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {round(seconds * 1000)}")
        # Django's cursor would refuse this inside a transaction that has failed.
        database = connection.connection
    try:
        yield
    finally:
        database.execute(f"PRAGMA busy_timeout = {usual_ms}")


def is_behind() -> bool:
    try:
        executor = MigrationExecutor(connection)
    except DatabaseError as error:
        raise InputError(f"{_name()} cannot be opened ({_cause(error)}).") from error
    loader = executor.loader
    if unknown := sorted(loader.applied_migrations.keys() - loader.graph.nodes.keys()):
        raise InputError(
            f"{_name()} comes from a newer version of Splitsight (it has {'.'.join(unknown[0])}); "
            "upgrade this copy to use it."
        )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def _name() -> str:
    if connection.vendor == "sqlite":
        return f"The database {connection.settings_dict['NAME']}"
    return "The database of DATABASE_URL"


def _cause(error: DatabaseError) -> str:
    return str(error).partition("\n")[0]


@contextmanager
def _lock() -> Iterator[None]:
    """Either lock ends with its process. Machines that share Postgres may share no folder."""
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
    try:
        yield
    finally:
        # Ending the session frees the lock, whatever state a failed migration left it in.
        connection.close()

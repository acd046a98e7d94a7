"""Keeping rows and their files in step, though a storage has no transactions.

A file is noted as loose before it is written, and the transaction that names it takes the note
back. The transaction that stops naming it leaves a new one. So after a kill, the notes say what
may go, and a database that is empty or another site's has none.
"""

import logging
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import Error as DatabaseFailure
from django.db import models, transaction
from django.db.models import Q
from filelock import FileLock, Timeout

from ml.errors import InputError
from ml.language import gettext
from webapp.storage.disk import make_folder
from webapp.storage.errors import StorageUnavailable
from webapp.storage.models import LooseFile

logger = logging.getLogger(__name__)

ORIGINALS = "recordings/"
# Longer than the largest file takes on a slow link.
_ABANDONED_AFTER = timedelta(days=2)
_OVERDUE_AFTER = timedelta(minutes=10)
_FROM_ARCHIVE = "imported-"
_BATCH = 500
# The sweep takes the rest, so that deleting a race does not wait for thousands of requests to S3.
_AT_ONCE = 100
_storage: Any = default_storage


@dataclass(frozen=True)
class StoredVideo:
    """An `ml.video.source.Source`."""

    name: str

    def open(self, mode: str = "rb") -> IO[bytes]:
        # No name would open the storage's own folder, and look like an outage that never ends.
        if self.name:
            with suppress(FileNotFoundError):
                return _storage.open(self.name, mode)
        raise InputError(
            gettext("The video is missing from the file storage; upload it again, and retry.")
        )


@contextmanager
def new_file(wanted_name: str, content: File) -> Iterator[str]:
    """Store a file, outside any transaction. It goes again unless the block commits an `attach`."""
    wanted = PurePosixPath(wanted_name)
    # Never used twice, so that no late deletion can hit a newer file.
    name = str(wanted.with_stem(f"{wanted.stem}-{secrets.token_hex(8)}"))
    LooseFile.objects.create(name=name)
    try:
        _storage.save(name, content)
        yield name
    finally:
        with suppress(DatabaseFailure):
            if LooseFile.objects.filter(name=name).update(is_released=True):
                _delete_or_leave([name])


@transaction.atomic
def attach(row: models.Model, field: str, name: str) -> None:
    """Make a row name a `new_file`, in place of any that it had."""
    own = type(row)._base_manager.select_for_update(no_key=True).filter(pk=row.pk)
    earlier = list(own.values_list(field, flat=True))
    if not earlier:
        return
    if not LooseFile.objects.filter(name=name, is_released=False).delete()[0]:
        raise StorageUnavailable
    own.update(**{field: name})
    setattr(row, field, name)
    release(earlier)


def release(names: Iterable[str | None]) -> None:
    """Delete files once the transaction that stops naming them has committed."""
    if wanted := sorted(set(filter(None, names))):
        LooseFile.objects.bulk_create(
            [LooseFile(name=name, is_released=True) for name in wanted],
            update_conflicts=True,
            update_fields=["is_released"],
            unique_fields=["name"],
        )
        transaction.on_commit(partial(_delete_or_leave, wanted[:_AT_ONCE]))


def release_attempts(name_prefix: str) -> None:
    """Give up the earlier tries at storing something of which the caller holds a whole copy."""
    tries = LooseFile.objects.filter(name__startswith=name_prefix)
    if tries.update(is_released=True):
        _delete(list(tries.values_list("name", flat=True)))


def _imports_folder() -> Path:
    return make_folder(settings.HOME_DIR / "imports")


@contextmanager
def importing_files() -> Iterator[str]:
    """Yields a label for the names of an archive's `new_file`s, by which they go after a kill."""
    release_killed_imports()
    label = _FROM_ARCHIVE + secrets.token_hex(8)
    marker = _imports_folder() / label
    # A kill lets go of the lock, and leaves the marker.
    with FileLock(marker.with_suffix(".lock")):
        marker.touch()
        yield label


def release_killed_imports() -> None:
    """Also clears away the marker of one that has ended, which has no notes left."""
    for marker in _imports_folder().glob(_FROM_ARCHIVE + "?" * 16):
        lock = marker.with_suffix(".lock")
        with suppress(Timeout), FileLock(lock, timeout=0):
            release(
                LooseFile.objects.filter(name__contains=marker.name).values_list("name", flat=True)
            )
            marker.unlink(missing_ok=True)
            lock.unlink(missing_ok=True)


def sweep(now: datetime) -> None:
    """Finish the deletions, and clear up after the writes, that a kill or an outage cut short."""
    release_killed_imports()
    abandoned = LooseFile.objects.filter(is_released=False, noted_at__lt=now - _ABANDONED_AFTER)
    # In a restored backup, such a note may be of footage that arrived whole and has no other copy.
    only_copies = Q(name__startswith=ORIGINALS) & ~Q(name__contains=_FROM_ARCHIVE)
    for name in abandoned.filter(only_copies).values_list("name", flat=True):
        _storage.delete_unfinished(name)
        abandoned.filter(name=name).delete()
    # Asked first, since even an update of no rows waits for SQLite's one writer.
    if (copies := abandoned.exclude(only_copies)).exists():
        copies.update(is_released=True)
    # In a new order each time, so that a file which cannot be deleted shields no other.
    released = LooseFile.objects.filter(is_released=True).order_by("?")
    _delete(list(released.values_list("name", flat=True)))


def has_overdue_deletions(now: datetime) -> bool:
    """As when the bucket's keys may write, but not delete."""
    return LooseFile.objects.filter(is_released=True, noted_at__lt=now - _OVERDUE_AFTER).exists()


def _delete_or_leave(names: list[str]) -> None:
    try:
        _delete(names)
    except (StorageUnavailable, DatabaseFailure) as error:
        logger.warning("Deleting %s files is put off: %s", len(names), error.__cause__)


def _delete(names: list[str]) -> None:
    for start in range(0, len(names), _BATCH):
        batch = names[start : start + _BATCH]
        in_use, done = _named_by_rows(batch), []
        try:
            for name in batch:
                if name not in in_use:
                    _storage.delete(name)
                    _storage.delete_unfinished(name)
                done.append(name)
        finally:
            LooseFile.objects.filter(name__in=done).delete()


def _named_by_rows(names: list[str]) -> set[str]:
    return {
        name
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, models.FileField)
        for name in model._base_manager.filter(**{f"{field.name}__in": names}).values_list(
            field.name, flat=True
        )
    }

"""A resumable upload, until it has arrived whole."""

import os
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import BinaryIO
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from filelock import FileLock

from webapp.footage.models import SpentUpload, Upload
from webapp.storage import disk
from webapp.storage.errors import disk_full

MAX_BYTES = 50 * 1024**3
_KEPT_FOR = timedelta(days=3)
# An upload that has been silent for longer no longer holds room on the disk.
_ARRIVING_FOR = timedelta(minutes=5)
_CHUNK_BYTES = 256 * 1024


def expiry() -> datetime:
    return timezone.now() + _KEPT_FOR


def too_large() -> str:
    sentence = gettext("The file is over {gigabytes} GB; split it in two.")
    return sentence.format(gigabytes=MAX_BYTES >> 30)


def _require_free(size_bytes: int) -> None:
    if size_bytes + disk.SPARE_BYTES > disk.usage(settings.UPLOADS_DIR)[0]:
        raise disk_full()


def require_room(size_bytes: int) -> None:
    """For a new file, beside those that are still arriving."""
    arriving = Upload.objects.filter(recording=None, expires_at__gt=expiry() - _ARRIVING_FOR)
    _require_free(size_bytes + sum(each.size_bytes - received_bytes(each) for each in arriving))


def received_bytes(upload: Upload) -> int:
    if not upload.recording_id:
        with suppress(FileNotFoundError):
            return upload.partial_path.stat().st_size
        # Another thread may have stored it since the row was read.
        if not Upload.objects.filter(pk=upload.pk).exclude(recording=None).exists():
            return 0
    return upload.size_bytes


def is_whole(upload: Upload) -> bool:
    return received_bytes(upload) >= upload.size_bytes


def locked(upload: Upload, wait_seconds: float) -> FileLock:
    """Against every thread and process on this machine. A kill lets go of it."""
    disk.make_folder(settings.UPLOADS_DIR)
    return FileLock(upload.lock_path, timeout=wait_seconds)


def secure(upload: Upload) -> None:
    """Before an offset is told: a process that was killed may have written and not synced."""
    with suppress(FileNotFoundError):
        disk.sync(upload.partial_path)
        disk.sync(settings.UPLOADS_DIR)


def append(upload: Upload, body: BinaryIO) -> None:
    """Write what arrives, up to the file's size. If link or disk gives out, what came is kept."""
    start = received_bytes(upload)
    remaining = upload.size_bytes - start
    try:
        with upload.partial_path.open("ab", buffering=0) as file:
            try:
                while remaining and (chunk := _read(body, min(remaining, _CHUNK_BYTES))):
                    _require_free(len(chunk))
                    if file.write(chunk) < len(chunk):
                        raise disk_full()
                    remaining -= len(chunk)
            finally:
                _sync_or_take_back(file, start)
        disk.sync(settings.UPLOADS_DIR)
    finally:
        # One that waits for room must not expire.
        upload.expires_at = expiry()
        Upload.objects.filter(pk=upload.pk).update(expires_at=upload.expires_at)


def _sync_or_take_back(file: BinaryIO, start: int) -> None:
    try:
        os.fsync(file.fileno())
    except OSError:
        # A second fsync would succeed, though these bytes never reached the disk.
        file.truncate(start)
        raise


def _read(body: BinaryIO, size: int) -> bytes:
    # Cheroot raises the second for a chunked body that breaks off.
    with suppress(OSError, ValueError):
        return body.read(size)
    return b""


def unstored() -> list[Upload]:
    """Those that have arrived whole, and are not in the storage yet."""
    return list(filter(is_whole, Upload.objects.filter(recording=None).order_by("size_bytes")))


def expired(now: datetime) -> list[Upload]:
    """One that is whole waits for the storage, however long that takes."""
    old = Upload.objects.filter(expires_at__lt=now)
    return [upload for upload in old if upload.recording_id or not is_whole(upload)]


def delete_files(upload_id: UUID) -> None:
    for path in (Upload(upload_id).partial_path, Upload(upload_id).lock_path):
        path.unlink(missing_ok=True)


@transaction.atomic
def discard(uploads: QuerySet[Upload]) -> None:
    """This may run on a worker's machine, so the web process is left a note of the files."""
    for upload in uploads:
        SpentUpload.objects.get_or_create(pk=upload.pk)
        transaction.on_commit(partial(delete_files, upload.pk))
        upload.delete()

"""A resumable upload, from its first byte to a recording."""

import errno
import os
import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from typing import BinaryIO

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from webapp.footage.intake import take_in
from webapp.footage.models import Upload

MAX_BYTES = 50 * 1024**3
# The database, and the previews of what is already in, need room too.
_SPARE_BYTES = 200 * 1024**2
_KEPT_FOR = timedelta(days=3)
# An upload that has been silent for longer no longer holds room on the disk.
_ARRIVING_FOR = timedelta(minutes=5)
_CHUNK_BYTES = 256 * 1024


def expiry() -> datetime:
    return timezone.now() + _KEPT_FOR


def too_large() -> str:
    sentence = gettext("The file is over {gigabytes} GB; split it in two.")
    return sentence.format(gigabytes=MAX_BYTES >> 30)


def has_room_for(size_bytes: int) -> bool:
    settings.UPLOADS_DIR.mkdir(exist_ok=True)
    arriving = Upload.objects.filter(recording=None, expires_at__gt=expiry() - _ARRIVING_FOR)
    promised_bytes = sum(upload.size_bytes - received_bytes(upload) for upload in arriving)
    return (
        size_bytes + promised_bytes + _SPARE_BYTES <= shutil.disk_usage(settings.UPLOADS_DIR).free
    )


def received_bytes(upload: Upload) -> int:
    if upload.recording_id:
        return upload.size_bytes
    return upload.partial_path.stat().st_size if upload.partial_path.exists() else 0


def append(upload: Upload, body: BinaryIO) -> None:
    """Write what arrives, up to the file's size. If the link drops, what came is kept."""
    remaining = upload.size_bytes - received_bytes(upload)
    with upload.partial_path.open("ab", buffering=0) as file:
        while remaining and (chunk := _read(body, min(remaining, _CHUNK_BYTES))):
            if file.write(chunk) < len(chunk):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            remaining -= len(chunk)
        os.fsync(file.fileno())
    upload.expires_at = expiry()
    upload.save(update_fields=["expires_at"])


def _read(body: BinaryIO, size: int) -> bytes:
    with suppress(OSError):
        return body.read(size)
    return b""


def finish_if_whole(upload: Upload) -> None:
    if upload.recording_id or received_bytes(upload) < upload.size_bytes:
        return
    upload.partial_path.touch()
    upload.recording, is_new = take_in(
        upload.race, upload.name, upload.partial_path, is_raw=upload.is_raw, place=upload.place
    )
    upload.is_duplicate = not is_new
    upload.save()


def discard(uploads: QuerySet[Upload]) -> None:
    for upload in uploads:
        for path in (upload.partial_path, upload.lock_path):
            path.unlink(missing_ok=True)
        upload.delete()

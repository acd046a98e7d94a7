"""What the web process does beside serving, since only its machine has the uploads folder."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.core.files.storage import default_storage
from django.db import Error as DatabaseFailure
from django.db import close_old_connections, connection
from django.utils import timezone
from filelock import Timeout

from webapp.footage import uploads
from webapp.footage.models import SpentUpload, Upload
from webapp.storage.errors import StorageUnavailable, is_disk_full
from webapp.storage.files import sweep

logger = logging.getLogger(__name__)

_PAUSE_SECONDS = 3
# Up to this size a file is stored within the request that completes it.
AT_ONCE_BYTES = 64 * 1024**2
_AT_ONCE_WAIT_SECONDS = 10


@contextmanager
def _again_later(work: str) -> Iterator[None]:
    try:
        with suppress(Timeout):
            yield
    except Exception as error:
        if isinstance(error, StorageUnavailable | DatabaseFailure) or is_disk_full(error):
            logger.warning("%s is put off: %s", work, error.__cause__ or error)
        else:
            logger.exception("%s failed", work)


def store_if_quick(upload: Upload) -> None:
    """Its bytes are on disk either way, so nothing that goes wrong here is the sender's worry."""
    if upload.size_bytes <= AT_ONCE_BYTES:
        with _again_later(f"Storing upload {upload.pk}"):
            uploads.store(upload, _AT_ONCE_WAIT_SECONDS)


def store_uploads() -> None:
    for upload in uploads.unstored():
        # Before the whole file is read for its hash.
        default_storage.check()  # type: ignore[attr-defined]
        with _again_later(f"Storing upload {upload.pk}"):
            uploads.store(upload, 0)


def clear_up() -> None:
    for upload in Upload.objects.filter(expires_at__lt=timezone.now()):
        if upload.recording_id or not uploads.is_whole(upload):
            uploads.discard(Upload.objects.filter(pk=upload.pk, expires_at=upload.expires_at))
    for spent in SpentUpload.objects.all():
        uploads.delete_files(spent.pk)
        spent.delete()
    sweep()


@contextmanager
def keeping_up() -> Iterator[None]:
    """In two threads, so that storing a large file does not hold up a deletion."""
    ended = threading.Event()

    def repeat(work: str, step: Callable[[], None]) -> None:
        while not ended.wait(_PAUSE_SECONDS):
            with _again_later(work):
                close_old_connections()
                step()
        connection.close()

    for task in (("Storing uploads", store_uploads), ("Clearing up", clear_up)):
        threading.Thread(target=repeat, args=task, daemon=True).start()
    try:
        yield
    finally:
        ended.set()

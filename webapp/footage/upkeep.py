"""What the web process does beside serving, since only its machine has the uploads folder."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from filelock import Timeout

from webapp.footage import uploads
from webapp.footage.models import SpentUpload, Upload
from webapp.jobs.transient_errors import outlasting_errors
from webapp.storage.files import sweep

_PAUSE_SECONDS = 3
# Up to this size a file is stored within the request that completes it.
AT_ONCE_BYTES = 64 * 1024**2
_AT_ONCE_WAIT_SECONDS = 10


def _try_storing(upload: Upload, wait_seconds: float) -> None:
    with outlasting_errors(f"Storing upload {upload.pk}"), suppress(Timeout):
        uploads.store(upload, wait_seconds)


def store_if_quick(upload: Upload) -> None:
    """Its bytes are on disk either way, so nothing that goes wrong here is the sender's worry."""
    if upload.size_bytes <= AT_ONCE_BYTES:
        _try_storing(upload, _AT_ONCE_WAIT_SECONDS)


def store_uploads() -> None:
    for upload in uploads.unstored():
        # Before the whole file is read for its hash.
        default_storage.check()  # type: ignore[attr-defined]
        _try_storing(upload, 0)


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
            with outlasting_errors(work):
                step()
        connection.close()

    for task in (("Storing uploads", store_uploads), ("Clearing up", clear_up)):
        threading.Thread(target=repeat, args=task, daemon=True).start()
    try:
        yield
    finally:
        ended.set()

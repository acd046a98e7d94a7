"""Making a recording of an upload that has arrived whole.

Its partial file is the one copy until a transaction has given it a recording, and only then goes.
"""

from contextlib import suppress

from django.core.files.storage import default_storage
from filelock import Timeout

from webapp.actions.core import Gone, event_action
from webapp.actions.footage import record_video
from webapp.footage import uploads
from webapp.footage.intake import stored_original
from webapp.footage.models import SpentUpload, Upload
from webapp.jobs.transient_errors import outlasting_errors
from webapp.storage.files import ORIGINALS, release_attempts
from webapp.storage.folder import FinishedFile

# Up to this size a file is stored within the request that completes it.
AT_ONCE_BYTES = 64 * 1024**2
_AT_ONCE_WAIT_SECONDS = 10


def store_upload(upload: Upload, wait_seconds: float) -> None:
    """Give a whole upload its recording, unless it has one. Raises Timeout if another is at it."""
    own = Upload.objects.filter(pk=upload.pk, recording=None)
    if not own.exists():
        return
    with uploads.locked(upload, wait_seconds), suppress(Gone):
        if own.exists():
            if not upload.size_bytes:
                upload.partial_path.touch()
            release_attempts(f"{ORIGINALS}{upload.pk}-")
            with (
                upload.partial_path.open("rb") as file,
                stored_original(upload.race, FinishedFile(file), str(upload.pk)) as original,
                event_action(upload.race.event_id),
            ):
                # Its race, or its race's footage, may have been deleted meanwhile.
                if not own.update(expires_at=uploads.expiry()):
                    return
                recording, is_new = record_video(
                    upload.race, upload.name, original, upload.is_raw, upload.place
                )
                own.update(recording=recording, is_duplicate=not is_new)
                SpentUpload.objects.get_or_create(pk=upload.pk)
    uploads.delete_files(upload.pk)


def store_if_quick(upload: Upload) -> None:
    """Its bytes are on disk either way, so nothing that goes wrong here is the sender's worry."""
    if upload.size_bytes <= AT_ONCE_BYTES:
        with outlasting_errors(f"Storing upload {upload.pk}"), suppress(Timeout):
            store_upload(upload, _AT_ONCE_WAIT_SECONDS)


def store_uploads() -> None:
    """One that fails holds up no other. Its error is raised at the end, so the caller backs off."""
    failure = None
    for upload in uploads.unstored():
        # Before the whole file is read for its hash.
        default_storage.check()  # type: ignore[attr-defined]
        try:
            store_upload(upload, 0)
        except Timeout:
            continue
        except Exception as error:
            failure = error
    if failure:
        raise failure

"""Deleting the uploads and stored files that are no longer wanted."""

from webapp.footage import uploads
from webapp.footage.models import SpentUpload, Upload
from webapp.jobs.clock import trusted_now
from webapp.storage.files import sweep


def clear_up() -> None:
    """For the web process, since only its machine has the uploads folder."""
    now = trusted_now()
    for upload in uploads.expired(now):
        uploads.discard(Upload.objects.filter(pk=upload.pk, expires_at=upload.expires_at))
    for spent in SpentUpload.objects.all():
        uploads.delete_files(spent.pk)
        spent.delete()
    sweep(now)

"""Files on their way in."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from webapp.footage.models.recordings import FILE_NAME_LENGTH, Recording
from webapp.races.models import (
    Race,
)


class Upload(models.Model):
    """A file on its way in. How much has arrived is the size of its partial file."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    race = models.ForeignKey(Race, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    # Set where a volunteer's link sent it, whose footage is of that place whatever it is called.
    place = models.ForeignKey("races.Place", models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=FILE_NAME_LENGTH)
    size_bytes = models.PositiveBigIntegerField()
    # The Upload-Metadata header, which tus says to give back unchanged.
    metadata = models.TextField()
    # Said to be a raw recording, whatever its length and name.
    is_raw = models.BooleanField(default=False)
    expires_at = models.DateTimeField()
    # Set once all of it is stored.
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="+")
    is_duplicate = models.BooleanField(default=False)

    @property
    def partial_path(self) -> Path:
        return settings.UPLOADS_DIR / str(self.id)

    @property
    def lock_path(self) -> Path:
        return self.partial_path.with_suffix(".lock")


class SpentUpload(models.Model):
    """An upload whose partial file may go. A file that the database knows nothing of stays."""

    id = models.UUIDField(primary_key=True)

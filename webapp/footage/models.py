import uuid
from pathlib import Path, PurePosixPath

import numpy as np
from django.conf import settings
from django.db import models
from django.urls import reverse

from webapp.races.models import BIB_LENGTH, Camera, Event, Race, RecordingPoint, Runner

FILE_NAME_LENGTH = 1000


class Recording(models.Model):
    """One uploaded video. The original is never altered."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="recordings")
    camera = models.ForeignKey(Camera, models.SET_NULL, null=True, related_name="recordings")
    # As uploaded, with its folders. It is shown and read for a bib, and never used as a path.
    name = models.CharField(max_length=FILE_NAME_LENGTH)
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    size_bytes = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "sha256"], name="stored_once")]

    @property
    def folder(self) -> str:
        return PurePosixPath(self.name).parent.name


class Track(models.Model):
    """One person's window of 1 to 7 s in a recording; see `ml.tracking.passages.Passage`."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="tracks")
    start_frame = models.PositiveIntegerField()
    # Little-endian float64: left, top, right and bottom of each frame, as shares of its size.
    boxes = models.BinaryField()
    interest = models.FloatField()
    still = models.FileField(max_length=200)
    video = models.FileField(max_length=200)
    masked_video = models.FileField(max_length=200)

    PREVIEWS = ("still", "video", "masked_video")

    class Meta:
        ordering = ["-interest", "pk"]

    @property
    def box_array(self) -> np.ndarray:
        return np.frombuffer(self.boxes, "<f8").reshape(-1, 4)


class Clip(models.Model):
    """One person's passage. It has a track once that person is found, and a label once matched."""

    race = models.ForeignKey(Race, models.CASCADE, related_name="clips")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="clips")
    track = models.ForeignKey(Track, models.SET_NULL, null=True, related_name="clips")
    # Why a person has to choose the track.
    doubt = models.CharField(max_length=200, blank=True)

    # A bib that is not on the start list waits here for its runner.
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="clips")
    point = models.ForeignKey(RecordingPoint, models.SET_NULL, null=True, related_name="clips")
    # What a person has set is never read from the file's name again.
    bib_is_typed = models.BooleanField(default=False)
    point_is_chosen = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("clip", args=[self.race_id, self.pk])


class Upload(models.Model):
    """A file on its way in. How much has arrived is the size of its partial file."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    race = models.ForeignKey(Race, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=FILE_NAME_LENGTH)
    size_bytes = models.PositiveBigIntegerField()
    # The Upload-Metadata header, which tus says to give back unchanged.
    metadata = models.TextField()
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

import uuid
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import numpy as np
from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy

from ml.video import VideoInfo
from webapp.races.models import BIB_LENGTH, Camera, Event, Race, RecordingPoint, Runner, Sighting
from webapp.storage.files import StoredVideo

FILE_NAME_LENGTH = 1000
# Tells seconds since a start from seconds since 1970.
LONGEST_RACE_SECONDS = 100 * 86400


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
        constraints = [
            models.UniqueConstraint(
                fields=["event", "sha256"], condition=~models.Q(size_bytes=0), name="stored_once"
            )
        ]
        indexes = [models.Index(fields=["sha256"], name="recording_by_hash")]

    @property
    def folder(self) -> str:
        return PurePosixPath(self.name).parent.name

    @property
    def source(self) -> StoredVideo:
        return StoredVideo(self.file.name or "")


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

    # Only for a passage in a raw recording.
    bib_picture = models.FileField(max_length=200, blank=True)
    # With all but the runner blurred, for their own link.
    shared_video = models.FileField(max_length=200, blank=True)

    PREVIEWS = ("still", "video", "masked_video", "bib_picture", "shared_video")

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


class Scan(models.Model):
    """What makes a recording a raw one, in which everyone who passes is looked for."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    # The race that it came in by. Its passages may be of any race that visits the camera's place.
    race = models.ForeignKey(Race, models.CASCADE, related_name="scans")
    # An `ml.video.VideoInfo`, since measuring reads the whole file.
    measured = models.JSONField(null=True)
    part_count = models.PositiveIntegerField(null=True)
    still = models.FileField(max_length=200)
    # The first frame by the camera's clock; None while it has to be asked for.
    camera_time = models.DateTimeField(null=True)
    # The first frame on the splits' clock, as last matched; see `webapp.footage.visits`.
    start_seconds = models.FloatField(null=True)
    # Pairs of seconds between which the file is damaged.
    lost = models.JSONField(default=list)

    @property
    def info(self) -> VideoInfo:
        return VideoInfo(**(self.measured or {}))


class ScanPart(models.Model):
    """A stored `ml.scanning.parts.Part`. With these, a new line or a crash repeats no scanning."""

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="parts", db_index=False)
    index = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scan", "index"], name="scanned_once")]


class CameraSetup(models.Model):
    """What a user drew on a camera's still, and where its clock's offset comes from."""

    class Clock(models.TextChoices):
        UNCHECKED = ""
        ESTIMATED = "estimated"
        SET = "set"

    camera = models.OneToOneField(Camera, models.CASCADE, primary_key=True, related_name="setup")
    # The fields of `ml.scanning.rules.Rules`.
    rules = models.JSONField(default=dict)
    clock = models.CharField(max_length=9, choices=Clock, default=Clock.UNCHECKED)
    agreeing_runners = models.PositiveIntegerField(default=0)

    @property
    def error_seconds(self) -> float:
        return abs(self.camera.clock_offset_seconds)


class Passage(models.Model):
    """Someone going by in a raw recording. It gets a clip once it has a runner."""

    class Verdict(models.TextChoices):
        OPEN = "", gettext_lazy("To review")
        AUTOMATIC = "automatic", gettext_lazy("Matched")
        CONFIRMED = "confirmed", gettext_lazy("Confirmed")
        NOT_A_RUNNER = "nobody", gettext_lazy("Not a runner")

    BY_A_PERSON = (Verdict.CONFIRMED, Verdict.NOT_A_RUNNER)

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="passages")
    track = models.OneToOneField(Track, models.CASCADE)
    clip = models.OneToOneField(Clip, models.SET_NULL, null=True)
    # Times count from the start of this file, and may reach into the one before or after.
    seconds = models.FloatField()
    # Each an `ml.bibs.views.View`.
    views = models.JSONField()
    # Little-endian float32; see `ml.tracking.appearance.colours`.
    colours = models.BinaryField()
    # For each text that was read; None until the bib has been looked for.
    confidences = models.JSONField(null=True)

    verdict = models.CharField(max_length=9, choices=Verdict, default=Verdict.OPEN)
    doubt = models.CharField(max_length=200, blank=True)
    # Rows of runner id, point id, chance, and seconds after their split or None.
    candidates = models.JSONField(default=list)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    decided_at = models.DateTimeField(null=True)
    # Set once its time has been taken as a split.
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["scan__camera_time", "scan__recording__name", "seconds", "pk"]

    @property
    def colour_array(self) -> np.ndarray:
        return np.frombuffer(self.colours, "<f4")

    @property
    def matched_seconds(self) -> float | None:
        """On the splits' clock."""
        return None if self.scan.start_seconds is None else self.scan.start_seconds + self.seconds

    @property
    def clock_time(self) -> datetime | None:
        """None too where the splits' clock counts from a start that is unknown."""
        seconds = self.matched_seconds or 0
        return datetime.fromtimestamp(seconds, UTC) if seconds > LONGEST_RACE_SECONDS else None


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

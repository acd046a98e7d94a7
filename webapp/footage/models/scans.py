"""Raw recordings, and who goes by in them."""

from datetime import UTC, datetime

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy

from ml.tracking.trails import Trail
from ml.video import VideoInfo
from webapp.footage.models.clips import DOUBTS, Clip, Track
from webapp.footage.models.recordings import Recording
from webapp.races.models import (
    Camera,
    Race,
)

# Tells seconds since a start from seconds since 1970.
LONGEST_RACE_SECONDS = 100 * 86400


class Scan(models.Model):
    """What makes a recording a raw one, in which everyone who passes is looked for."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    # The race that it came in by. Its passages may be of any race that visits the camera's place.
    race = models.ForeignKey(Race, models.CASCADE, related_name="scans")
    part_count = models.PositiveIntegerField(null=True)
    still = models.FileField(max_length=200)
    # The first frame by the camera's clock; None while it has to be asked for.
    camera_time = models.DateTimeField(null=True)
    # The first frame on the splits' clock, as last matched; see `webapp.footage.visits`.
    start_seconds = models.FloatField(null=True)
    # Pairs of seconds between which the file is damaged.
    lost = models.JSONField(default=list)
    # Each an `ml.bibs.reading.BibChange`, at which a track is cut.
    bib_changes = models.JSONField(default=list)

    @property
    def info(self) -> VideoInfo:
        return self.recording.info

    @property
    def needs_time(self) -> bool:
        """Neither the file nor its runners' splits say when it was filmed."""
        return bool(self.part_count) and not self.camera_time and self.start_seconds is None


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
    # An owner has said that it films a public finish, so runners' clips from it blur nobody.
    is_public = models.BooleanField(default=False, db_default=False)
    # An offset given as a number. A runner who sets the clock later counts before it.
    typed_offset_seconds = models.FloatField(null=True)
    # These two, and the camera's offset, are derived.
    clock = models.CharField(max_length=9, choices=Clock, default=Clock.UNCHECKED)
    agreeing_runners = models.PositiveIntegerField(default=0)

    @property
    def error_seconds(self) -> float:
        return abs(self.camera.clock_offset_seconds)


class Passage(models.Model):
    """Who a track in a raw recording is. All of it is derived. With a runner it gets a clip."""

    class Verdict(models.TextChoices):
        OPEN = "", gettext_lazy("To review")
        AUTOMATIC = "automatic", gettext_lazy("Matched")
        CONFIRMED = "confirmed", gettext_lazy("Confirmed")
        NOT_A_RUNNER = "nobody", gettext_lazy("Not a runner")

    # For `defer`, where many are loaded.
    BULKY = ("views", "colours", "whole_trail")

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="passages")
    track = models.OneToOneField(Track, models.CASCADE)
    clip = models.OneToOneField(Clip, models.SET_NULL, null=True)
    # Times count from the start of this file, and may reach into the one before or after.
    seconds = models.FloatField()
    # An `ml.tracking.trails.Trail` in little-endian float64, or empty for just the track's window.
    whole_trail = models.BinaryField(default=b"")
    # Each an `ml.bibs.views.View`.
    views = models.JSONField()
    # Little-endian float32; see `ml.tracking.appearance.colours`.
    colours = models.BinaryField()
    is_cyclist = models.BooleanField(default=False)
    # For each text that was read; None until the bib has been looked for.
    confidences = models.JSONField(null=True)

    verdict = models.CharField(max_length=9, choices=Verdict, default=Verdict.OPEN)
    # These two are the matcher's last opinion, which a person's verdict overrides but keeps.
    doubt = models.CharField(max_length=200, choices=DOUBTS, blank=True)
    # Rows of runner id, point id, chance, and seconds after their split or None.
    candidates = models.JSONField(default=list)

    class Meta:
        ordering = ["scan__camera_time", "scan__recording__name", "seconds", "pk"]

    @property
    def colour_array(self) -> np.ndarray:
        return np.frombuffer(self.colours, "<f4")

    @property
    def trail(self) -> Trail:
        whole = np.frombuffer(self.whole_trail, "<f8").reshape(-1, 5)
        return whole if len(whole) else self.track.trail

    @property
    def matched_seconds(self) -> float | None:
        """On the splits' clock."""
        return None if self.scan.start_seconds is None else self.scan.start_seconds + self.seconds

    @property
    def clock_time(self) -> datetime | None:
        """None too where the splits' clock counts from a start that is unknown."""
        seconds = self.matched_seconds or 0
        return datetime.fromtimestamp(seconds, UTC) if seconds > LONGEST_RACE_SECONDS else None

"""What people have said of footage: verdicts, erasures and deletions."""

from datetime import datetime, timedelta

import numpy as np
from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy

from ml.tracking.trails import Trail
from webapp.footage.models.clips import Track
from webapp.footage.models.recordings import Recording
from webapp.footage.models.scans import Passage
from webapp.races.models import (
    BIB_LENGTH,
    NAME_LENGTH,
    Event,
    Race,
    RecordingPoint,
    Runner,
    Sighting,
)

DELETED_KEPT_FOR = timedelta(days=7)


class Statement(models.Model):
    """What a person said of someone in a raw recording.

    It is anchored to an instant and a box, so it outlives the passage, which is found anew whenever
    the camera's line or the neighbouring files change.
    """

    class Kind(models.TextChoices):
        RUNNER = "runner"
        NOT_A_RUNNER = "nobody"
        # Leaves the passage to the matcher again.
        REOPENED = "reopened"
        # This is the runner, and their split is the instant at which they pass.
        CLOCK = "clock"
        # While the passage is this runner's, its time is their split.
        SPLIT = "split"

    class Wait(models.TextChoices):
        NOTHING = "", ""
        PASSAGE = "passage", gettext_lazy("Nobody passes there now. Check the camera's line.")
        RUNNER = "runner", gettext_lazy("No runner with that bib passes this place.")
        RIVAL = "rival", gettext_lazy("Another passage was confirmed as that runner later.")
        MATCH = "match", gettext_lazy("The passage is not matched to that runner now.")
        SPLIT = "split", gettext_lazy("That runner has no split here.")
        CLOCK = "clock", gettext_lazy("The camera's clock gives no race time for it.")

    # Of these, the last on a passage says who it is.
    VERDICTS = (Kind.RUNNER, Kind.NOT_A_RUNNER, Kind.REOPENED, Kind.CLOCK)

    kind = models.CharField(max_length=8, choices=Kind)
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="statements")
    seconds = models.FloatField()
    # Left, top, right and bottom, as shares of the frame.
    box = models.JSONField()
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="+")
    point = models.ForeignKey(RecordingPoint, models.SET_NULL, null=True, related_name="+")
    # These find the runner and the point again after either is deleted and comes back.
    race = models.ForeignKey(Race, models.SET_NULL, null=True, related_name="+")
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    lap_index = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(db_default=Now())
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    # The rest is derived.
    passage = models.ForeignKey(Passage, models.SET_NULL, null=True, related_name="statements")
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="+")
    waits_for = models.CharField(max_length=7, choices=Wait, blank=True)

    class Meta:
        ordering = ["pk"]

    @property
    def trail(self) -> Trail:
        return np.array([[self.seconds, *self.box]])


class Erasure(models.Model):
    """Where an erased runner is in a file. It says nothing of who they were.

    It knows the file by its hash, so it holds when the recording is deleted and uploaded again.
    """

    event = models.ForeignKey(Event, models.CASCADE, related_name="erasures")
    sha256 = models.CharField(max_length=64)
    # As a passage's. Empty if the whole file was theirs.
    whole_trail = models.BinaryField(default=b"")
    # False where nobody had reviewed the passage, and it was only likely to be the runner.
    is_certain = models.BooleanField(default=True)
    # When they pass, from the start of the file. None in a single runner's video.
    seconds = models.FloatField(null=True)

    class Meta:
        indexes = [models.Index(fields=["event", "sha256"], name="erasure_by_hash")]

    @property
    def trail(self) -> Trail:
        return np.frombuffer(self.whole_trail, "<f8").reshape(-1, 5)


class Deletion(models.Model):
    """A deleted clip or raw recording that an owner can still restore.

    The original and what people said of it are kept. All that was derived is gone, and is made
    again on restoring, so no other query has to leave deleted rows out.
    """

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="deletions")
    race = models.ForeignKey(Race, models.CASCADE, related_name="deletions")
    deleted_at = models.DateTimeField(db_default=Now())
    is_raw = models.BooleanField(default=False)

    # Of a raw recording.
    camera_time = models.DateTimeField(null=True)
    # Each a `webapp.footage.erased.Appearance`, so that erasing a runner reaches this file too.
    appearances = models.JSONField(default=list)
    # A more complete copy of the same file.
    replaced_by = models.ForeignKey(Recording, models.SET_NULL, null=True, related_name="+")

    # Of a clip.
    former_clip_id = models.PositiveBigIntegerField(null=True)
    track = models.ForeignKey(Track, models.SET_NULL, null=True, related_name="+")
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="+")
    point = models.ForeignKey(RecordingPoint, models.SET_NULL, null=True, related_name="+")
    point_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    bib_is_typed = models.BooleanField(default=False)
    point_is_chosen = models.BooleanField(default=False)

    CLIP_FIELDS = (
        *("race_id", "recording_id", "track_id", "bib", "runner_id", "point_id", "point_name"),
        *("bib_is_typed", "point_is_chosen"),
    )

    @property
    def purged_at(self) -> datetime:
        return self.deleted_at + DELETED_KEPT_FOR

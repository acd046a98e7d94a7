"""Reported times, and the splits that are chosen from them."""

from collections.abc import Collection
from datetime import datetime
from uuid import uuid4

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy

from webapp.accounts.models import User
from webapp.base.codes import WordsField
from webapp.races.models.events import (
    NAME_LENGTH,
    Place,
    Race,
    RecordingPoint,
    Side,
    wall_time_field,
)
from webapp.races.models.runners import BIB_LENGTH, Runner


class TimingImport(models.Model):
    """A timing file that was imported. The file itself is never stored."""

    race = models.ForeignKey(Race, models.CASCADE, related_name="+")
    # The race that it was uploaded to, and the others that it has runners of.
    races = models.ManyToManyField(Race, related_name="imports")
    file_name = models.CharField(max_length=NAME_LENGTH)
    summary = WordsField()
    # What the user answered, and the headers by which to know a file that it also holds for.
    answers = models.JSONField(default=dict)
    headers = models.JSONField(default=list)
    # What it added and changed; see `webapp.timing.storing.Journal`.
    journal = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(db_default=Now())
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")


class Sighting(models.Model):
    """One report of a bib at a place, and what people have since said about it.

    `standing` is derived, and so are `runner` and `point` unless someone named them.
    """

    class Source(models.TextChoices):
        FILE = "file", gettext_lazy("File")
        TYPED = "typed", gettext_lazy("Typed")
        API = "api", "API"
        MAT = "mat", gettext_lazy("Chip")
        VIDEO = "video", gettext_lazy("Video")
        # Nobody has looked at it.
        LIVE = "live", gettext_lazy("Live video")

    class Standing(models.IntegerChoices):
        OPEN = 0, ""
        CHOSEN = 1, gettext_lazy("Chosen")
        DISPUTED = 2, gettext_lazy("Disagrees")
        REJECTED = 3, gettext_lazy("Set aside")
        SUPERSEDED = 4, gettext_lazy("Replaced by a newer file")
        EARLY = 5, gettext_lazy("Before the start")
        SUSPENDED = 6, gettext_lazy("Waiting for its video's match")
        EXTRA = 7, gettext_lazy("Extra read of the chip")

    class Ruling(models.IntegerChoices):
        NONE = 0
        CHOSEN = 1
        REJECTED = 2
        # A file gave it after a person had corrected that time, and the correction was kept.
        OVERRULED = 3

    # The standings of sightings that can be a split.
    IN_PLAY = (Standing.OPEN, Standing.CHOSEN, Standing.DISPUTED)

    place = models.ForeignKey(Place, models.CASCADE, related_name="sightings")
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    side = models.CharField(max_length=3, choices=Side, default=Side.IN)
    source = models.CharField(max_length=5, choices=Source)
    # The time as it was given: one of these two.
    clock_time = models.DateTimeField(null=True, blank=True)
    elapsed_seconds = models.FloatField(null=True, blank=True)
    wall_time = wall_time_field()
    # The bib by which its runner is found, or waited for. Empty where someone named the runner.
    lookup_bib = models.CharField(max_length=BIB_LENGTH, blank=True, default="", db_default="")
    # Where races share a place and a bib, it is this race's runner.
    reported_in = models.ForeignKey(
        Race, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    runner = models.ForeignKey(Runner, models.CASCADE, null=True, related_name="sightings")
    point = models.ForeignKey(RecordingPoint, models.SET_NULL, null=True, related_name="sightings")
    # True where only the place was reported. Its lap may change when another sighting arrives.
    point_is_inferred = models.BooleanField(default=False)
    ruling = models.PositiveSmallIntegerField(choices=Ruling, default=0, db_default=0)
    # A person says that the time is right, however doubtful it looks.
    is_confirmed = models.BooleanField(default=False, db_default=False)
    # Its reporter took it back, or an editor set its unknown bib aside.
    is_withdrawn = models.BooleanField(default=False, db_default=False)
    # A later import replaced it, until that import is undone.
    is_superseded = models.BooleanField(default=False, db_default=False)
    # A video's time whose passage is no longer this runner's, or whose clock is in doubt.
    is_suspended = models.BooleanField(default=False, db_default=False)
    standing = models.PositiveSmallIntegerField(choices=Standing, default=Standing.OPEN)
    timing_import = models.ForeignKey(
        "TimingImport", models.SET_NULL, null=True, related_name="sightings", db_constraint=False
    )
    created_at = models.DateTimeField(db_default=Now())
    created_by = models.ForeignKey(
        User, models.SET_NULL, null=True, related_name="+", db_index=False
    )

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(clock_time__isnull=True) ^ Q(elapsed_seconds__isnull=True),
                name="sighting_has_one_time",
            )
        ]
        indexes = [
            models.Index(fields=["point"], condition=Q(standing=2), name="disputed"),
            models.Index(fields=["point"], condition=Q(standing=5), name="early"),
            models.Index(fields=["place"], condition=Q(lookup_bib__gt=""), name="found_by_bib"),
            # Finds a repeated report. It leaves out what files gave, so that imports do not pay.
            models.Index(fields=["place", "bib"], condition=~Q(source="file"), name="reported"),
        ]

    def crt_seconds(self, start: datetime | None) -> float | None:
        return crt_seconds(self.clock_time, self.elapsed_seconds, start)


def crt_seconds(
    clock_time: datetime | None, elapsed_seconds: float | None, start: datetime | None
) -> float | None:
    """None for a clock time while the runner's start is unknown."""
    if clock_time is None:
        return elapsed_seconds
    # Subtracting two times of one zone would ignore a daylight-saving change between them.
    return round(clock_time.timestamp() - start.timestamp(), 3) if start else None


class Split(models.Model):
    """A runner's accepted time at a point. All of it is derived from the sightings."""

    class Doubt(models.IntegerChoices):
        NONE = 0, ""
        BACKWARDS = 1, gettext_lazy("Goes backwards")
        TOO_FAST = 2, gettext_lazy("Too fast")
        TOO_SLOW = 3, gettext_lazy("Too slow")

    runner = models.ForeignKey(Runner, models.CASCADE, related_name="splits", db_index=False)
    point = models.ForeignKey(RecordingPoint, models.CASCADE, related_name="splits")
    in_sighting = models.ForeignKey(Sighting, models.RESTRICT, null=True, related_name="+")
    out_sighting = models.ForeignKey(Sighting, models.RESTRICT, null=True, related_name="+")
    # The CRT of those sightings, kept here so that a whole race reads in one query.
    in_seconds = models.FloatField(null=True)
    out_seconds = models.FloatField(null=True)
    # A doubted split stays out of training and forecasts. A confirmed one is never doubted.
    doubt = models.PositiveSmallIntegerField(choices=Doubt, default=Doubt.NONE)
    confirmed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["runner", "point"], name="one_split_per_point")
        ]
        indexes = [models.Index(fields=["point"], condition=Q(doubt__gt=0), name="doubted")]


class TimingStamp(models.Model):
    """Changes whenever a race's timing does, so that every process knows what it may reuse.

    It is random, since a counter would come round again after a rollback.
    """

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.UUIDField(default=uuid4)
    # Stays the same while nothing changes but splits, and no runner's status with them.
    base = models.UUIDField(default=uuid4)
    # Latest first: each earlier stamp, with the runners whose splits changed as it was replaced.
    recent = models.JSONField(default=list)
    # Null until the first change since this was added.
    changed_at = models.DateTimeField(null=True)

    def runners_changed_since(self, stamps: Collection[object]) -> tuple[str, set[int]] | None:
        """Since the latest of these stamps, which comes first. None if all are too old."""
        runner_ids: set[int] = set()
        for stamp, changed in self.recent:
            runner_ids.update(changed)
            if stamp in stamps:
                return stamp, runner_ids
        return None

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.db.models.functions import Length, Now
from django.urls import reverse
from django.utils.translation import gettext_lazy

from webapp.accounts.models import Team, User
from webapp.base.codes import WordsField
from webapp.base.units import Units
from webapp.races.search import FoldedNameField

BIB_LENGTH = 20
NAME_LENGTH = 200
MOST_KM = 100_000
PHONE = "emergency_phone"


def _wall_time() -> models.CharField:
    """What the clock showed, if the time beside it was given so; see `webapp.races.wall_time`."""
    return models.CharField(max_length=32, blank=True, default="", db_default="")


def _detail(max_length: int) -> models.CharField:
    return models.CharField(max_length=max_length, blank=True, default="", db_default="")


class Event(models.Model):
    """One year's meeting. Its races share places, cameras and recordings."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="events")
    name = models.CharField(max_length=NAME_LENGTH)
    time_zone = models.CharField(max_length=64, default="UTC")
    # How pages show distances and heights. They are stored in km and metres.
    units = models.CharField(max_length=8, choices=Units, default=Units.METRIC, db_default="metric")
    # The event of the year before. An event has one copy, however often that is asked for.
    copied_from = models.OneToOneField(
        "self", models.SET_NULL, null=True, blank=True, related_name="next_year"
    )

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @cached_property
    def distances(self) -> list["Race"]:
        """Its races in the order that they were made, read once."""
        return list(self.races.order_by("pk"))


class Race(models.Model):
    event = models.ForeignKey(Event, models.CASCADE, related_name="races")
    name = models.CharField(max_length=NAME_LENGTH)
    start = models.DateTimeField(null=True, blank=True)
    wall_start = _wall_time()
    is_simulated = models.BooleanField(default=False)
    # Nothing says who was erased, so anyone new in a timing file may be them.
    has_erased_runner = models.BooleanField(default=False)
    earlier_editions = models.ManyToManyField(
        "self", symmetrical=False, blank=True, related_name="later_editions"
    )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("race", args=[self.pk])

    @property
    def full_name(self) -> str:
        """Tells it from the same distance of another event or year: Sierra Trail · 50K (2025)."""
        event = self.event.name
        name = self.name if event in self.name else f"{event} · {self.name}"
        return name if self.year in name else f"{name} ({self.year})"

    @property
    def year(self) -> str:
        return str(self.local_start.year) if self.local_start else ""

    @cached_property
    def has_one_start(self) -> bool:
        """Only then is a race time the same clock time for everyone."""
        apart = self.runners.exclude(own_start=None, start_offset_seconds=0)
        waves = self.waves.filter(start__isnull=False).exclude(start=self.start)
        return not waves.exists() and not apart.exists()

    @property
    def local_start(self) -> datetime | None:
        """Without a zone, so that a template shows it as it is."""
        return self.start and self.start.astimezone(self.event.zone).replace(tzinfo=None)


class Wave(models.Model):
    race = models.ForeignKey(Race, models.CASCADE, related_name="waves")
    name = models.CharField(max_length=NAME_LENGTH)
    start = models.DateTimeField(null=True, blank=True)
    wall_start = _wall_time()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["race", "name"], name="one_wave_per_name")]

    def __str__(self) -> str:
        return self.name


class Place(models.Model):
    """Where cameras and volunteers stand."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="places")
    name = models.CharField(max_length=NAME_LENGTH)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "name"], name="one_place_per_name")]

    def __str__(self) -> str:
        return self.name


class RecordingPoint(models.Model):
    """One race's visit to a place. A loop visits the same place several times."""

    race = models.ForeignKey(Race, models.CASCADE, related_name="points")
    place = models.ForeignKey(Place, models.RESTRICT, related_name="points")
    name = models.CharField(max_length=NAME_LENGTH)
    order = models.PositiveIntegerField()
    km = models.FloatField(null=True, blank=True, validators=[MinValueValidator(0)])
    # From each runner's own start. A cut-off that was given by the clock is the same instant for
    # everyone: it counts from the gun, and follows a change of the start or the time zone.
    cutoff_seconds = models.FloatField(null=True, blank=True)
    wall_cutoff = _wall_time()
    # The last point is the finish unless it has this mark, as do those of a mid-race file.
    course_goes_on = models.BooleanField(default=False, db_default=False)
    # As a course list gave them. The climb counts from the start.
    listed_climb_m = models.FloatField(null=True, blank=True)
    listed_altitude_m = models.FloatField(null=True, blank=True)
    # Derived in `webapp.races.routes`: how far along the race's `Route` the point is, and its
    # climb and altitude by that route, or else as listed.
    route_km = models.FloatField(null=True, blank=True)
    climb_m = models.FloatField(null=True, blank=True)
    altitude_m = models.FloatField(null=True, blank=True)
    # What the route gave as `km`, since nobody else had. `km` follows it while the two are equal.
    km_by_route = models.FloatField(null=True, blank=True)
    # The names that it had before, by which timing files and footage may still know it.
    former_names = models.JSONField(default=list, blank=True)
    # The fields that a person has typed, which a file may not change without asking.
    corrected_fields = models.JSONField(default=list, blank=True)
    # Upload folders that the user has said are this point, whatever they are called.
    folder_names = models.JSONField(default=list, blank=True)
    # The same point in earlier editions, where it had another name.
    earlier_points = models.ManyToManyField(
        "self", symmetrical=False, blank=True, related_name="later_points"
    )

    class Meta:
        ordering = ["order", "pk"]

    def __str__(self) -> str:
        return self.name


class Route(models.Model):
    """The course as a GPX file drew it. The file itself is never stored."""

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="+")
    file_name = models.CharField(max_length=NAME_LENGTH)
    # The fields of `ml.route.line.Line`, as lists.
    line = models.JSONField()
    # [name, latitude, longitude] of each.
    waypoints = models.JSONField(default=list, blank=True)
    # A person has reversed the line. Otherwise it is run whichever way the points show.
    has_stated_direction = models.BooleanField(default=False, db_default=False)


class Side(models.TextChoices):
    IN = "in", gettext_lazy("In")
    OUT = "out", gettext_lazy("Out")


class Camera(models.Model):
    place = models.ForeignKey(Place, models.CASCADE, related_name="cameras")
    name = models.CharField(max_length=NAME_LENGTH)
    side = models.CharField(max_length=3, choices=Side, default=Side.IN)
    # Added to the camera's clock to give the true time.
    clock_offset_seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.name


class Runner(models.Model):
    class Status(models.TextChoices):
        ENTERED = "", gettext_lazy("Entered")
        FINISHED = "finished", gettext_lazy("Finished")
        DNF = "DNF", gettext_lazy("Did not finish")
        DNS = "DNS", gettext_lazy("Did not start")
        DSQ = "DSQ", gettext_lazy("Disqualified")

    class Sex(models.TextChoices):
        FEMALE = "F", gettext_lazy("Female")
        MALE = "M", gettext_lazy("Male")
        OTHER = "X", gettext_lazy("Non-binary")

    DROPPED = (Status.DNF, Status.DSQ)
    # No time depends on these, and the audit trail says only that they were changed.
    PERSONAL = ("name", "sex", "age", "birth_year", "category", "club", "country", PHONE)

    race = models.ForeignKey(Race, models.CASCADE, related_name="runners")
    # Text: 007, 0, 00 and M4 all differ. Empty until an entrant is given one.
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    # To search and sort by; see `webapp.races.search`.
    folded_name = FoldedNameField(db_default="", editable=False)
    sex = models.CharField(max_length=1, choices=Sex, blank=True, default="", db_default="")
    # On race day. A runner with no category is ranked in the age group of either of these.
    age = models.PositiveSmallIntegerField(null=True, blank=True)
    birth_year = models.PositiveSmallIntegerField(null=True, blank=True)
    category = _detail(40)
    club = _detail(NAME_LENGTH)
    country = _detail(60)
    # For editors and owners only. Nothing but the owner's archive ever holds a copy.
    emergency_phone = _detail(60)
    wave = models.ForeignKey(Wave, models.SET_NULL, null=True, blank=True, related_name="runners")
    # A start of the runner's own: an instant, or seconds after their wave's or the race's start.
    own_start = models.DateTimeField(null=True, blank=True)
    wall_own_start = _wall_time()
    start_offset_seconds = models.FloatField(default=0)
    # What a person or a file has said.
    stated_status = models.CharField(
        max_length=8, choices=Status, blank=True, default="", db_default=""
    )
    stated_drop_point = models.ForeignKey(
        RecordingPoint, models.SET_NULL, null=True, blank=True, related_name="stated_drops"
    )
    stated_drop_seconds = models.FloatField(null=True, blank=True)
    # When a person last entered those. A station's drop from before then does not replace them.
    status_stated_at = models.DateTimeField(null=True, blank=True, editable=False)
    # How far they had got when the drop was stated. It places a drop that names no point or time.
    last_point_at_drop = models.ForeignKey(
        RecordingPoint, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # Derived from those and the splits; see `webapp.races.statuses`.
    status = models.CharField(max_length=8, choices=Status, blank=True, default=Status.ENTERED)
    drop_point = models.ForeignKey(
        RecordingPoint, models.SET_NULL, null=True, blank=True, related_name="drops"
    )
    drop_seconds = models.FloatField(null=True, blank=True)
    # The fields that a person has typed, which a file may not change without asking.
    corrected_fields = models.JSONField(default=list, blank=True)
    # The [race id, bib] pairs that this runner had before, by which a file may still know them.
    former_entries = models.JSONField(null=True, blank=True)

    class Meta:
        # Shorter bibs first, so that 9 comes before 10.
        ordering = [Length("bib"), "bib", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["race", "bib"], condition=~Q(bib=""), name="one_runner_per_bib"
            )
        ]

    def __str__(self) -> str:
        return f"{self.bib} {self.name}".strip()

    def save(self, *, update_fields: Any = None, **options: Any) -> None:
        if update_fields and "name" in update_fields:
            update_fields = [*update_fields, "folded_name"]
        super().save(update_fields=update_fields, **options)

    def get_absolute_url(self) -> str:
        return reverse("runner", args=[self.race_id, self.pk])

    @property
    def start(self) -> datetime | None:
        if self.own_start:
            return self.own_start
        gun = (self.wave and self.wave.start) or self.race.start
        return gun and gun.astimezone(UTC) + timedelta(seconds=self.start_offset_seconds)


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
    wall_time = _wall_time()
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

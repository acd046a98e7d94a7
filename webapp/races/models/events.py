"""An event's races, and where they go."""

from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy

from webapp.accounts.models import Team
from webapp.base.units import Units

NAME_LENGTH = 200
MOST_KM = 100_000


def wall_time_field() -> models.CharField:
    """What the clock showed, if the time beside it was given so; see `webapp.races.wall_time`."""
    return models.CharField(max_length=32, blank=True, default="", db_default="")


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
    wall_start = wall_time_field()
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
    wall_start = wall_time_field()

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
    wall_cutoff = wall_time_field()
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

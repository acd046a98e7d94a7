"""Entrants, with what was said of their status."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db import models
from django.db.models import Q
from django.db.models.functions import Length
from django.urls import reverse
from django.utils.translation import gettext_lazy

from webapp.races.models.events import NAME_LENGTH, Race, RecordingPoint, Wave, wall_time_field
from webapp.races.search import FoldedNameField

BIB_LENGTH = 20
PHONE = "emergency_phone"


def _detail(max_length: int) -> models.CharField:
    return models.CharField(max_length=max_length, blank=True, default="", db_default="")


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
    wall_own_start = wall_time_field()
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

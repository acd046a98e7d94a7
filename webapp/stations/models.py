from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy, pgettext_lazy

from webapp.base.codes import WordsField
from webapp.base.made_once import MadeOnce
from webapp.races.models import BIB_LENGTH, Place, Race, RecordingPoint, Runner, Sighting

KEY_LENGTH = 40
NOTE_LENGTH = 500
# A reason's kind, occasion and measure.
TOKEN_PATTERN = r"[a-z_]{1,30}:-?[0-9]{1,12}:[0-9]{1,12}"


class Contact(models.Model):
    """When a volunteer's page at a place was last heard from."""

    place = models.OneToOneField(Place, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField()


class Closure(models.Model):
    """The latest word on whether a point's station has closed. A point without one is open."""

    point = models.OneToOneField(
        RecordingPoint, models.CASCADE, primary_key=True, related_name="closure"
    )
    is_closed = models.BooleanField()
    # When it was said, which may be long before it arrived.
    at = models.DateTimeField()


class Drop(models.Model):
    """A report that a runner has left the race. `webapp.races.statuses` gives it its effect."""

    class Reason(models.TextChoices):
        """As the runner or the volunteer gave it."""

        TIRED = "tired", pgettext_lazy("reason for a drop", "Too tired")
        INJURED = "injured", pgettext_lazy("reason for a drop", "Injury")
        UNWELL = "unwell", pgettext_lazy("reason for a drop", "Feels unwell")
        CUTOFF = "cutoff", pgettext_lazy("reason for a drop", "Cut-off")
        WEATHER = "weather", pgettext_lazy("reason for a drop", "Weather")
        OTHER = "other", pgettext_lazy("reason for a drop", "Other or not known")

    # None for an editor's, which counts at the last point that the runner had reached.
    place = models.ForeignKey(Place, models.CASCADE, null=True, related_name="+")
    # Found by `bib` and `reported_in`, as a sighting's is, unless the bib is empty.
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="drop_reports")
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    reported_in = models.ForeignKey(Race, models.CASCADE, null=True, related_name="+")
    at = models.DateTimeField()
    received_at = models.DateTimeField(default=timezone.now)
    reason = models.CharField(max_length=10, choices=Reason, default=Reason.OTHER)
    note = models.CharField(max_length=NOTE_LENGTH, blank=True)
    is_withdrawn = models.BooleanField(default=False)


class Note(MadeOnce):
    """Something said about a runner who may need looking at."""

    class Kind(models.TextChoices):
        NOTE = "note", gettext_lazy("Note")
        ACKNOWLEDGEMENT = "acknowledgement", gettext_lazy("Acknowledged")
        CHECK = "check", gettext_lazy("Check asked for")
        ANSWER = "answer", gettext_lazy("The station's answer")

    class Answer(models.TextChoices):
        GOING_ON = "going_on", gettext_lazy("Checked, and going on")
        RESTING = "resting", gettext_lazy("Resting here")
        NEEDS_HELP = "needs_help", gettext_lazy("Needs help")
        NOT_SEEN = "not_seen", gettext_lazy("Not seen here")

    runner = models.ForeignKey(Runner, models.CASCADE, related_name="notes")
    kind = models.CharField(max_length=15, choices=Kind)
    # For editors alone: it never reaches a volunteer's link.
    text = models.CharField(max_length=NOTE_LENGTH, blank=True)
    # An acknowledgement's: the `webapp.board.flags.Flags.token` of each reason that was shown.
    tokens = models.JSONField(default=list, blank=True)
    # The station that was asked, or that answers.
    place = models.ForeignKey(Place, models.CASCADE, null=True, related_name="+")
    answer = models.CharField(max_length=10, choices=Answer, blank=True)
    who = WordsField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["at", "pk"]


class Entry(models.Model):
    """What a phone has sent. Its key makes sending it again harmless."""

    place = models.ForeignKey(Place, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=KEY_LENGTH)
    # What it made. All are None once it has been taken back.
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="+")
    drop = models.ForeignKey(Drop, models.SET_NULL, null=True, related_name="+")
    note = models.ForeignKey(Note, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["place", "key"], name="one_entry_per_key")]

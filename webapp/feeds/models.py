from django.db import models
from django.utils.translation import gettext_lazy

from ml.timing.passings import BIB_LENGTH, CHIP_LENGTH, NAME_LENGTH
from webapp.accounts.links import SecretLink
from webapp.base.codes import Coded, WordsField
from webapp.base.made_once import MadeOnce
from webapp.feeds import codes
from webapp.races.models import Event, Place, Side, Sighting


class Feed(MadeOnce, SecretLink):
    """Posts chip reads to one event, and does nothing else. Its reads outlast it."""

    url_name = "feed"

    event = models.ForeignKey(Event, models.CASCADE, related_name="feeds")
    name = models.CharField(gettext_lazy("Name"), max_length=NAME_LENGTH)
    heard_at = models.DateTimeField(null=True)
    read_count = models.PositiveIntegerField(default=0)
    # Why its latest refused post was refused. An exporter shows that to nobody.
    refusal = WordsField(blank=True)
    refused_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]

    @property
    def coded(self) -> Coded:
        return codes.FEED(name=self.name)


class Mat(models.Model):
    """A timing point, as the timing system names it. Its reads wait until it has a place."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="mats")
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    place = models.ForeignKey(Place, models.SET_NULL, null=True, related_name="+")
    side = models.CharField(max_length=3, choices=Side, default=Side.IN)
    # Someone has said that its reads are of no place, as at a chip check or the start.
    is_ignored = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["event", "name"], name="one_mat_per_name")]


class Chip(models.Model):
    """Whose a chip is, by an editor's list. It counts before the bib that a feed gives."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="chips", db_index=False)
    code = models.CharField(max_length=CHIP_LENGTH)
    bib = models.CharField(max_length=BIB_LENGTH)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["event", "code"], name="one_bib_per_chip")]


class Read(models.Model):
    """An `ml.timing.passings.Passing` as it was posted. Only `sighting` is derived."""

    mat = models.ForeignKey(Mat, models.CASCADE, related_name="reads", db_index=False)
    at = models.DateTimeField()
    chip = models.CharField(max_length=CHIP_LENGTH, blank=True, db_index=True)
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    is_invalid = models.BooleanField(default=False)
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["mat", "at"], name="read_by_time")]

from uuid import uuid4

from django.db import models
from django.urls import reverse

from webapp.accounts.links import SecretLink
from webapp.base.codes import Coded
from webapp.base.made_once import MadeOnce
from webapp.races.models import NAME_LENGTH, Place, Race, Runner
from webapp.sharing import codes


class Publication(models.Model):
    """A race without one is private."""

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="publication")
    shows_names = models.BooleanField(default=False)
    # The public may open a runner's splits and expected arrivals.
    allows_following = models.BooleanField(default=False, db_default=False)
    # Sex, category, club and country, with the positions and podiums that follow from them.
    shows_details = models.BooleanField(default=False, db_default=False)
    # The races of an event that have this share one page and one search.
    joins_event = models.BooleanField(default=False, db_default=False)
    # New whenever something must leave the cached pages at once, in every process.
    stamp = models.UUIDField(default=uuid4)

    def get_absolute_url(self) -> str:
        return reverse("results", args=[self.race_id])


class VolunteerLink(MadeOnce, SecretLink):
    """Types bibs and uploads footage at one place, and does nothing else."""

    url_name = "volunteer"

    race = models.ForeignKey(Race, models.CASCADE, related_name="volunteer_links")
    place = models.ForeignKey(Place, models.CASCADE, related_name="+")
    note = models.CharField("Who it is for", max_length=NAME_LENGTH, blank=True)

    @property
    def coded(self) -> Coded:
        place = f"{self.place} ({self.note})" if self.note else self.place.name
        return codes.VOLUNTEER_LINK(place=place)


class RunnerLink(SecretLink):
    """Shows one runner their own splits, forecast and blurred clips."""

    url_name = "own_race"

    runner = models.OneToOneField(Runner, models.CASCADE, related_name="link")


class Retention(models.Model):
    """A race without one keeps its footage for ever."""

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="retention")
    # In the race's zone.
    last_day = models.DateField()
    deleted_at = models.DateTimeField(null=True)

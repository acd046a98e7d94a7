from django.db import models

from webapp.races.models import Place, Sighting

KEY_LENGTH = 40


class Contact(models.Model):
    """When a volunteer's page at a place was last heard from."""

    place = models.OneToOneField(Place, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField()


class Entry(models.Model):
    """A bib that a phone has sent. Its key makes sending it again harmless."""

    place = models.ForeignKey(Place, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=KEY_LENGTH)
    # None for an entry that was taken back before it arrived.
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["place", "key"], name="one_entry_per_key")]

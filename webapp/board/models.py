from uuid import uuid4

from django.db import models

from webapp.races.models import Race


class TimingStamp(models.Model):
    """Changes whenever a race's timing does, so that every process knows what it may reuse.

    It is random, since a counter would come round again after a rollback.
    """

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.UUIDField(default=uuid4)


def renew_stamp(race: Race) -> None:
    TimingStamp.objects.bulk_create(
        [TimingStamp(race=race)],
        update_conflicts=True,
        update_fields=["stamp"],
        unique_fields=["race"],
    )

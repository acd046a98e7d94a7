from collections.abc import Collection
from uuid import uuid4

from django.db import models, transaction

from webapp.races.models import Race

# A process that is further behind than this many runners reads the whole race again.
MOST_RECENT_RUNNERS = 900


class TimingStamp(models.Model):
    """Changes whenever a race's timing does, so that every process knows what it may reuse.

    It is random, since a counter would come round again after a rollback.
    """

    race = models.OneToOneField(Race, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.UUIDField(default=uuid4)
    # Stays the same while nothing changes but splits.
    base = models.UUIDField(default=uuid4)
    # Latest first: each earlier stamp, with the runners whose splits changed as it was replaced.
    recent = models.JSONField(default=list)

    def runners_changed_since(self, stamps: Collection[object]) -> tuple[str, set[int]] | None:
        """Since the latest of these stamps, which comes first. None if all are too old."""
        runner_ids: set[int] = set()
        for stamp, changed in self.recent:
            runner_ids.update(changed)
            if stamp in stamps:
                return stamp, runner_ids
        return None


def stamp_of(race: Race) -> TimingStamp:
    """A race without one gets a stamp that matches nothing, since no change to it would show."""
    return TimingStamp.objects.filter(race=race).first() or TimingStamp(race=race)


def renew_stamp(race: Race) -> None:
    """After any change to the course, the runners or their starts."""
    TimingStamp.objects.bulk_create(
        [TimingStamp(race=race)],
        update_conflicts=True,
        update_fields=["stamp", "base", "recent"],
        unique_fields=["race"],
    )


@transaction.atomic(savepoint=False)
def note_changed_splits(race: Race, runner_ids: Collection[int]) -> None:
    """Whatever writes a split calls this or `renew_stamp`, afterwards and in its transaction."""
    own, _ = TimingStamp.objects.select_for_update().get_or_create(race=race)
    recent, room = [], MOST_RECENT_RUNNERS
    for stamp, changed in [(own.stamp.hex, list(runner_ids)), *own.recent]:
        if (room := room - max(len(changed), 1)) < 0:
            break
        recent.append((stamp, changed))
    own.stamp, own.recent = uuid4(), recent
    own.save(update_fields=["stamp", "recent"])

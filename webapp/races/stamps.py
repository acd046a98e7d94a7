"""Telling every process that a race's timing has changed, and for which runners."""

from collections.abc import Collection
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from webapp.races.models import Race, TimingStamp

# A process that is further behind than this many runners reads the whole race again.
MOST_RECENT_RUNNERS = 900


def stamp_of(race: Race) -> TimingStamp:
    """A race without one gets a stamp that matches nothing, since no change to it would show."""
    return TimingStamp.objects.filter(race=race).first() or TimingStamp(race=race)


def renew_stamp(race: Race) -> None:
    """After any change to the course, the runners or their starts."""
    TimingStamp.objects.bulk_create(
        [TimingStamp(race=race, changed_at=timezone.now())],
        update_conflicts=True,
        update_fields=["stamp", "base", "recent", "changed_at"],
        unique_fields=["race"],
    )


@transaction.atomic(savepoint=False)
def note_changed_splits(race: Race, runner_ids: Collection[int], *, details: bool = False) -> None:
    """Whatever writes a split calls this or `renew_stamp`, afterwards and in its transaction.

    `details` says that a cut-off, or a runner's details, status or drop, has changed too.
    """
    own, _ = TimingStamp.objects.select_for_update().get_or_create(race=race)
    recent, room = [], MOST_RECENT_RUNNERS
    for stamp, changed in [(own.stamp.hex, list(runner_ids)), *own.recent]:
        if (room := room - max(len(changed), 1)) < 0:
            break
        recent.append((stamp, changed))
    own.stamp, own.recent, own.changed_at = uuid4(), recent, timezone.now()
    own.base = uuid4() if details else own.base
    own.save(update_fields=["stamp", "recent", "changed_at", *["base"] * details])

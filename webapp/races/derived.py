"""Everything about a race's timing that follows from what people and files have said."""

from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from webapp.races.bulk import update_rows
from webapp.races.doubts import flag_doubts
from webapp.races.models import Race, Runner, Sighting
from webapp.races.splits import reconcile
from webapp.races.stamps import note_changed_splits, renew_stamp
from webapp.races.statuses import follow_statuses
from webapp.races.wall_time import WALL_FIELDS, instant_of


def follow_times(
    race: Race,
    runner_ids: Collection[int],
    have_entries_changed: bool,
    detailed_ids: Collection[int] = (),
) -> set[int]:
    """These runners' splits, then everyone's doubts, then the statuses that turn on either.

    `detailed_ids` are the runners whose name or stated status has changed. Returns the points at
    which a split, its doubt or a sighting's standing is now another.
    """
    with_status, point_ids = reconcile(race, runner_ids)
    if have_entries_changed:
        renew_stamp(race)
    elif detailed_ids:
        note_changed_splits(race, [], details=True)
    at_finish, judged_ids = flag_doubts(race)
    with_status.update(detailed_ids, at_finish)
    if have_entries_changed or with_status:
        follow_statuses(race, None if have_entries_changed else with_status)
    return point_ids | judged_ids


def follow_zone(race: Race) -> None:
    """The instants of the starts and sightings that were given by the clock on the wall."""
    zone, adapt = race.event.zone, connection.ops.adapt_datetimefield_value
    given: list[tuple[QuerySet[Any], str]] = [
        (Race.objects.filter(pk=race.pk), "start"),
        (race.waves.all(), "start"),
        (race.runners.order_by(), "own_start"),
        (Sighting.objects.filter(point__race=race), "clock_time"),
        (Sighting.objects.filter(point=None, place__event=race.event_id), "clock_time"),
    ]
    for rows, name in given:
        texts = rows.exclude(**{WALL_FIELDS[name]: ""}).values_list("pk", name, WALL_FIELDS[name])
        instants = ((pk, old, instant_of(text, zone)) for pk, old, text in texts.iterator())
        moved = [(adapt(new), pk) for pk, old, new in instants if new != old]
        update_rows(rows.model, [name], moved)
    race.refresh_from_db(fields=["start"])


def follow_cutoffs(race: Race) -> None:
    """A cut-off by the clock stays at that time of day when the start moves."""
    for point in race.points.exclude(wall_cutoff=""):
        closes = instant_of(point.wall_cutoff, race.event.zone)
        seconds = max((closes - race.start).total_seconds(), 0) if race.start else None
        if seconds != point.cutoff_seconds:
            race.points.filter(pk=point.pk).update(cutoff_seconds=seconds)


def timed_by_the_clock(race: Race) -> QuerySet[Runner, int]:
    """The runners whose race times turn on a start."""
    return _runners_of(Sighting.objects.filter(runner__race=race, clock_time__isnull=False))


def seen_at_places(race: Race) -> QuerySet[Runner, int]:
    """The runners with a sighting whose point turns on the course."""
    return _runners_of(Sighting.objects.filter(runner__race=race, point_is_inferred=True))


def _runners_of(sightings: QuerySet[Sighting]) -> QuerySet[Any, int]:
    return sightings.values_list("runner", flat=True).distinct()

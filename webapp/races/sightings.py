"""Reports of a bib at a place, from volunteers, the API and video."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.races.bulk import batches, update_rows
from webapp.races.models import BIB_LENGTH, Place, Race, Runner, Side, Sighting
from webapp.races.splits import lock_timing, reconcile

_report = attrgetter("place_id", "bib", "side", "source", "clock_time", "elapsed_seconds")


def record_sighting(
    race: Race, place: Place, bib: str, side: str, source: str, **details: Any
) -> Sighting:
    return store_sightings(race, [checked_sighting(race, place, bib, side, source, **details)])[0]


def checked_sighting(
    race: Race,
    place: Place,
    bib: str,
    side: str,
    source: str,
    *,
    clock_time: datetime | None = None,
    elapsed_seconds: float | None = None,
    user_id: int | None = None,
) -> Sighting:
    """It is not stored yet."""
    bib = bib.strip()
    if not bib or len(bib) > BIB_LENGTH or not bib.isprintable():
        raise InputError(
            gettext("A bib has 1 to {bib_length} printable characters.").format(
                bib_length=BIB_LENGTH
            )
        )
    if side not in Side.values:
        raise InputError(gettext('A sighting is on the way "in" or "out".'))
    if (clock_time is None) == (elapsed_seconds is None):
        raise InputError(gettext("A sighting has either a clock time or an elapsed time."))
    if elapsed_seconds is not None and not 0 <= elapsed_seconds < math.inf:
        raise InputError(gettext("An elapsed time is a number of seconds from 0 up."))
    if place.event_id != race.event_id:
        raise InputError(gettext("{place} is not a place of this event.").format(place=place))
    return Sighting(
        place=place,
        bib=bib,
        side=side,
        source=source,
        # In UTC, since an instant in the hour that a zone repeats equals no other.
        clock_time=clock_time and clock_time.astimezone(UTC),
        elapsed_seconds=elapsed_seconds,
        point_is_inferred=True,
        created_by_id=user_id,
    )


@transaction.atomic
def store_sightings(race: Race, reports: Sequence[Sighting]) -> list[Sighting]:
    """Each as it then stands. It becomes the split if there is none, and a repeat is stored once.

    Its runner may be of another race of the event, or None while the bib is unknown. Afterwards,
    call `times_changed` once for the race of each runner found.
    """
    lock_timing(race)
    bibs, places = {each.bib for each in reports}, {each.place_id for each in reports}
    here = Sighting.objects.filter(place__in=places)
    if all(each.source != Sighting.Source.FILE for each in reports):
        here = here.exclude(source=Sighting.Source.FILE.value)
    stored = {_report(each): each for batch in batches(bibs) for each in here.filter(bib__in=batch)}
    wearers, runner_ids = _wearers(race, bibs), defaultdict(set)
    new = [each for each in reports if stored.setdefault(_report(each), each) is each]
    for sighting in new:
        # Where races share a bib, the given race's runner; between two others, nobody.
        found = wearers[sighting.place_id, sighting.bib]
        race_id = next(iter(found)) if len(found) == 1 else race.pk
        if race_id in found:
            sighting.runner_id = found[race_id]
            runner_ids[race_id].add(found[race_id])
    Sighting.objects.bulk_create(new)
    for its_race in Race.objects.filter(pk__in=runner_ids):
        reconcile(its_race, runner_ids[its_race.pk])
    ids = [stored[_report(each)].pk for each in reports]
    settled = Sighting.objects.in_bulk(ids)
    return [settled[pk] for pk in ids]


def _wearers(race: Race, bibs: set[str]) -> dict[tuple[int, str], dict[int, int]]:
    """By place and bib: the id of the runner who wears it, in each race that comes by."""
    wearers: dict[tuple[int, str], dict[int, int]] = defaultdict(dict)
    for batch in batches(bibs):
        # The index of bibs leaves out the empty one, and serves only a query that does too.
        runners = Runner.objects.filter(race__event=race.event_id, bib__in=batch)
        runners = runners.exclude(bib="").order_by()
        rows = runners.values_list("race__points__place", "bib", "race", "pk")
        for place_id, bib, race_id, runner_id in rows:
            wearers[place_id, bib][race_id] = runner_id
    return wearers


def waiting_sightings(race: Race) -> QuerySet[Sighting]:
    """Those of unknown bibs at this race's places."""
    return Sighting.objects.filter(
        runner=None, standing=Sighting.Standing.OPEN, place__in=race.points.values("place")
    )


def attach_waiting(race: Race) -> None:
    """Give waiting sightings to this race's runners, unless another race there has the bib too."""
    waiting = list(waiting_sightings(race).values_list("pk", "place", "bib"))
    wearers = _wearers(race, {bib for _, _, bib in waiting})
    attached = [
        (wearers[place_id, bib][race.pk], pk)
        for pk, place_id, bib in waiting
        if wearers[place_id, bib].keys() == {race.pk}
    ]
    if attached:
        update_rows(Sighting, ["runner_id"], attached)
        reconcile(race, {runner_id for runner_id, _ in attached})


@transaction.atomic
def give_to_runner(sightings: QuerySet[Sighting], runner: Runner) -> None:
    """For a bib that was misread. The sightings keep the bib as it was reported."""
    lock_timing(runner.race)
    sightings.update(runner=runner)
    reconcile(runner.race, [runner.pk])

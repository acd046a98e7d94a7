"""Reports of a bib at a place, from volunteers, the API and video."""

import math
from collections import defaultdict
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.races.bulk import batches, update_rows
from webapp.races.models import BIB_LENGTH, Place, Race, Runner, Side, Sighting
from webapp.races.splits import lock_timing, reconcile


@transaction.atomic
def record_sighting(
    race: Race,
    place: Place,
    bib: str,
    side: str,
    source: str,
    *,
    clock_time: datetime | None = None,
    elapsed_seconds: float | None = None,
    user_id: int | None = None,
    in_bulk: bool = False,
) -> Sighting:
    """Store a sighting, which becomes the split if there is none. The same report is stored once.

    Its runner may be of another race of the event, or None while the bib is unknown. After a batch
    of these, call `timing_changed` once for the race of each runner found. `in_bulk` leaves
    `reconcile` to the caller too.
    """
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
    lock_timing(race)
    report = {
        "bib": bib,
        "side": side,
        "source": source,
        "clock_time": clock_time,
        "elapsed_seconds": elapsed_seconds,
    }
    if repeated := place.sightings.filter(**report).first():
        return repeated
    runner = _wearer(race, place, bib)
    sighting = place.sightings.create(
        **report, runner=runner, point_is_inferred=True, created_by_id=user_id
    )
    if runner and not in_bulk:
        reconcile(runner.race, [runner.pk])
        sighting.refresh_from_db(fields=["point", "standing"])
    return sighting


def _wearer(race: Race, place: Place, bib: str) -> Runner | None:
    """Where races share a bib, the given race's runner; between two others, nobody."""
    visitors = Runner.objects.filter(race__in=place.points.values("race"), bib=bib)
    found = list(visitors.select_related("race"))
    own = [runner for runner in found if runner.race_id == race.pk]
    return (own or found)[0] if own or len(found) == 1 else None


def waiting_sightings(race: Race) -> QuerySet[Sighting]:
    """Those of unknown bibs at this race's places."""
    return Sighting.objects.filter(
        runner=None, standing=Sighting.Standing.OPEN, place__in=race.points.values("place")
    )


def attach_waiting(race: Race) -> None:
    """Give waiting sightings to this race's runners, unless another race there has the bib too."""
    waiting = list(waiting_sightings(race).values_list("pk", "place", "bib"))
    wearers = defaultdict(set)
    for bibs in batches({bib for _, _, bib in waiting}):
        runners = Runner.objects.filter(race__event=race.event_id, bib__in=bibs).order_by()
        for place_id, bib, *wearer in runners.values_list(
            "race__points__place", "bib", "pk", "race"
        ):
            wearers[place_id, bib].add(tuple(wearer))
    attached = [
        (runner_id, pk)
        for pk, place_id, bib in waiting
        for runner_id, race_id in wearers[place_id, bib]
        if race_id == race.pk and len(wearers[place_id, bib]) == 1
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

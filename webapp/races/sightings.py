"""Reports of a bib at a place, from volunteers and the API, and the runners that they are of."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from functools import cached_property
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.races.bulk import batches, update_rows
from webapp.races.derived import follow_times
from webapp.races.models import (
    BIB_LENGTH,
    Event,
    Place,
    Race,
    RecordingPoint,
    Runner,
    Side,
    Sighting,
)
from webapp.races.splits import STATED, stated_standing

_report = attrgetter(
    "place_id", "bib", "side", "source", "clock_time", "elapsed_seconds", "reported_in_id"
)


def record_sighting(
    race: Race, place: Place, bib: str, side: str, source: str, **details: Any
) -> Sighting:
    return store_sightings(race, [checked_sighting(race, place, bib, side, source, **details)])[0]


@transaction.atomic
def store_sightings(race: Race, reports: Sequence[Sighting]) -> list[Sighting]:
    """Stores the reports, and derives splits, doubts and statuses. Returns each as it then stands.

    Footage and models follow at `webapp.actions.times.times_changed`. The action of this name in
    that module does both.
    """
    Event.objects.select_for_update(no_key=True).get(pk=race.event_id)
    ids, runner_ids = add_reports(race, reports)
    for each in Race.objects.filter(pk__in=runner_ids):
        follow_times(each, runner_ids[each.pk], have_entries_changed=False)
    return sightings_in_order(ids)


def add_reports(race: Race, reports: Sequence[Sighting]) -> tuple[list[int], dict[int, set[int]]]:
    """Returns the id of each, and by race the runners who gain any. A repeat is stored once."""
    bibs = {each.bib for each in reports}
    here = Sighting.objects.filter(place__in={each.place_id for each in reports})
    if all(each.source != Sighting.Source.FILE for each in reports):
        here = here.exclude(source=Sighting.Source.FILE.value)
    # A volunteer who types a time again, after taking it back, means it. A program may be retrying.
    here = here.exclude(source=Sighting.Source.TYPED.value, is_withdrawn=True)
    stored = {_report(each): each for batch in batches(bibs) for each in here.filter(bib__in=batch)}
    new = [each for each in reports if stored.setdefault(_report(each), each) is each]
    wearers, runner_ids = Wearers(race.event_id, bibs), defaultdict(set)
    for each in new:
        if runner_id := wearers.runner_id(each.bib, each.place_id, each.reported_in_id):
            each.runner_id = runner_id
            runner_ids[wearers.race_of[runner_id]].add(runner_id)
    Sighting.objects.bulk_create(new)
    return [stored[_report(each)].pk for each in reports], runner_ids


def sightings_in_order(ids: Sequence[int]) -> list[Sighting]:
    found = Sighting.objects.in_bulk(ids)
    return [found[pk] for pk in ids]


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
        lookup_bib=bib,
        reported_in=race,
        point_is_inferred=True,
        created_by_id=user_id,
    )


def waiting_sightings(race: Race) -> QuerySet[Sighting]:
    """Those at this race's places whose bib no runner has."""
    return Sighting.objects.filter(
        runner=None, standing__in=Sighting.IN_PLAY, place__in=race.points.values("place")
    )


class Wearers:
    """Who in an event wears, or used to wear, some bibs."""

    def __init__(self, event_id: int, bibs: Collection[str]) -> None:
        self._runners = runners = Runner.objects.filter(race__event=event_id).order_by()
        # By bib: whether it is a former one, the race in which it was theirs, and the runner.
        self._entries: dict[str, set[tuple[bool, int, int]]] = defaultdict(set)
        self.race_of: dict[int, int] = {}
        for batch in batches(bibs):
            # The index of bibs leaves out the empty one, and serves only a query that does too.
            wearing = runners.filter(bib__in=batch).exclude(bib="")
            for pk, race_id, bib in wearing.values_list("pk", "race", "bib"):
                self._entries[bib].add((False, race_id, pk))
                self.race_of[pk] = race_id
        points = RecordingPoint.objects.filter(race__event=event_id).order_by()
        self._visits = set(points.values_list("race", "place"))

    @cached_property
    def _former_entries(self) -> dict[str, set[tuple[bool, int, int]]]:
        """Read only when needed, since it walks through every runner."""
        changed, by_bib = self._runners.filter(former_entries__isnull=False), defaultdict(set)
        for pk, race_id, entries in changed.values_list("pk", "race", "former_entries"):
            self.race_of[pk] = race_id
            for former_race_id, bib in entries or ():
                by_bib[bib].add((True, former_race_id, pk))
        return by_bib

    def runner_id(self, bib: str, place_id: int, reported_in_id: int | None) -> int | None:
        """The reporter's race comes first, and then a bib worn now. Between equals, nobody."""
        entries, ranked = self._entries[bib], defaultdict(set)
        is_worn_there = any(race_id == reported_in_id for _, race_id, _ in entries)
        if not (is_worn_there and (reported_in_id, place_id) in self._visits):
            entries = entries | self._former_entries[bib]
        for is_former, race_id, pk in entries:
            if (race_id, place_id) in self._visits:
                ranked[race_id != reported_in_id, is_former].add(pk)
        best = ranked[min(ranked)] if ranked else set()
        return next(iter(best)) if len(best) == 1 else None


def attach_by_bib(event_id: int) -> dict[int, set[int]]:
    """Give each reported bib to its wearer. Returns, by race, the runners who gain or lose any."""
    by_bib = Sighting.objects.filter(place__event=event_id, lookup_bib__gt="")
    # Nobody ranks above the runner who wears the bib in the reporter's own race.
    is_settled = Runner.objects.filter(
        pk=OuterRef("runner"),
        bib=OuterRef("lookup_bib"),
        race=OuterRef("reported_in"),
        race__points__place=OuterRef("place"),
    )
    fields = ("lookup_bib", "place", "reported_in", "runner", "runner__race", "point__race")
    rows = list(by_bib.exclude(Exists(is_settled)).values("pk", "point", *STATED, *fields))
    runner_ids: dict[int, set[int]] = defaultdict(set)
    if not rows:
        return runner_ids
    wearers, updates = Wearers(event_id, {row["lookup_bib"] for row in rows}), []
    for row in rows:
        new = wearers.runner_id(row["lookup_bib"], row["place"], row["reported_in"])
        if new and not row["point_is_inferred"] and wearers.race_of[new] != row["point__race"]:
            new = None
        if new == row["runner"]:
            continue
        point_id = None if row["point_is_inferred"] else row["point"]
        updates.append((new, point_id, stated_standing(row), row["pk"]))
        if row["runner"]:
            runner_ids[row["runner__race"]].add(row["runner"])
        if new:
            runner_ids[wearers.race_of[new]].add(new)
    update_rows(Sighting, ["runner_id", "point_id", "standing"], updates)
    return runner_ids


def detach(sightings: QuerySet[Sighting]) -> None:
    """Before their runner is deleted. Each has a `lookup_bib`, under which it then waits."""
    updates = [
        (None, None if row["point_is_inferred"] else row["point"], stated_standing(row), row["pk"])
        for row in sightings.values("pk", "point", *STATED)
    ]
    update_rows(Sighting, ["runner_id", "point_id", "standing"], updates)

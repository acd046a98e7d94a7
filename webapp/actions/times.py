"""What people and cameras say about times. Splits follow as the action ends."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import BasedOn, Gone, Stale, differing, edit, event_action, fresh
from webapp.actions.touched import Touched
from webapp.audit import codes as common
from webapp.audit.trail import Kind
from webapp.races import codes
from webapp.races.audit import record_for_runner, record_for_sighting
from webapp.races.bulk import batches
from webapp.races.models import Race, RecordingPoint, Runner, Side, Sighting, Split
from webapp.races.sightings import add_reports, sightings_in_order, waiting_sightings
from webapp.races.splits import stated_standing

Ruling, Source, Standing = Sighting.Ruling, Sighting.Source, Sighting.Standing
# A runner's id, a point's id and a side.
TimeKey = tuple[int, int, str]

# A ruling is about one runner at one point, so the sighting stays there whatever else changes.
_PINNED = {"lookup_bib": "", "point_is_inferred": False}


def store_sightings(race: Race, reports: Sequence[Sighting]) -> list[Sighting]:
    """Takes what `checked_sighting` made, and returns each as it then stands.

    A repeat is stored once. Its runner may be of another race of the event, or None while the bib
    is unknown.
    """
    with event_action(race.event_id) as touched:
        ids, runner_ids = add_reports(fresh(race), reports)
        for race_id, own in runner_ids.items():
            touched.times(race_id, own)
        touched.settle()
        return sightings_in_order(ids)


def _restate(touched: Touched, sighting: Sighting, **said: Any) -> bool:
    """Changes a fresh sighting, and returns whether anything differed."""
    before = sighting.runner
    if not edit(sighting, said):
        return False
    for runner in filter(None, (before, sighting.runner)):
        touched.times(runner.race_id, [runner.pk])
    if not sighting.runner:
        edit(sighting, {"standing": stated_standing(vars(sighting))})
    return True


def take_back(sighting: Sighting) -> None:
    """Whoever reported it withdraws it. If it was erased meanwhile, there is nothing to do."""
    with event_action(sighting.place.event_id) as touched:
        for row in Sighting.objects.filter(pk=sighting.pk):
            race = row.reported_in or row.place.event.races.first()
            if _restate(touched, row, is_withdrawn=True) and race:
                record_for_sighting(race, row, codes.TAKEN_BACK())


def set_video_time(
    sighting: Sighting | None,
    runner: Runner,
    point_id: int,
    side: str,
    *,
    clock_time: datetime | None = None,
    elapsed_seconds: float | None = None,
    user_id: int | None = None,
    source: str = Source.VIDEO,
) -> Sighting:
    """Makes a passage's sighting, or brings the one that it has up to date. It then counts.

    Keep the row that is returned. One that a person ruled on stays with its runner, suspended.
    """
    with event_action(runner.race.event_id) as touched:
        point = runner.race.points.get(pk=point_id)
        visit = {"runner": runner, "point": point, "side": side}
        said = visit | _PINNED | {"place": point.place, "bib": runner.bib, "is_suspended": False}
        said |= {"clock_time": clock_time, "elapsed_seconds": elapsed_seconds}
        row = sighting and Sighting.objects.filter(pk=sighting.pk).first()
        if row and (row.runner_id, row.point_id, row.side) != (runner.pk, point_id, side):
            ruled = Sighting.objects.filter(source=source, is_suspended=True, **visit)
            earlier = ruled.exclude(ruling=Ruling.NONE).first()
            if earlier or row.ruling:
                _restate(touched, row, is_suspended=True)
                row = earlier
        if row:
            _restate(touched, row, **said)
            return row
        touched.times(runner.race_id, [runner.pk])
        return Sighting.objects.create(source=source, created_by_id=user_id, **said)


def suspend_video_time(sighting: Sighting) -> None:
    """It stops counting until `set_video_time` is called for it again."""
    with event_action(sighting.place.event_id) as touched:
        for row in Sighting.objects.filter(pk=sighting.pk):
            _restate(touched, row, is_suspended=True)


def _reject_all(key: TimeKey) -> None:
    runner_id, point_id, side = key
    there = Sighting.objects.filter(runner=runner_id, point=point_id, side=side)
    there.filter(is_withdrawn=False).update(ruling=Ruling.REJECTED, is_confirmed=False, **_PINNED)


def choose(race: Race, sighting: Sighting, seen_id: int | None = None) -> None:
    """A person's word on one side of a point: this sighting, and none of the others.

    `seen_id` is the sighting that was in use when they looked, or 0 if none was.
    """
    with event_action(race.event_id) as touched:
        sighting = fresh(sighting)
        if not (sighting.runner and sighting.point):
            raise InputError(gettext("This sighting has no runner or no point yet."))
        if (sighting.crt_seconds(sighting.runner.start) or 0) < 0:
            raise InputError(gettext("That time is before the runner's start; correct the start."))
        if sighting.is_suspended:
            raise InputError(gettext("That time is from a video that is no longer matched so."))
        key = (sighting.runner.pk, sighting.point.pk, sighting.side)
        split = Split.objects.filter(runner=key[0], point=key[1]).first()
        in_use = getattr(split, f"{sighting.side}_sighting_id", None) or 0
        if seen_id is not None and in_use not in (seen_id, sighting.pk):
            raise Stale({}, gettext("Someone has just changed that time; look at it again."))
        _reject_all(key)
        Sighting.objects.filter(pk=sighting.pk).update(
            ruling=Ruling.CHOSEN,
            is_confirmed=sighting.is_confirmed,
            is_withdrawn=False,
            is_superseded=False,
            **_PINNED,
        )
        if sighting.standing != Standing.CHOSEN:
            record_for_sighting(race, sighting, codes.CHOSEN())
        touched.times(sighting.runner.race_id, [sighting.runner.pk])


def type_time(
    runner: Runner, point: RecordingPoint, side: str, seconds: float | None, user_id: int | None
) -> None:
    type_times(runner.race, {(runner.pk, point.pk, side): seconds}, user_id)


def type_times(
    race: Race,
    wanted: Mapping[TimeKey, float | None],
    user_id: int | None,
    based_on: Mapping[TimeKey, float | None] | None = None,
) -> None:
    """Each is chosen over every other sighting of its side of the point. None clears the time."""
    with event_action(race.event_id) as touched:
        touched.settle()
        runners = race.runners.in_bulk({runner_id for runner_id, _, _ in wanted})
        points = race.points.in_bulk()
        if any(runner_id not in runners or pk not in points for runner_id, pk, _ in wanted):
            raise Gone
        finish_id = list(points)[-1] if points else None
        changes = differing(_stored_times(runners, {pk for _, pk, _ in wanted}), wanted, based_on)
        for key in changes:
            _reject_all(key)
            runner, point, seconds = runners[key[0]], points[key[1]], wanted[key]
            touched.times(race.pk, [runner.pk])
            if seconds is not None:
                runner.sightings.create(
                    place_id=point.place_id,
                    point=point,
                    bib=runner.bib,
                    side=key[2],
                    source=Source.TYPED,
                    elapsed_seconds=seconds,
                    ruling=Ruling.CHOSEN,
                    created_by_id=user_id,
                )
            elif key[1:] == (finish_id, Side.IN) and runner.stated_status == Runner.Status.FINISHED:
                edit(runner, {"stated_status": ""})
                touched.details(race.pk, runner.pk)


def _stored_times(runner_ids: Collection[int], point_ids: Collection[int]) -> dict[TimeKey, Any]:
    """In seconds. While a runner's start is unknown, a clock time has none and is given as ""."""
    times: dict[TimeKey, Any] = defaultdict(lambda: None)
    for batch in batches(runner_ids):
        for split in Split.objects.filter(runner__in=batch, point__in=point_ids):
            for side in Side.values:
                if getattr(split, f"{side}_sighting_id"):
                    seconds = getattr(split, f"{side}_seconds")
                    times[split.runner_id, split.point_id, side] = (
                        "" if seconds is None else seconds
                    )
    return times


def confirm_split(split: Split, based_on: BasedOn | None = None) -> None:
    """It counts as a correction, so a later file has to ask before changing it.

    `based_on` has the `in_seconds` and `out_seconds` that the person was looking at.
    """
    with event_action(split.runner.race.event_id) as touched:
        split = fresh(split)
        seen = based_on or {}
        # As if each were to be replaced, since only a field that would change is compared.
        differing({name: getattr(split, name) for name in seen}, dict.fromkeys(seen, ""), seen)
        if split.confirmed:
            return
        accepted = Sighting.objects.filter(
            pk__in=[split.in_sighting_id or 0, split.out_sighting_id or 0]
        )
        accepted.update(ruling=Ruling.CHOSEN, is_confirmed=True, **_PINNED)
        doubt = getattr(codes, Split.Doubt(split.doubt).name)() if split.doubt else ""
        record_for_runner(split.runner, Kind.SPLIT, split.point.name, doubt, common.CONFIRMED())
        touched.times(split.runner.race_id, [split.runner_id])


def settle_waiting(race: Race, sightings: QuerySet[Sighting], runner: Runner | None) -> int:
    """Gives those of unknown bibs to a runner, or sets them aside. Returns how many still waited.

    They keep the bib as it was reported.
    """
    with event_action(race.event_id) as touched:
        runner = runner and fresh(runner)
        waiting = list(waiting_sightings(race).filter(pk__in=sightings).select_related("point"))
        for each in waiting:
            if runner is None:
                _restate(touched, each, is_withdrawn=True)
                record_for_sighting(race, each, codes.SET_ASIDE())
                continue
            is_on_course = each.point and each.point.race_id == runner.race_id
            _restate(
                touched, each, runner=runner, lookup_bib="", point_is_inferred=not is_on_course
            )
            record_for_sighting(race, each, codes.GIVEN(), codes.READ_AS_BIB(bib=each.bib))
        return len(waiting)


def times_changed(race: Race) -> None:
    """Brings footage and models up to date, after `webapp.races.sightings.store_sightings`."""
    with event_action(race.event_id) as touched:
        touched.splits(race.pk, race.points.values_list("pk", flat=True))


def rebuild_timing(race: Race) -> None:
    """Derives all of a race's timing again from the statements alone.

    Every action leaves it so that this changes nothing. It is for code that wrote rows itself.
    """
    with event_action(race.event_id) as touched:
        touched.zone(race.pk)
        touched.course(race.pk)
        touched.times(race.pk, race.runners.values_list("pk", flat=True))

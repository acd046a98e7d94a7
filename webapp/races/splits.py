"""Turning sightings into splits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from operator import attrgetter

from django.db import transaction

from webapp.races.audit import ChangedTime, record_times
from webapp.races.bulk import batches, update_rows
from webapp.races.laps import Seen, infer_positions, visits_by_place
from webapp.races.models import Event, Race, RecordingPoint, Runner, Side, Sighting, Split
from webapp.races.stamps import note_changed_splits

# A volunteer types a bib some way from the mat, and many files are written to the minute.
AGREEMENT_SECONDS = 90

Standing = Sighting.Standing
_SIGHTING_COLUMNS = ("point_id", "standing")
_SPLIT_COLUMNS = ("in_sighting_id", "out_sighting_id", "in_seconds", "out_seconds", "confirmed")
_sighting_row = attrgetter(*_SIGHTING_COLUMNS, "pk")
_split_row = attrgetter(*_SPLIT_COLUMNS, "pk")
# Stands in for an unknown start, since clock times can be compared with each other without one.
_ANY_START = datetime(2000, 1, 1, tzinfo=UTC)


def lock_timing(race: Race) -> None:
    """Until the transaction ends, nobody else changes the times of this event."""
    Event.objects.select_for_update(no_key=True).get(pk=race.event_id)


@transaction.atomic
def choose(runner: Runner, point: RecordingPoint, side: str, sighting: Sighting) -> None:
    """A person's word on one side of a point: this sighting, and none of the others."""
    lock_timing(runner.race)
    runner.sightings.filter(point=point, side=side).update(standing=Standing.REJECTED)
    Sighting.objects.filter(pk=sighting.pk).update(standing=Standing.CHOSEN)
    reconcile(runner.race, [runner.pk])


def type_time(
    runner: Runner, point: RecordingPoint, side: str, seconds: float | None, user_id: int | None
) -> None:
    type_times(runner.race, [(runner, point, side, seconds)], user_id)


@transaction.atomic
def type_times(
    race: Race,
    times: Sequence[tuple[Runner, RecordingPoint, str, float | None]],
    user_id: int | None,
) -> None:
    """Each is chosen over every other sighting of its side of the point. None clears the time."""
    lock_timing(race)
    for runner, point, side, seconds in times:
        runner.sightings.filter(point=point, side=side).update(standing=Standing.REJECTED)
        if seconds is not None:
            runner.sightings.create(
                place_id=point.place_id,
                point=point,
                bib=runner.bib,
                side=side,
                source=Sighting.Source.TYPED,
                elapsed_seconds=seconds,
                standing=Standing.CHOSEN,
                created_by_id=user_id,
            )
    reconcile(race, {runner.pk for runner, *_ in times})


def recount_clock_splits(race: Race) -> None:
    """After a start has moved: splits that were given as clock times have another CRT."""
    by_clock = Sighting.objects.filter(runner__race=race, clock_time__isnull=False)
    reconcile(race, by_clock.values_list("runner", flat=True).distinct())


def place_sightings_again(race: Race) -> None:
    """After the course has changed: a sighting may now be of another lap."""
    inferred = Sighting.objects.filter(runner__race=race, point_is_inferred=True)
    reconcile(race, inferred.values_list("runner", flat=True).distinct())


def reconcile(race: Race, runner_ids: Iterable[int]) -> None:
    """Bring these runners' splits into line with their sightings, starts and course.

    A split keeps its sighting while that is in play. An empty one takes the first that came.
    """
    points = list(race.points.all())
    for batch in batches(runner_ids):
        sightings: dict[int | None, list[Sighting]] = defaultdict(list)
        in_play = Sighting.objects.filter(runner__in=batch, standing__in=Sighting.IN_PLAY)
        for sighting in in_play.order_by("pk").defer("created_at"):
            sightings[sighting.runner_id].append(sighting)
        splits: dict[int, dict[int, Split]] = defaultdict(dict)
        for split in Split.objects.filter(runner__in=batch):
            splits[split.runner_id][split.point_id] = split
        sightings_before = {_sighting_row(each) for own in sightings.values() for each in own}
        splits_before = {_split_row(each) for own in splits.values() for each in own.values()}

        changed: list[ChangedTime] = []
        for runner in race.runners.filter(pk__in=batch).select_related("wave"):
            _place_on_course(points, sightings[runner.pk], splits[runner.pk], runner.start)
            changed += _fill_splits(runner, sightings[runner.pk], splits[runner.pk])
        record_times(race, changed)

        sightings_after = {_sighting_row(each) for own in sightings.values() for each in own}
        update_rows(Sighting, _SIGHTING_COLUMNS, list(sightings_after - sightings_before))
        _save([each for own in splits.values() for each in own.values()], splits_before)
        Split.objects.filter(runner__in=batch, in_sighting=None, out_sighting=None).delete()
        note_changed_splits(race, batch)


def _save(splits: list[Split], rows_before: set[tuple[object, ...]]) -> None:
    rows = {_split_row(split) for split in splits if split.pk}
    update_rows(Split, _SPLIT_COLUMNS, list(rows - rows_before))
    Split.objects.bulk_create(split for split in splits if not split.pk)


def _place_on_course(
    points: list[RecordingPoint],
    sightings: list[Sighting],
    splits: dict[int, Split],
    start: datetime | None,
) -> None:
    """Sets the point of each sighting that came with only a place."""
    visits = visits_by_place(points)
    on_loops = []
    for sighting in sightings:
        is_pinned = sighting.standing == Standing.CHOSEN and sighting.point_id
        if sighting.point_is_inferred and not is_pinned:
            own = visits.get(sighting.place_id, [])
            sighting.point_id = points[own[0]].pk if own else None
            if len(own) > 1:
                on_loops.append(sighting)
    if not on_loops:
        return
    # A doubted time may be another runner's, and would push every later sighting laps ahead.
    unsure = {each.pk for each in on_loops}
    position_of = {point.pk: position for position, point in enumerate(points)}
    seen = [Seen(_comparable_seconds(each, start), each.place_id, each.side) for each in on_loops]
    for each in sightings:
        if each.pk in unsure or each.point_id not in position_of:
            continue
        split = splits.get(each.point_id)
        is_comparable = start or bool(each.clock_time) == bool(on_loops[0].clock_time)
        if is_comparable and each.standing != Standing.DISPUTED and not (split and split.doubt):
            seconds = _comparable_seconds(each, start)
            seen.append(Seen(seconds, each.place_id, each.side, position_of[each.point_id]))
    for sighting, position in zip(on_loops, infer_positions(points, seen), strict=False):
        sighting.point_id = points[position].pk


def _comparable_seconds(sighting: Sighting, start: datetime | None) -> float:
    return sighting.crt_seconds(start or _ANY_START) or 0.0


def _fill_splits(
    runner: Runner, sightings: list[Sighting], splits: dict[int, Split]
) -> list[ChangedTime]:
    start, changed = runner.start, []
    candidates: dict[tuple[int, str], list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        if sighting.point_id:
            candidates[sighting.point_id, sighting.side].append(sighting)
            if sighting.point_id not in splits:
                splits[sighting.point_id] = Split(runner=runner, point_id=sighting.point_id)
    for point_id, split in splits.items():
        for side in (Side.IN.value, Side.OUT.value):
            own = candidates.get((point_id, side), [])
            current_id = getattr(split, f"{side}_sighting_id")
            accepted = _accept_one(own, current_id, start) if own else None
            if current_id not in (None, accepted and accepted.pk):
                split.confirmed = False
            setattr(split, f"{side}_sighting_id", accepted and accepted.pk)
            old = getattr(split, f"{side}_seconds")
            new = accepted.crt_seconds(start) if accepted else None
            if old != new:
                changed.append(ChangedTime(runner, point_id, side, old, new))
            setattr(split, f"{side}_seconds", new)
    return changed


def _accept_one(own: list[Sighting], current_id: int | None, start: datetime | None) -> Sighting:
    """Also marks those that disagree with it."""
    accepted = min(own, key=lambda each: (each.standing != Standing.CHOSEN, each.pk != current_id))
    seconds = _comparable_seconds(accepted, start)
    for each in own:
        if each.standing != Standing.CHOSEN:
            agrees = abs(_comparable_seconds(each, start) - seconds) <= AGREEMENT_SECONDS
            each.standing = Standing.OPEN if agrees else Standing.DISPUTED
    return accepted

"""Saving a change to a race, its course or a runner, with all that must follow it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext, gettext_noop

from ml.errors import InputError
from ml.timing.model import Point
from webapp.audit.trail import Kind, record_for_runner
from webapp.board.models import renew_stamp
from webapp.changes import timing_changed
from webapp.races.course import add_point, place_named
from webapp.races.entries import note_corrections
from webapp.races.models import Event, Place, Race, RecordingPoint, Runner
from webapp.races.splits import lock_timing, place_sightings_again, reconcile, recount_clock_splits


@transaction.atomic
def create_race(event: Event, name: str, start: datetime | None, points: Sequence[Point]) -> Race:
    race = event.races.create(name=name, start=start)
    for order, point in enumerate(points, start=1):
        add_point(race, point, order)
    renew_stamp(race)
    return race


@transaction.atomic
def save_race(race: Race, time_zone: str, old_start: datetime | None) -> None:
    lock_timing(race)
    race.save()
    Event.objects.filter(pk=race.event_id).update(time_zone=time_zone)
    if race.start != old_start:
        recount_clock_splits(race)
    timing_changed(race)


@transaction.atomic
def add_runner(runner: Runner) -> None:
    lock_timing(runner.race)
    runner.save()
    timing_changed(runner.race)


@transaction.atomic
def save_runner(runner: Runner, changed_fields: Iterable[str], old_bib: str) -> None:
    lock_timing(runner.race)
    note_corrections(runner, changed_fields, old_bib)
    if runner.pk and runner.has_vague_drop:
        last = runner.splits.order_by("point__order").last()
        runner.drop_point, runner.drop_seconds = (last.point, None) if last else (None, 0)
    runner.save()
    reconcile(runner.race, [runner.pk])
    timing_changed(runner.race)


@transaction.atomic
def delete_runner(runner: Runner) -> None:
    """Their clips are kept; `webapp.sharing.erasure` is for someone who is to be forgotten."""
    lock_timing(runner.race)
    record_for_runner(
        runner, Kind.DELETION, gettext_noop("runner and splits"), new=gettext_noop("Deleted")
    )
    runner.delete()
    timing_changed(runner.race)


def check_course(names: Iterable[str], removed: Iterable[RecordingPoint] = ()) -> None:
    for point in removed:
        if point.splits.exists():
            raise InputError(
                gettext("{point} has splits; undo their import or clear them first.").format(
                    point=point
                )
            )
    counts = Counter(name.casefold() for name in names)
    if repeated := [name for name, count in counts.items() if name and count > 1]:
        raise InputError(
            gettext("Two points are called {repeated}; name the later one “… (lap 2)”.").format(
                repeated=repeated[0]
            )
        )


@transaction.atomic
def save_course(
    race: Race, course: Sequence[tuple[RecordingPoint, str]], removed: Iterable[RecordingPoint] = ()
) -> None:
    """`course` has every point in order, with its place's name if that is not the point's own."""
    lock_timing(race)
    race.points.filter(pk__in=[point.pk for point in removed]).delete()
    for order, (point, place_name) in enumerate(course, start=1):
        point.race, point.order, point.place = race, order, _place(race, point, place_name)
        point.save()
    place_sightings_again(race)
    timing_changed(race)


def _place(race: Race, point: RecordingPoint, place_name: str) -> Place:
    name = place_name or Point(point.name).place
    # Renaming a place's only point renames the place, so its cameras and sightings stay with it.
    if point.pk and point.place.points.count() == 1 and not race.event.places.filter(name=name):
        point.place.name = name
        point.place.save()
    return place_named(race, name)

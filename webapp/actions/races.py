"""Saving a change to a race, its course or a runner, with all that must follow it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext

from ml.errors import InputError
from ml.timing.model import Point
from webapp.actions.consequences import timing_changed
from webapp.analysis.models import StudyFile
from webapp.analysis.studies import OTHER_RACE
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record_for_team
from webapp.footage.intake import delete_clips
from webapp.footage.models import Recording
from webapp.footage.removal import delete_recordings
from webapp.footage.scans import release_scans
from webapp.footage.uploads import discard
from webapp.races import codes
from webapp.races.course import add_point, place_named
from webapp.races.models import Event, Place, Race, RecordingPoint
from webapp.races.splits import lock_timing, place_sightings_again, recount_clock_splits
from webapp.races.stamps import renew_stamp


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


@transaction.atomic
def delete_race(race: Race) -> None:
    discard(race.uploads.all())
    release_scans(race)
    delete_clips(race.clips.all())
    subject = codes.RACE(name=race.name)
    record_for_team(race.event.team_id, subject, new=common.DELETED(), kind=Kind.DELETION)
    # Another race's finished study keeps its results, but no copy of this race's embeddings.
    StudyFile.objects.filter(study__other_race=race, name__in=OTHER_RACE).delete()
    race.delete()
    emptied = Event.objects.filter(pk=race.event_id, races=None)
    delete_recordings(Recording.objects.filter(event__in=emptied))
    emptied.delete()

"""A race's recording points and their places."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from django.utils.translation import gettext

from ml.timing.model import Point
from ml.timing.wording import fold, is_start
from webapp.base.formats import duration
from webapp.base.units import milepost
from webapp.races.models import Event, Place, Race, RecordingPoint


class Station(NamedTuple):
    """A place, with every visit that the event's races pay it."""

    place: Place
    points: list[RecordingPoint]


def stations_of(event: Event) -> list[Station]:
    """In the order of the first race's course, and then of each other's."""
    stations: dict[int, Station] = {}
    points = RecordingPoint.objects.filter(race__event=event).select_related("place", "race__event")
    for point in points.order_by("race", "order", "pk"):
        stations.setdefault(point.place_id, Station(point.place, [])).points.append(point)
    return list(stations.values())


def place_named(race: Race, name: str) -> Place:
    """Two races that spell a place differently, in case or accents, still share it."""
    places = Place.objects.filter(event=race.event_id)
    alike = (place for place in places if fold(place.name) == fold(name))
    found = places.filter(name=name).first() or next(alike, None)
    return found or places.create(event=race.event, name=name)


def add_point(race: Race, point: Point, order: int) -> RecordingPoint:
    """Points with the same name, but for a lap number, share a place across the event."""
    return race.points.create(
        place=place_named(race, point.place),
        name=point.name,
        order=order,
        km=point.km,
        cutoff_seconds=point.cutoff_seconds,
    )


def finish_of(course: Sequence[RecordingPoint]) -> RecordingPoint | None:
    """None while the course is only known in part."""
    return course[-1] if course and not course[-1].course_goes_on else None


def has_given_km(point: RecordingPoint) -> bool:
    """A person who clears a distance has said that it is unknown, and the route stays out of it."""
    return "km" in point.corrected_fields or point.km != point.km_by_route


def begins_with_start_line(course: Sequence[RecordingPoint]) -> bool:
    return len(course) > 1 and (course[0].km == 0 or is_start(course[0].name))


def distances_out_of_order(
    course: Sequence[RecordingPoint],
) -> Iterator[tuple[RecordingPoint, RecordingPoint]]:
    """Each point that is said to be further on than the next one with a distance, and that one.

    A distance that the route gave is left out, since it will follow the others.
    """
    given = filter(has_given_km, course)
    measured = [(point, point.km) for point in given if point.km is not None]
    return ((one, next_one) for (one, km), (next_one, then) in pairwise(measured) if km > then)


def out_of_order_sentence(before: RecordingPoint, after: RecordingPoint, units: str) -> str:
    before_km, after_km = (milepost(point.km, units) for point in (before, after))
    return gettext(
        "{after} ({after_km}) comes after {before} ({before_km}); count distances from the start,"
        " or change the order."
    ).format(before=before, before_km=before_km, after=after, after_km=after_km)


def cutoff_warnings(course: Sequence[RecordingPoint]) -> Iterator[str]:
    """Of cut-offs that can hardly be meant. One at the finish takes away finishers' positions."""
    limits = []
    for point in course[begins_with_start_line(course) :]:
        if point.cutoff_seconds == 0:
            yield gettext("The cut-off at {point} is no later than the start.").format(point=point)
        elif point.cutoff_seconds is not None:
            limits.append((point, point.cutoff_seconds))
    for (before, before_seconds), (after, after_seconds) in pairwise(limits):
        if before_seconds > after_seconds:
            yield gettext(
                "The cut-off at {after} ({after_time} race time) is earlier than the one before"
                " it, at {before} ({before_time})."
            ).format(
                before=before,
                before_time=duration(before_seconds),
                after=after,
                after_time=duration(after_seconds),
            )

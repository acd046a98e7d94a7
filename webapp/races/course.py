"""A race's recording points and their places."""

from ml.timing.model import Point
from ml.timing.wording import fold
from webapp.races.models import Place, Race, RecordingPoint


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

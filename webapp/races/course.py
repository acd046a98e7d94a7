"""A race's recording points and their places."""

from ml.timing.model import Point
from webapp.races.models import Place, Race, RecordingPoint


def place_named(race: Race, name: str) -> Place:
    return Place.objects.get_or_create(event=race.event, name=name)[0]


def add_point(race: Race, point: Point, order: int) -> RecordingPoint:
    """Points with the same name, but for a lap number, share a place across the event."""
    return race.points.create(
        place=place_named(race, point.place),
        name=point.name,
        order=order,
        km=point.km,
        cutoff_seconds=point.cutoff_seconds,
    )

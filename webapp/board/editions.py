"""A race's earlier editions, and which of their points is which of its own."""

from collections.abc import Sequence

import numpy as np
from django.db.models import QuerySet

from ml.forecast.editions import match_points
from ml.forecast.race import Floats
from webapp.races.models import Race, RecordingPoint

MOST_EDITIONS = 5

# For each of the race's points, in order, the same point of an edition.
Matches = list[RecordingPoint | None]


def possible_editions(race: Race) -> QuerySet[Race]:
    others = Race.objects.filter(event__team=race.event.team_id).exclude(pk=race.pk)
    return others.order_by("name", "pk")


def matched_points(race: Race, edition: Race) -> Matches:
    """As an editor matched them, or else by name and by distance."""
    ours, theirs = list(race.points.all()), list(edition.points.all())
    links = point_links(race, edition)
    if chosen := dict(links.values_list("from_recordingpoint", "to_recordingpoint")):
        by_id = {point.pk: point for point in theirs}
        return [by_id.get(chosen.get(point.pk, 0)) for point in ours]
    indexes = match_points(*_names_and_km(ours), *_names_and_km(theirs))
    return [None if index is None else theirs[index] for index in indexes]


def _names_and_km(points: Sequence[RecordingPoint]) -> tuple[list[str], Floats]:
    return [point.name for point in points], np.array([point.km for point in points], dtype=float)


def is_in_course_order(matches: Sequence[RecordingPoint | None]) -> bool:
    """A course that is run the other way round has the same names, and times that do not carry."""
    places = [(point.order, point.pk) for point in matches if point]
    return places == sorted(set(places))


def saved_matches(race: Race) -> QuerySet[RecordingPoint, tuple[int, int]]:
    """The ids of each point and its match, in every edition."""
    return race.points.values_list("pk", "earlier_points")


def point_links(race: Race, edition: Race) -> QuerySet:
    """The matches that an editor has saved."""
    links = RecordingPoint.earlier_points.through.objects
    return links.filter(from_recordingpoint__race=race, to_recordingpoint__race=edition)

"""A race's earlier editions, and which of their points is which of its own."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from ml.forecast.editions import match_names
from webapp.races.models import Race, RecordingPoint
from webapp.races.stamps import renew_stamp

MOST_EDITIONS = 5

# For each of the race's points, in order, the same point of an edition.
Matches = list[RecordingPoint | None]


def possible_editions(race: Race) -> QuerySet[Race]:
    others = Race.objects.filter(event__team=race.event.team_id).exclude(pk=race.pk)
    return others.order_by("name", "pk")


def matched_points(race: Race, edition: Race) -> Matches:
    """As an editor matched them, or else by name."""
    ours, theirs = race.points.all(), list(edition.points.all())
    links = point_links(race, edition)
    if chosen := dict(links.values_list("from_recordingpoint", "to_recordingpoint")):
        by_id = {point.pk: point for point in theirs}
        return [by_id.get(chosen.get(point.pk, 0)) for point in ours]
    indexes = match_names([point.name for point in ours], [point.name for point in theirs])
    return [None if index is None else theirs[index] for index in indexes]


def is_in_course_order(matches: Sequence[RecordingPoint | None]) -> bool:
    """A course that is run the other way round has the same names, and times that do not carry."""
    places = [(point.order, point.pk) for point in matches if point]
    return places == sorted(set(places))


def point_links(race: Race, edition: Race) -> QuerySet:
    """The matches that an editor has saved."""
    links = RecordingPoint.earlier_points.through.objects
    return links.filter(from_recordingpoint__race=race, to_recordingpoint__race=edition)


@transaction.atomic
def add_edition(race: Race, edition: Race) -> None:
    if not possible_editions(race).filter(pk=edition.pk).exists():
        raise InputError(gettext("An earlier edition must be another race of the same team."))
    if race.earlier_editions.exclude(pk=edition.pk).count() >= MOST_EDITIONS:
        raise InputError(
            gettext(
                "A race has at most {most_editions} earlier editions; remove one first."
            ).format(most_editions=MOST_EDITIONS)
        )
    race.earlier_editions.add(edition)
    renew_stamp(race)


@transaction.atomic
def remove_edition(race: Race, edition: Race) -> None:
    point_links(race, edition).delete()
    race.earlier_editions.remove(edition)
    renew_stamp(race)


@transaction.atomic
def match_points(race: Race, edition: Race, matches: Sequence[RecordingPoint | None]) -> None:
    pairs = [(ours, its) for ours, its in zip(race.points.all(), matches, strict=True) if its]
    if not pairs:
        raise InputError(
            gettext("Match at least one point of {edition}, or remove that edition.").format(
                edition=edition
            )
        )
    if not is_in_course_order(matches):
        raise InputError(
            gettext("Use each point of {edition} once, in the order of its course.").format(
                edition=edition
            )
        )
    point_links(race, edition).delete()
    for ours, its in pairs:
        ours.earlier_points.add(its)
    renew_stamp(race)

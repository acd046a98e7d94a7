"""Naming a race's earlier editions, and saying which of their points is which."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import Stale, Versions, event_action, fresh
from webapp.audit.trail import Kind, record
from webapp.base.codes import Coded, Text
from webapp.board import codes
from webapp.board.editions import (
    MOST_EDITIONS,
    Matches,
    is_in_course_order,
    matched_points,
    point_links,
    possible_editions,
)
from webapp.races.models import Race, RecordingPoint
from webapp.races.stamps import renew_stamp


def add_edition(race: Race, edition: Race) -> None:
    with _holding_both(race, edition):
        if not possible_editions(race).filter(pk=edition.pk).exists():
            raise InputError(gettext("An earlier edition must be another race of the same team."))
        if _uses(race, edition):
            return
        if race.earlier_editions.count() >= MOST_EDITIONS:
            raise InputError(
                gettext(
                    "A race has at most {most_editions} earlier editions; remove one first."
                ).format(most_editions=MOST_EDITIONS)
            )
        race.earlier_editions.add(edition)
        _changed(race, edition, "", codes.IN_USE())


def remove_edition(race: Race, edition: Race) -> None:
    """Its saved matches stay, and hold again if it is added back."""
    with event_action(race.event_id):
        if _uses(race, edition):
            race.earlier_editions.remove(edition)
            _changed(race, edition, codes.IN_USE(), codes.NOT_USED())


def match_points(
    race: Race,
    edition: Race,
    matches: Sequence[RecordingPoint | None],
    based_on: Sequence[int | None] | None = None,
) -> None:
    """Both lists follow the race's points. `based_on` has the ids that the writer saw matched.

    With it, only the matches that the writer changed are saved. Stale names points by their ids.
    """
    with _holding_both(race, edition):
        ours, stored = list(race.points.all()), matched_points(race, edition)
        if not _uses(race, edition) or len(ours) != len(matches):
            raise Stale({})
        wanted = [its and fresh(its) for its in matches]
        if based_on is not None:
            wanted = _merged(ours, stored, wanted, based_on)
        if not any(wanted):
            raise InputError(
                gettext("Match at least one point of {edition}, or remove that edition.").format(
                    edition=edition
                )
            )
        if not is_in_course_order(wanted):
            raise InputError(
                gettext("Use each point of {edition} once, in the order of its course.").format(
                    edition=edition
                )
            )
        point_links(race, edition).delete()
        for point, its in zip(ours, wanted, strict=True):
            if its:
                point.earlier_points.add(its)
        differing = [row for row in zip(ours, stored, wanted, strict=True) if row[1] != row[2]]
        old = [_match_in_words(point, its) for point, its, _ in differing]
        _changed(race, edition, old, [_match_in_words(point, its) for point, _, its in differing])


def _merged(
    ours: list[RecordingPoint], stored: Matches, wanted: Matches, seen: Sequence[int | None]
) -> Matches:
    merged, conflicts = [], {}
    for point, theirs, mine, seen_id in zip(ours, stored, wanted, seen, strict=True):
        is_changed = (mine and mine.pk) != seen_id
        if is_changed and theirs != mine and (theirs and theirs.pk) != seen_id:
            conflicts[str(point.pk)] = Versions(theirs, mine)
        merged.append(mine if is_changed else theirs)
    if conflicts:
        raise Stale(conflicts)
    return merged


def _uses(race: Race, edition: Race) -> bool:
    return race.earlier_editions.filter(pk=edition.pk).exists()


@contextmanager
def _holding_both(race: Race, edition: Race) -> Iterator[None]:
    """Neither can be deleted meanwhile. The locks are taken in order of id, against deadlock."""
    first, second = sorted([race.event_id, edition.event_id])
    with event_action(first), event_action(second):
        fresh(race)
        fresh(edition)
        yield


def _match_in_words(point: RecordingPoint, its: RecordingPoint | None) -> Coded:
    return codes.MATCH(point=point.name, earlier=its.name if its else codes.NO_SUCH_POINT())


def _changed(race: Race, edition: Race, old: Text, new: Text) -> None:
    renew_stamp(race)
    record(race, Kind.MODEL, codes.EDITION(name=edition.name), old, new)

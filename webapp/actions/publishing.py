"""Opening a race's leaderboard to everyone, and closing it again."""

from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext_noop

from webapp.audit.trail import Kind, record
from webapp.races.models import Race
from webapp.sharing.models import Publication


def _state(race: Race) -> str:
    publication = Publication.objects.filter(race=race).first()
    if publication is None:
        return gettext_noop("Private")
    if publication.shows_names:
        return gettext_noop("Public, with names")
    return gettext_noop("Public, bibs only")


@transaction.atomic
def publish(race: Race, shows_names: bool = False) -> Publication:
    old = _state(race)
    publication, _ = Publication.objects.update_or_create(
        race=race, defaults={"shows_names": shows_names, "stamp": uuid4()}
    )
    record(race, Kind.PERMISSION, gettext_noop("Leaderboard"), old, _state(race))
    return publication


@transaction.atomic
def unpublish(race: Race) -> None:
    old = _state(race)
    Publication.objects.filter(race=race).delete()
    record(race, Kind.PERMISSION, gettext_noop("Leaderboard"), old, _state(race))


def drop_kept_pages(race: Race) -> None:
    Publication.objects.filter(race=race).update(stamp=uuid4())

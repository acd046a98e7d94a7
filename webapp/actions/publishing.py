"""Opening a race's leaderboard to everyone, and closing it again."""

from uuid import uuid4

from django.db import transaction

from webapp.audit.trail import Kind, record
from webapp.base.codes import Coded
from webapp.races.models import Race
from webapp.sharing import codes
from webapp.sharing.models import Publication


def _state(race: Race) -> Coded:
    publication = Publication.objects.filter(race=race).first()
    if publication is None:
        return codes.PRIVATE()
    if publication.shows_names:
        return codes.PUBLIC_WITH_NAMES()
    return codes.PUBLIC_WITH_BIBS()


@transaction.atomic
def publish(race: Race, shows_names: bool = False) -> Publication:
    old = _state(race)
    publication, _ = Publication.objects.update_or_create(
        race=race, defaults={"shows_names": shows_names, "stamp": uuid4()}
    )
    record(race, Kind.PERMISSION, codes.LEADERBOARD(), old, _state(race))
    return publication


@transaction.atomic
def unpublish(race: Race) -> None:
    old = _state(race)
    Publication.objects.filter(race=race).delete()
    record(race, Kind.PERMISSION, codes.LEADERBOARD(), old, _state(race))


def drop_kept_pages(race: Race) -> None:
    Publication.objects.filter(race=race).update(stamp=uuid4())

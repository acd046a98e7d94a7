"""Opening a race's leaderboard to everyone, and closing it again."""

from uuid import uuid4

from django.utils.translation import gettext

from webapp.actions.core import Stale, Versions, event_action, fresh
from webapp.audit.trail import Kind, record
from webapp.base.codes import Coded, in_words
from webapp.races.models import Race
from webapp.sharing import codes
from webapp.sharing.models import Publication


def _public(shows_names: bool) -> Coded:
    return codes.PUBLIC_WITH_NAMES() if shows_names else codes.PUBLIC_WITH_BIBS()


def visibility(race: Race) -> Coded:
    publication = Publication.objects.filter(race=race).first()
    return _public(publication.shows_names) if publication else codes.PRIVATE()


def publish(race: Race, shows_names: bool = False, based_on: str | None = None) -> Publication:
    """`based_on` is the code of the `visibility` that the caller saw."""
    with event_action(race.event_id):
        old, new = visibility(fresh(race)), _public(shows_names)
        if old != new and based_on not in (None, old["code"]):
            sentence = gettext(
                "Someone made the leaderboard “{theirs}” while your page was open, so it was not "
                "made “{yours}”."
            ).format(theirs=in_words(old), yours=in_words(new))
            raise Stale({"visibility": Versions(old, new)}, sentence)
        publication, _ = Publication.objects.update_or_create(
            race=race, defaults={"shows_names": shows_names, "stamp": uuid4()}
        )
        record(race, Kind.PERMISSION, codes.LEADERBOARD(), old, new)
        return publication


def unpublish(race: Race) -> None:
    """Never refused as stale: hiding the results must work at the first try."""
    with event_action(race.event_id):
        record(race, Kind.PERMISSION, codes.LEADERBOARD(), visibility(race), codes.PRIVATE())
        Publication.objects.filter(race=race).delete()


def drop_cached_pages(race: Race) -> None:
    Publication.objects.filter(race=race).update(stamp=uuid4())

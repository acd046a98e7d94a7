"""Opening a race's leaderboard to everyone, and closing it again."""

from uuid import uuid4

from django.utils.translation import gettext

from webapp.actions.core import Stale, Versions, event_action, fresh
from webapp.audit.trail import Kind, record
from webapp.base.codes import Coded, in_words
from webapp.races.models import Race
from webapp.sharing import codes
from webapp.sharing.models import Publication


def _publication_of(race: Race) -> Publication | None:
    return Publication.objects.filter(race=race).first()


def _visibility(publication: Publication | None) -> Coded:
    if not publication:
        return codes.PRIVATE()
    return codes.PUBLIC_WITH_NAMES() if publication.shows_names else codes.PUBLIC_WITH_BIBS()


def _extras(publication: Publication | None) -> list[str]:
    return [name for name in codes.PUBLIC_EXTRAS if getattr(publication, name, False)]


def _state(publication: Publication | None) -> str:
    return "+".join([_visibility(publication)["code"], *_extras(publication)])


def published_states(race: Race) -> dict[int, str]:
    """For each of the event's races, a text that changes whenever what is public of it does."""
    found = Publication.objects.filter(race__event=race.event_id).in_bulk()
    race_ids = race.event.races.order_by("pk").values_list("pk", flat=True)
    return {pk: _state(found.get(pk)) for pk in race_ids}


def publish(
    race: Race, shows_names: bool = False, based_on: str | None = None, **extras: bool
) -> Publication:
    """`extras` are named as in `PUBLIC_EXTRAS`, and one that is left out is turned off.

    `based_on` is the race's text of `published_states` that the caller saw.
    """
    with event_action(race.event_id):
        old = _publication_of(fresh(race))
        new = Publication(race=race, shows_names=shows_names, **extras)
        if _state(old) not in (_state(new), based_on or _state(old)):
            raise _stale(race, old, new)
        new.save()
        _record(race, old, new)
        return new


def publish_event(
    race: Race, based_on: dict[int, str], shows_names: bool = False, **extras: bool
) -> None:
    """Each race that the event has now, on one page. One that is added later starts private."""
    with event_action(race.event_id):
        for each in fresh(race).event.races.order_by("pk"):
            seen = based_on.get(each.pk, "unseen")
            publish(each, shows_names, seen, **extras | {"joins_event": True})


def _stale(race: Race, old: Publication | None, new: Publication) -> Stale:
    theirs, yours = _visibility(old), _visibility(new)
    if theirs == yours or race.event.races.count() > 1:
        sentence = gettext(
            "Someone changed what is public of {race} while your page was open, so nothing was "
            "saved."
        ).format(race=race.name)
    else:
        sentence = gettext(
            "Someone made the leaderboard “{theirs}” while your page was open, so it was not "
            "made “{yours}”."
        ).format(theirs=in_words(theirs), yours=in_words(yours))
    return Stale({"visibility": Versions(theirs, yours)}, sentence)


def unpublish(race: Race) -> None:
    """Never refused as stale: hiding the results must work at the first try."""
    with event_action(race.event_id):
        _record(race, _publication_of(race), None)
        Publication.objects.filter(race=race).delete()


def _record(race: Race, old: Publication | None, new: Publication | None) -> None:
    record(race, Kind.PERMISSION, codes.LEADERBOARD(), _visibility(old), _visibility(new))
    for name, subject in codes.PUBLIC_EXTRAS.items():
        was, now = (codes.ON() if name in _extras(each) else codes.OFF() for each in (old, new))
        record(race, Kind.PERMISSION, subject(), was, now)


def drop_cached_pages(race: Race) -> None:
    Publication.objects.filter(race=race).update(stamp=uuid4())

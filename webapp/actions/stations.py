"""Taking in what a volunteer's phone sends, any number of times and in any order."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.consequences import times_changed
from webapp.races.models import Place, Race, Sighting
from webapp.races.sightings import record_sighting
from webapp.races.splits import lock_timing, reconcile
from webapp.stations.models import Contact, Entry

# A phone's corrected clock is wrong by at most the time that one answer took to reach it.
CLOCK_TOLERANCE = timedelta(minutes=1)


@dataclass(frozen=True)
class Typed:
    key: str
    bib: str
    side: str
    at: datetime  # by the server's clock
    taken_back: bool = False


@dataclass(frozen=True)
class Receipt:
    key: str
    point: str = ""  # named only where the course has several at this place
    problem: str = ""


@transaction.atomic
def receive(race: Race, place: Place, batch: Sequence[Typed], user_id: int | None) -> list[Receipt]:
    """An entry that is refused gets a receipt too, so that it never holds up the ones behind it."""
    lock_timing(race)
    problems: dict[str, str] = {}
    changed: set[Race] = set()
    for typed in batch:
        try:
            sighting = _store(race, place, typed, user_id)
        except InputError as error:
            problems[typed.key] = str(error)
            continue
        if sighting and sighting.runner:
            changed.add(sighting.runner.race)
    for each in changed:
        times_changed(each)

    stored = Entry.objects.filter(place=place, key__in=[typed.key for typed in batch])
    points = dict(stored.exclude(sighting__point=None).values_list("key", "sighting__point__name"))
    if place.points.filter(race=race).count() == 1:
        points = {}
    return [Receipt(t.key, points.get(t.key, ""), problems.get(t.key, "")) for t in batch]


def note_contact(place: Place) -> None:
    Contact.objects.update_or_create(place=place, defaults={"at": timezone.now()})


def _store(race: Race, place: Place, typed: Typed, user_id: int | None) -> Sighting | None:
    """The sighting that was made or set aside, if any was."""
    entry = Entry.objects.filter(place=place, key=typed.key).first()
    if entry:
        return _take_back(entry.sighting) if typed.taken_back and entry.sighting else None
    sighting = None
    if not typed.taken_back:
        if typed.at > timezone.now() + CLOCK_TOLERANCE:
            raise InputError(
                gettext("Its time lies in the future, so the phone's clock must have changed.")
            )
        source = Sighting.Source.TYPED
        sighting = record_sighting(
            race, place, typed.bib, typed.side, source, clock_time=typed.at, user_id=user_id
        )
    Entry.objects.create(place=place, key=typed.key, sighting=sighting)
    return sighting


def _take_back(sighting: Sighting) -> Sighting:
    sighting.standing = Sighting.Standing.REJECTED
    sighting.save(update_fields=["standing"])
    if sighting.runner:
        reconcile(sighting.runner.race, [sighting.runner.pk])
    return sighting

"""Taking in what a volunteer's phone sends, any number of times and in any order.

A request only checks its entries and puts them in the inbox. Another thread stores them, since
that needs the event's lock, which an import or an erasure may hold for a minute.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache, partial
from pathlib import Path

from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.models import User
from webapp.actions.core import Gone, event_action
from webapp.actions.times import store_sightings, take_back
from webapp.audit.trail import acting_as, caller
from webapp.jobs.transient_errors import outlasting_errors
from webapp.races.models import Place, Race, Sighting
from webapp.races.sightings import checked_sighting
from webapp.stations import inbox
from webapp.stations.inbox import Batch, Typed
from webapp.stations.models import Contact, Entry

# A phone's corrected clock is wrong by at most the time that one answer took to reach it.
CLOCK_TOLERANCE = timedelta(minutes=1)
# Mostly the entries are stored within this time, and their receipts can then name the lap.
_WAIT_SECONDS = 0.3


@dataclass(frozen=True)
class Receipt:
    key: str
    point: str = ""  # named only where the course has several at this place
    problem: str = ""


def accept(
    race: Race, place: Place, entries: Sequence[Typed], user_id: int | None, *, is_contact: bool
) -> list[Receipt]:
    """An entry that is refused gets a receipt too, so that it never holds up the ones behind it."""
    problems = {typed: _problem(race, place, typed) for typed in entries}
    good = [typed for typed in entries if not problems[typed]]
    if good or is_contact:
        contact_at = timezone.now() if is_contact else None
        inbox.put(race.event_id, Batch(race.pk, place.pk, good, user_id, caller(), contact_at))
        wait([_apply_soon(race.event_id)], _WAIT_SECONDS if good else 0)
    points = {}
    if good and place.points.filter(race=race).count() > 1:
        stored = Entry.objects.filter(place=place, key__in=[typed.key for typed in good])
        stored = stored.exclude(sighting__point=None)
        points = dict(stored.values_list("key", "sighting__point__name"))
    return [Receipt(each.key, points.get(each.key, ""), problems[each]) for each in entries]


def _problem(race: Race, place: Place, typed: Typed) -> str:
    if typed.taken_back:
        return ""
    if typed.at > timezone.now() + CLOCK_TOLERANCE:
        return gettext("Its time lies in the future, so the phone's clock must have changed.")
    try:
        _sighting(race, place, typed, None)
    except InputError as error:
        return str(error)
    return ""


def _sighting(race: Race, place: Place, typed: Typed, user_id: int | None) -> Sighting:
    source = Sighting.Source.TYPED
    return checked_sighting(
        race, place, typed.bib, typed.side, source, clock_time=typed.at, user_id=user_id
    )


def receive(race: Race, place: Place, entries: Sequence[Typed], user_id: int | None) -> None:
    """Store each key once. An entry that is taken back before it has arrived is never stored."""
    with event_action(race.event_id):
        taken_back = {typed.key for typed in entries if typed.taken_back}
        known = Entry.objects.filter(place=place, key__in={typed.key for typed in entries})
        stored = {entry.key: entry.sighting for entry in known.select_related("sighting")}
        for key in taken_back:
            if sighting := stored.get(key):
                take_back(sighting)
        new: dict[str, Typed] = {}
        for typed in entries:
            if typed.key not in stored:
                new.setdefault(typed.key, typed)
        reports = {
            key: _sighting(race, place, typed, user_id)
            for key, typed in new.items()
            if key not in taken_back
        }
        if reports:
            stored |= zip(reports, store_sightings(race, list(reports.values())), strict=True)
        Entry.objects.bulk_create(
            Entry(place=place, key=key, sighting=stored.get(key)) for key in new
        )


def note_contact(place: Place, at: datetime | None = None) -> None:
    Contact.objects.update_or_create(place=place, defaults={"at": at or timezone.now()})


def apply_inbox(event_id: int) -> None:
    """Now, in the caller's action. An erasure does this first, so that it finds every sighting."""
    for paths in inbox.waiting(event_id):
        _apply(event_id, paths)


def apply_all_inboxes() -> None:
    """For what a restart or an outage has left. It does not wait for the work."""
    inbox.remove_abandoned()
    for event_id in inbox.waiting_event_ids():
        _apply_soon(event_id)


def _apply(event_id: int, paths: list[Path]) -> None:
    """One sender's batches. If the race or the place has been deleted, they go with it."""
    with suppress(Gone), event_action(event_id) as touched:
        if not (batches := inbox.read(paths)):
            return
        latest = batches[-1]
        race = Race.objects.filter(event=event_id, pk=latest.race_id).first()
        place = Place.objects.filter(event=event_id, pk=latest.place_id).first()
        user_id = User.objects.filter(pk=latest.user_id or 0).values_list("pk", flat=True).first()
        if race and place:
            with acting_as(latest.caller):
                receive(race, place, [typed for each in batches for typed in each.entries], user_id)
                touched.settle()
            if contacts := [each.contact_at for each in batches if each.contact_at]:
                note_contact(place, contacts[-1])
    transaction.on_commit(partial(inbox.remove, paths))


@lru_cache(maxsize=32)
def _thread_of(event_id: int) -> ThreadPoolExecutor:
    """One for each event, so that on Postgres an event that is locked holds up no other."""
    return ThreadPoolExecutor(1, f"inbox-{event_id}")


def _apply_soon(event_id: int) -> Future[None]:
    return _thread_of(event_id).submit(_apply_or_leave, event_id)


def _apply_or_leave(event_id: int) -> None:
    for paths in inbox.waiting(event_id):
        with outlasting_errors("Storing a station's entries"):
            _apply(event_id, paths)
    connection.close()

"""Taking in what a volunteer's phone sends, any number of times and in any order.

A request only checks its entries and puts them in the inbox. Another thread stores them, since
that needs the event's lock, which an import or an erasure may hold for a minute.
"""

import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache, partial
from pathlib import Path

from django.db import connection, transaction
from django.utils import timezone
from django.utils.translation import gettext

from ml.errors import InputError
from ml.timing.passings import Passing
from webapp.accounts.models import User
from webapp.actions.core import Gone, event_action, fresh
from webapp.actions.drops import report_drop, withdraw_drop
from webapp.actions.feeds import note_post, store_passings
from webapp.actions.notes import add_note, delete_note
from webapp.actions.times import store_sightings, take_back
from webapp.audit.trail import Kind, acting_as, caller, record
from webapp.base.codes import Text, source_of
from webapp.feeds.models import Feed
from webapp.jobs.transient_errors import outlasting_errors
from webapp.races.models import Place, Race, RecordingPoint, Runner, Side, Sighting
from webapp.races.sightings import Wearers, checked_sighting
from webapp.stations import codes, inbox
from webapp.stations.inbox import ANSWER, CLOSE, DROP, REOPEN, Batch, Typed
from webapp.stations.models import NOTE_LENGTH, Closure, Contact, Drop, Entry, Note

# A phone's corrected clock is wrong by at most the time that one answer took to reach it.
CLOCK_TOLERANCE = timedelta(minutes=1)
# Mostly the entries are stored within this time, and their receipts can then name the lap.
_WAIT_SECONDS = 0.2
# By event: since when its thread has been at one round of storing.
_busy_since: dict[int, float] = {}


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
        # A thread that has been held up for so long already is waiting for an import or the like.
        now = time.monotonic()
        is_held_up = now - _busy_since.get(race.event_id, now) > _WAIT_SECONDS
        wait([_apply_soon(race.event_id)], _WAIT_SECONDS if good and not is_held_up else 0)
    points = {}
    if good and place.points.filter(race=race).count() > 1:
        stored = Entry.objects.filter(place=place, key__in=[typed.key for typed in good])
        stored = stored.exclude(sighting__point=None)
        points = dict(stored.values_list("key", "sighting__point__name"))
    return [Receipt(each.key, points.get(each.key, ""), problems[each]) for each in entries]


def accept_passings(feed: Feed, passings: Sequence[Passing], refusal: Text = "") -> None:
    """A timing feed's post. It waits for no lock either, since an exporter may not try again."""
    said = (feed.pk, tuple(passings), source_of(refusal))
    inbox.put(feed.event_id, Batch(0, 0, [], None, feed.coded, timezone.now(), *said))
    _apply_soon(feed.event_id)


def _problem(race: Race, place: Place, typed: Typed) -> str:
    if typed.taken_back:
        return ""
    if typed.at > timezone.now() + CLOCK_TOLERANCE:
        return gettext("Its time lies in the future, so the phone's clock must have changed.")
    if typed.side in (CLOSE, REOPEN):
        return ""
    if typed.reason not in ("", *Drop.Reason.values) or (
        typed.side == ANSWER and typed.answer not in Note.Answer.values
    ):
        return gettext("Its reason or answer is not one of those on the page.")
    if len(typed.note) > NOTE_LENGTH:
        return gettext("Use at most {most} characters.").format(most=NOTE_LENGTH)
    is_time = typed.side not in (DROP, ANSWER)
    try:
        _sighting(race, place, typed if is_time else replace(typed, side=Side.IN), None)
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
        stored = {entry.key: entry for entry in known.select_related("sighting", "drop", "note")}
        for key in taken_back & stored.keys():
            _take_back(race, stored[key])
        new: dict[str, Typed] = {}
        for typed in entries:
            if typed.key not in stored:
                new.setdefault(typed.key, typed)
        made = {key: Entry(place=place, key=key) for key in new}
        if wanted := [typed for key, typed in new.items() if key not in taken_back]:
            _store(race, place, wanted, made, user_id)
        Entry.objects.bulk_create(made.values())


def _take_back(race: Race, entry: Entry) -> None:
    """Entries that say the same share what they made, and it holds while any of them does."""
    sighting, drop, note = entry.sighting, entry.drop, entry.note
    Entry.objects.filter(pk=entry.pk).update(sighting=None, drop=None, note=None)
    if sighting and not Entry.objects.filter(sighting=sighting).exists():
        take_back(sighting)
    if drop and not Entry.objects.filter(drop=drop).exists():
        withdraw_drop(race, drop)
    if note:
        delete_note(note)


def _store(
    race: Race, place: Place, entries: list[Typed], made: dict[str, Entry], user_id: int | None
) -> None:
    """Notes in `made`, by key, what each entry has become."""
    races = Race.objects.filter(pk__in=place.points.values("race")).in_bulk()
    wearers, reports = Wearers(race.event_id, {typed.bib.strip() for typed in entries}), {}
    for typed in entries:
        bib, entry = typed.bib.strip(), made[typed.key]
        # A link is for a place, so the race that it was made in says nothing about a bib.
        reported_in = races.get(typed.race_id or 0) if len(races) > 1 else race
        runner_id = wearers.runner_id(bib, place.pk, reported_in.pk if reported_in else None)
        if runner_id and not reported_in:
            reported_in = races.get(wearers.race_of[runner_id])
        if typed.side in (CLOSE, REOPEN):
            points = place.points.filter(**{"pk__in": typed.point_ids} if typed.point_ids else {})
            for point in points:
                set_closed(point, typed.side == CLOSE, typed.at)
        elif typed.side == DROP:
            reason = typed.reason or Drop.Reason.OTHER
            entry.drop = report_drop(
                race, place, bib, typed.at, reason, typed.note, reported_in=reported_in
            )
        elif typed.side != ANSWER:
            reports[typed.key] = report = _sighting(race, place, typed, user_id)
            report.reported_in = reported_in
        elif runner_id:
            said = {"place": place, "answer": typed.answer, "text": typed.note, "at": typed.at}
            entry.note = add_note(Runner.objects.get(pk=runner_id), Note.Kind.ANSWER, None, **said)
    if reports:
        for key, each in zip(reports, store_sightings(race, list(reports.values())), strict=True):
            made[key].sighting = each


def set_closed(point: RecordingPoint, is_closed: bool, at: datetime | None = None) -> None:
    """The latest word holds, in whatever order they arrive."""
    with event_action(point.race.event_id):
        point, at = fresh(point), at or timezone.now()
        before = Closure.objects.filter(point=point).first()
        if before and before.at > at:
            return
        Closure.objects.update_or_create(point=point, defaults={"is_closed": is_closed, "at": at})
        if is_closed != bool(before and before.is_closed):
            new = codes.CLOSED() if is_closed else codes.REOPENED()
            record(point.race, Kind.DETAILS, codes.STATION(point=point.name), new=new)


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
        if latest.feed_id:
            _store_posts(event_id, batches)
        elif race and place:
            with acting_as(latest.caller):
                receive(race, place, [typed for each in batches for typed in each.entries], user_id)
                touched.settle()
            if contacts := [each.contact_at for each in batches if each.contact_at]:
                note_contact(place, contacts[-1])
    transaction.on_commit(partial(inbox.remove, paths))


def _store_posts(event_id: int, batches: list[Batch]) -> None:
    with acting_as(batches[-1].caller), event_action(event_id) as touched:
        store_passings(event_id, [passing for each in batches for passing in each.passings])
        touched.settle()
    for each in batches:
        note_post(each.feed_id, each.contact_at, len(each.passings), each.refusal)


@lru_cache(maxsize=32)
def _thread_of(event_id: int) -> ThreadPoolExecutor:
    """One for each event, so that on Postgres an event that is locked holds up no other."""
    return ThreadPoolExecutor(1, f"inbox-{event_id}")


def _apply_soon(event_id: int) -> Future[None]:
    return _thread_of(event_id).submit(_apply_or_leave, event_id)


def _apply_or_leave(event_id: int) -> None:
    _busy_since[event_id] = time.monotonic()
    try:
        for paths in inbox.waiting(event_id):
            with outlasting_errors("Storing a station's entries"):
                _apply(event_id, paths)
    finally:
        _busy_since.pop(event_id, None)
    connection.close()

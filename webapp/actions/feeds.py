"""Timing feeds: their addresses, what they post, and where that belongs."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db.models import F
from django.utils.translation import gettext

from ml.errors import InputError
from ml.timing.passings import MAX_CHIPS, Passing
from webapp.actions.core import BasedOn, differing, edit, event_action, fresh
from webapp.actions.touched import Touched
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record
from webapp.base.codes import Text
from webapp.feeds import codes
from webapp.feeds.models import Chip, Feed, Mat, Read
from webapp.feeds.reads import RunnerIds, bibs_of, follow_reads, place_mats
from webapp.races.bulk import batches
from webapp.races.models import Race

MAX_FEEDS = 50


def _touch(touched: Touched, runner_ids: RunnerIds) -> None:
    for race_id, own in runner_ids.items():
        touched.times(race_id, own)


def open_feed(race: Race, name: str, submission: str | None = None) -> Feed:
    """It serves every race of the event."""
    with event_action(race.event_id):
        event = fresh(race).event
        if event.feeds.count() >= MAX_FEEDS:
            sentence = gettext("An event has up to {most} feeds; revoke one first.")
            raise InputError(sentence.format(most=MAX_FEEDS))
        feed, is_new = Feed.create_once(submission, event=event, name=name)
        if is_new:
            record(race, Kind.PERMISSION, feed.coded, new=common.OPEN())
        return feed


def revoke_feed(race: Race, feed: Feed) -> None:
    with event_action(race.event_id):
        if Feed.objects.filter(pk=feed.pk).delete()[0]:
            record(fresh(race), Kind.PERMISSION, feed.coded, common.OPEN(), common.REVOKED())


def note_post(feed_id: str, at: datetime | None, read_count: int, refusal: Text = "") -> None:
    refused: dict[str, Any] = {"refusal": refusal, "refused_at": at} if refusal else {}
    counted = F("read_count") + read_count
    Feed.objects.filter(pk=feed_id).update(heard_at=at, read_count=counted, **refused)


def store_passings(event_id: int, passings: Sequence[Passing]) -> None:
    """Any number of times and in any order. A chip's read is known by its mat and its instant."""
    with event_action(event_id) as touched:
        mats = {mat.name: mat.pk for mat in Mat.objects.filter(event=event_id)}
        if names := sorted({each.timing_point for each in passings} - mats.keys()):
            mats |= {name: Mat.objects.create(event_id=event_id, name=name).pk for name in names}
            _touch(touched, place_mats(event_id))
        stored = {
            (read.mat_id, read.at, read.chip, "" if read.chip else read.bib): read
            for batch in batches({each.at for each in passings})
            for read in Read.objects.filter(mat__in=mats.values(), at__in=batch)
        }
        changed = set()
        for each in passings:
            key = (mats[each.timing_point], each.at, each.chip, "" if each.chip else each.bib)
            read = stored.setdefault(key, Read(mat_id=key[0], at=each.at, chip=each.chip))
            # The timer may have given the chip its bib, or struck the read out, and sent it again.
            said = each.bib or read.bib, each.is_invalid or read.is_invalid
            if not read.pk or said != (read.bib, read.is_invalid):
                read.bib, read.is_invalid = said
                read.save()
                changed.add(read.pk)
        for batch in batches(changed):
            _touch(touched, follow_reads(event_id, Read.objects.filter(pk__in=batch)))


def _shown(mat: Mat) -> Text:
    return codes.IGNORED() if mat.is_ignored else f"{mat.place} ({mat.side})" if mat.place else ""


def set_mat(
    race: Race, mat: Mat, wanted: Mapping[str, Any], based_on: BasedOn | None = None
) -> None:
    """`wanted` has some of `place`, `side` and `is_ignored`. A mat that is ignored has no place."""
    with event_action(race.event_id) as touched:
        mat, wanted = fresh(mat), dict(wanted)
        if wanted.get("is_ignored"):
            wanted["place"] = None
        elif wanted.get("place"):
            wanted |= {"place": fresh(wanted["place"]), "is_ignored": False}
        before = _shown(mat)
        if edit(mat, wanted, based_on):
            record(fresh(race), Kind.DETAILS, codes.MAT(name=mat.name), before, _shown(mat))
            _touch(touched, follow_reads(race.event_id, mat.reads.all()))
            _touch(touched, place_mats(race.event_id))


def set_chips(race: Race, bibs: Mapping[str, str], based_on: BasedOn | None = None) -> int:
    """By chip; an empty bib takes it off the list. Others stay. Returns how many changed."""
    with event_action(race.event_id) as touched:
        event, before = fresh(race).event, bibs_of(race.event_id, bibs)
        changed = list(differing({code: before.get(code, "") for code in bibs}, bibs, based_on))
        for batch in batches(changed):
            event.chips.filter(code__in=batch).delete()
            Chip.objects.bulk_create(
                Chip(event=event, code=code, bib=bibs[code]) for code in batch if bibs[code]
            )
            reads = Read.objects.filter(mat__event=event, chip__in=batch)
            _touch(touched, follow_reads(event.pk, reads))
        if event.chips.count() > MAX_CHIPS:
            raise InputError(gettext("A chip list has up to {most} chips.").format(most=MAX_CHIPS))
        if changed:
            record(race, Kind.DETAILS, codes.CHIPS(), new=codes.CHIPS_CHANGED(count=len(changed)))
        return len(changed)

"""Drops, closing a station, and notes on runners."""

from datetime import timedelta
from functools import partial

from tests.site.statements.choosing import driving
from tests.site.statements.filmed import GUN
from tests.site.statements.said import Write, fact
from tests.site.statements.timing_writes import BIBS, again, seconds_at
from webapp.actions import drops, notes, stations
from webapp.races.models import Runner
from webapp.stations.inbox import Typed
from webapp.stations.models import Drop, Note


def _withdrawing(race, drop):
    def ends(each):
        runner_id = Drop.objects.filter(pk=drop.pk).values_list("runner", flat=True).first()
        is_theirs = (each.model, each.pk) == (Runner, runner_id)
        return is_theirs and (each.name == "status" or each.detail == (drop.pk,))

    return Write(f"withdraw drop {drop.pk}", partial(drops.withdraw_drop, race, drop), ends=ends)


@driving(drops.report_drop)
def drop_at_station(choose):
    race, bib = choose.race(), choose.one(BIBS)
    point = choose.point(race)
    at = GUN + timedelta(seconds=seconds_at(choose, bib, point) + choose.random())

    def sending(**fields):
        typed = Typed(key, bib, "drop", at, reason="tired", **fields)
        return partial(stations.accept, race, point.place, [typed], None, is_contact=False)

    key = choose.name()
    return Write(
        f"{race}: {bib} drops at {point.place}, {at}",
        sending(),
        undo=lambda _: Write("take the drop back", sending(taken_back=True)),
    )


@driving(drops.record_drop)
def drop_from_the_board(choose):
    """The note is the runner's name, which an erasure is then searched for."""
    runner = choose.runner()

    def noted(drop):
        assert again(runner).status == Runner.Status.DNF
        choose.said.facts[fact(runner, "has_drop", drop.pk)] = True

    return Write(
        f"{runner} is dropped by an editor",
        partial(drops.record_drop, runner, "other", runner.name, runner.status),
        ends=lambda each: each.is_of(runner, "status", "drop_point"),
        noting=lambda: noted,
        undo=lambda drop: _withdrawing(runner.race, drop),
        is_repeatable=runner.status != Runner.Status.DNF,
    )


@driving(drops.withdraw_drop)
def withdraw_drop(choose):
    drop = choose.one(Drop.objects.filter(is_withdrawn=False).exclude(runner=None))
    return _withdrawing(drop.runner.race, drop)


@driving(stations.set_closed)
def close_station(choose):
    point, is_closed = choose.point(choose.race()), choose.random() < 0.7
    at = GUN + timedelta(hours=12, seconds=choose.randrange(3600))
    closure = getattr(point, "closure", None)

    def noted(_):
        assert again(point).closure.at >= max(at, closure.at if closure else at)

    send = partial(stations.set_closed, point, is_closed, at)
    return Write(f"{point} closed: {is_closed}, {at}", send, noting=lambda: noted)


@driving(notes.add_note)
def add_note(choose):
    runner = choose.runner()

    def noted(note):
        choose.said.facts[fact(runner, "has_note", note.pk)] = True

    send = partial(notes.add_note, runner, "note", choose.name(), text=runner.name or "No name")
    return Write(f"note on {runner}", send, noting=lambda: noted)


@driving(notes.delete_note)
def delete_note(choose):
    note = choose.one(Note.objects.select_related("runner__race"))
    own = fact(note.runner, "has_note", note.pk)
    return Write(
        f"delete note {note.pk}", partial(notes.delete_note, note), ends=lambda each: each == own
    )

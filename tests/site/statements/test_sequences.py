"""Random sequences of every action. To search further, with shrinking:

SEQUENCES_SEED=7 SEQUENCES_EXAMPLES=200 pytest tests/site/statements -k every_sequence -s
"""

import inspect
import os
import pkgutil
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import chain

import pytest
from django.db import connection

import webapp.actions
from tests.site.api.steps import program
from tests.site.statements import station_writes
from tests.site.statements.choosing import DRIVEN, WRITES, Chooser, NothingToDo
from tests.site.statements.machine import machine_of, search
from tests.site.statements.undriven import UNDRIVEN
from webapp.actions import cameras, erasure, runners
from webapp.footage.models import Statement

# Among all the writes these would seldom meet, so by default they are searched apart.
_AT_STATIONS = [name for name, make in WRITES.items() if make.__module__ == station_writes.__name__]
_ABOUT_RUNNERS = [
    *("set_status", "drop_at_point", "move_runner", "change_bib", "delete_runner", "add_runner"),
    *("erase_runner", "import_file", "undo_import", "enter_at_station", "move_start"),
]


def test_every_sequence(races, owner, team):
    # Each database gets sequences of its own, and about 30 s of CPU for them.
    usual_seed, usual_examples = {"sqlite": (1, 6), "postgresql": (2, 4)}[connection.vendor]
    examples = os.environ.get("SEQUENCES_EXAMPLES")
    counts = search(
        owner,
        program(team),
        examples=int(examples or usual_examples),
        steps=35,
        from_seed=int(os.environ.get("SEQUENCES_SEED", usual_seed)),
        writes=[name for name in WRITES if examples or name not in _AT_STATIONS],
        shrinks=bool(examples),
    )
    print(dict(counts))
    assert all(counts[kind] for kind in ("stale", "repeats", "undos", "refused"))


def test_sequences_of_drops_and_notes(races):
    writes = [" or ".join(_AT_STATIONS + _ABOUT_RUNNERS)]
    counts = search(None, None, examples=2, steps=35, from_seed=1, writes=writes)
    assert counts["undos"] and counts["repeats"]


def test_every_action_is_driven_or_listed_with_a_reason():
    public = set()
    for found in pkgutil.iter_modules(webapp.actions.__path__):
        module = import_module(f"webapp.actions.{found.name}")
        public |= {
            f"{found.name}.{name}"
            for name, function in inspect.getmembers(module, inspect.isfunction)
            if function.__module__ == module.__name__ and not name.startswith("_")
        }
    actions = chain.from_iterable(DRIVEN.values())
    driven = {f"{each.__module__.rpartition('.')[2]}.{each.__name__}" for each in actions}
    listed = {name for names in UNDRIVEN.values() for name in names.split()}
    assert public - driven == listed


def test_each_write_calls_the_actions_that_it_names(races):
    called = set()

    def watched(send):
        sys.setprofile(lambda frame, *_: called.add(frame.f_code))
        try:
            return send()
        finally:
            sys.setprofile(None)

    def uncalled():
        return [n for n, actions in DRIVEN.items() if {a.__code__ for a in actions} - called]

    machine = machine_of(WRITES)(None, None, Counter())
    with machine.cleanup:
        for chance in range(-10, 40):
            # One needs the footage as it is at first, and one takes the others' subjects away.
            names = [name for name in uncalled() if name != "delete_race"] or uncalled()
            for name in names if chance >= 0 else {"take_video_splits"} & set(names):
                with suppress(NothingToDo):
                    write = WRITES[name](Chooser(f"{name} {chance}", machine.said))
                    machine.send_plainly(replace(write, send=partial(watched, write.send)))
    assert not uncalled()


def a_page_saves_every_field(monkeypatch):
    """Save a DNF in one tab and a new name in the other, and the DNF is gone."""

    def save_whole(runner, wanted, based_on=None):
        return edit_runner(runner, {"name": runner.name, "status": runner.status} | wanted)

    edit_runner = runners.edit_runner
    monkeypatch.setattr(runners, "edit_runner", save_whole)
    return "rename_runner or set_status", ["later", "hurriedly"], "is lost|a stale write replaced"


def an_erasure_is_not_remembered(monkeypatch):
    """Erase a runner and set their recording's time, and their passage is back."""
    monkeypatch.setattr(erasure.erased, "hide_if_erased", lambda scan, found: False)
    return "erase_runner or time_recording", ["plainly"], "an erased runner shows"


def verdicts_go_with_their_passage(monkeypatch):
    """Save a camera's line in the wrong direction, and the verdicts are lost."""

    def delete_with_verdicts(tracks):
        Statement.objects.filter(passage__track__in=tracks).delete()
        delete_tracks(tracks)

    delete_tracks = cameras.scans.delete_tracks
    monkeypatch.setattr("workers.tasks.passages.delete_tracks", delete_with_verdicts)
    return "confirm_passage or draw_line", ["plainly"], "a statement is lost"


@pytest.mark.parametrize(
    "put_back",
    [
        a_page_saves_every_field,
        an_erasure_is_not_remembered,
        verdicts_go_with_their_passage,
    ],
)
def test_it_catches_a_fault_that_is_put_back(put_back, races, monkeypatch):
    writes, manners, complaint = put_back(monkeypatch)
    with pytest.raises(AssertionError, match=complaint):
        search(None, None, examples=20, steps=25, from_seed=1, writes=[writes], manners=manners)

"""What people say about a runner who may need looking at."""

from typing import Any

from django.utils.translation import gettext

from webapp.actions.core import BadField, event_action, fresh
from webapp.audit import codes as common
from webapp.audit.trail import Kind, caller
from webapp.races import codes as race_codes
from webapp.races.audit import record_for_runner
from webapp.races.models import Runner
from webapp.stations import codes
from webapp.stations.models import Note

# What each kind of note holds. The first of them may not be empty.
_FIELDS = {
    Note.Kind.NOTE: ("text",),
    Note.Kind.ACKNOWLEDGEMENT: ("tokens", "text"),
    Note.Kind.CHECK: ("place", "text"),
    Note.Kind.ANSWER: ("answer", "place", "text", "at"),
}


def add_note(runner: Runner, kind: str, submission: str | None = None, **given: Any) -> Note:
    """`given` has fields of `Note`. Those that its kind does not hold are left out."""
    names = _FIELDS[Note.Kind(kind)]
    fields = {name: given[name] for name in names if given.get(name)}
    for name in (names[0], *{"place"}.intersection(names)):
        if name not in fields:
            raise BadField(name, gettext("This field is required."))
    with event_action(runner.race.event_id):
        runner = fresh(runner)
        if kind == Note.Kind.CHECK:
            if not runner.bib:
                raise BadField("runner", gettext("A station cannot find a runner without a bib."))
            if not runner.race.points.filter(place=fields["place"]).exists():
                raise BadField("place", gettext("That place is not on this runner's course."))
        note, is_new = Note.create_once(
            submission, runner=runner, kind=kind, who=caller(), **fields
        )
        if is_new:
            record_for_runner(runner, Kind.DETAILS, codes.NOTE(), new=race_codes.ADDED())
    return note


def delete_note(note: Note) -> None:
    """It undoes an acknowledgement, and calls off a check."""
    with event_action(note.runner.race.event_id):
        note = fresh(note)
        record_for_runner(note.runner, Kind.DELETION, codes.NOTE(), new=common.DELETED())
        note.delete()

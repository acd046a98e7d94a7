"""The checks that stations have been asked for, and have not settled yet."""

from collections.abc import Iterable

from webapp.stations.models import Note


def open_checks(notes: Iterable[Note]) -> list[Note]:
    """`notes` are oldest first. After "not seen here" a check stays, since they may still come."""
    asked = {}
    for note in notes:
        if note.kind == Note.Kind.CHECK:
            asked[note.runner_id, note.place_id] = note
        elif note.kind == Note.Kind.ANSWER and note.answer != Note.Answer.NOT_SEEN:
            asked.pop((note.runner_id, note.place_id), None)
    return list(asked.values())

"""The checks that stations have been asked for, and have not settled yet."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from webapp.stations.models import Contact, Note

# A phone that is in contact reads its list more often than this.
_LIST_READ_WITHIN = timedelta(minutes=1)


def open_checks(notes: Iterable[Note]) -> list[Note]:
    """`notes` are oldest first. After "not seen here" a check stays, since they may still come."""
    asked = {}
    for note in notes:
        if note.kind == Note.Kind.CHECK:
            asked[note.runner_id, note.place_id] = note
        elif note.kind == Note.Kind.ANSWER and note.answer != Note.Answer.NOT_SEEN:
            asked.pop((note.runner_id, note.place_id), None)
    return list(asked.values())


def unreceived(checks: Sequence[Note]) -> list[Note]:
    """Those whose station has not been in contact for long enough since to have fetched them."""
    contacts = Contact.objects.filter(place__in=[check.place_id for check in checks])
    heard = dict(contacts.values_list("place", "at"))
    return [
        check
        for check in checks
        if heard.get(check.place_id or 0, check.at) < check.at + _LIST_READ_WITHIN
    ]

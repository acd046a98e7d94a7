"""What every action has: one transaction, the lock, a fresh read, and its consequences.

An action changes what people have said, and notes what it touched. Derived state follows once, as
the outermost action ends, so no caller has to know what depends on what.
"""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from django.db import transaction
from django.db.models import Model
from django.http import Http404
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.accounts.models import Team
from webapp.actions.touched import Touched
from webapp.races.models import Event

Row = TypeVar("Row", bound=Model)
Name = TypeVar("Name")
# For each field, the value that the writer saw. Fields that it leaves out are not checked.
BasedOn = Mapping[str, Any]

_current: ContextVar[Touched | None] = ContextVar("touched", default=None)


class Gone(InputError, Http404):
    """The subject of an action was deleted while the action waited for its lock."""

    def __init__(self) -> None:
        super().__init__(gettext("Someone has just deleted that, so nothing was saved."))


class BadField(InputError):
    """Pages show it beside the field, and the API names the field."""

    def __init__(self, field: str, sentence: str) -> None:
        super().__init__(sentence)
        self.field = field


class Versions(NamedTuple):
    old: Any
    new: Any


class Stale(InputError):
    """By field: `old` is what someone else has stored meanwhile, and `new` what was refused."""

    def __init__(self, conflicts: Mapping[Any, Versions], sentence: str = "") -> None:
        default = gettext("Someone changed this while your page was open, so nothing was saved.")
        super().__init__(sentence or default)
        self.conflicts = conflicts


def is_acting() -> bool:
    return _current.get() is not None


@contextmanager
def locked(model: type[Event | Team], pk: int) -> Iterator[None]:
    """The transaction and the lock alone. Each action inside it still settles as it ends."""
    with transaction.atomic():
        # On SQLite the transaction itself is the lock.
        if not model.objects.select_for_update(no_key=True).filter(pk=pk).values_list("pk"):
            raise Gone
        yield


@contextmanager
def _acting(model: type[Event | Team], pk: int) -> Iterator[Touched]:
    with locked(model, pk):
        if outer := _current.get():
            yield outer
            return
        token = _current.set(touched := Touched())
        try:
            yield touched
            touched.settle()
        finally:
            _current.reset(token)


def event_action(event_id: int) -> AbstractContextManager[Touched]:
    """Until it ends, nobody else changes this event. Read what is to be changed inside it."""
    return _acting(Event, event_id)


def team_action(team_id: int) -> AbstractContextManager[Touched]:
    """For members, keys and webhooks. Where both are needed, this comes before `event_action`."""
    return _acting(Team, team_id)


def fresh(row: Row) -> Row:
    """The row as it stands now that the lock is held. The caller's copy may be minutes old."""
    if found := type(row)._default_manager.filter(pk=row.pk).first():
        return found
    raise Gone


def differing(
    stored: Mapping[Name, Any],
    wanted: Mapping[Name, Any],
    based_on: Mapping[Name, Any] | None = None,
) -> dict[Name, Versions]:
    """What a write would change. Raises Stale if someone else has changed any of that since."""
    changes = {
        name: Versions(stored[name], new) for name, new in wanted.items() if stored[name] != new
    }
    seen = based_on or {}
    if conflicts := {
        name: pair
        for name, pair in changes.items()
        if name in seen and not _looks_alike(seen[name], pair.old)
    }:
        raise Stale(conflicts)
    return changes


def _looks_alike(seen: Any, stored: Any) -> bool:
    """Pages show durations to the millisecond, and dates to the second."""
    if isinstance(seen, float) and isinstance(stored, float):
        return abs(seen - stored) < 1e-3
    if isinstance(seen, datetime) and isinstance(stored, datetime):
        return seen.replace(microsecond=0) == stored.replace(microsecond=0)
    return seen == stored


def edit(
    row: Model, wanted: Mapping[str, Any], based_on: BasedOn | None = None
) -> dict[str, Versions]:
    """Save the named fields of a fresh row, and no others. Returns those that changed."""
    changes = differing({name: getattr(row, name) for name in wanted}, wanted, based_on)
    for name, (_, new) in changes.items():
        setattr(row, name, new)
    row.save(update_fields=list(changes))
    return changes

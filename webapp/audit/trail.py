"""Writing down who changed what. Actions call this, so pages and the API are covered alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol

from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase

from webapp.audit.models import Change
from webapp.base.codes import Text, source_of
from webapp.base.middleware import View

Kind = Change.Kind
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)
_stand_in: ContextVar[Text | None] = ContextVar("stand_in", default=None)


class OfEvent(Protocol):
    """A race."""

    pk: Any
    event: Any


class About(NamedTuple):
    """The runner that an entry names, so that erasing them finds it. A bib may have no runner."""

    runner_id: int | None = None
    bib: str = ""


_NOBODY = About()


def remember_caller(get_response: View) -> View:
    """Middleware, so that no function between a view and the trail has to pass the caller on."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        token = _request.set(request)
        try:
            return get_response(request)
        finally:
            _request.reset(token)

    return middleware


@contextmanager
def acting_as(who: Text) -> Iterator[None]:
    """For work that is done in someone's name outside their request. `who` is from `caller`."""
    token = _stand_in.set(who)
    try:
        yield
    finally:
        _stand_in.reset(token)


def caller() -> Text:
    """The key or link that the request came with, else its account. It is plain JSON."""
    if stand_in := _stand_in.get():
        return stand_in
    request = _request.get()
    if request is None:
        return "Splitsight"
    holder = getattr(request, "auth", None)
    return holder.coded if holder else str(request.user)


def _entry(team_id: int, kind: str, subject: Text, old: Text, new: Text) -> Change:
    return Change(team_id=team_id, kind=kind, who=caller(), subject=subject, old=old, new=new)


def entry(
    race: OfEvent,
    kind: str,
    subject: Text,
    old: Text = "",
    new: Text = "",
    about: About = _NOBODY,
    formerly_about: About = _NOBODY,
) -> Change:
    """Unsaved, for storing many at once."""
    change = _entry(race.event.team_id, kind, subject, old, new)
    change.race_id = race.pk
    change.runner_id, change.bib = about
    change.former_runner_id, change.former_bib = formerly_about
    return change


def record(
    race: OfEvent, kind: str, subject: Text, old: Text = "", new: Text = "", **whom: About
) -> None:
    """`whom` is the `about` and `formerly_about` of `entry`."""
    if source_of(old) != source_of(new) or len(set(whom.values())) > 1:
        entry(race, kind, subject, old, new, **whom).save()


def record_for_team(
    team_id: int, subject: Text, old: Text = "", new: Text = "", kind: str = Kind.PERMISSION
) -> None:
    if source_of(old) != source_of(new):
        _entry(team_id, kind, subject, old, new).save()


def forget(race_id: int, runner: About) -> None:
    """With the entries from while their bib had no runner, as before a start list came."""
    theirs = Q()
    if runner.runner_id:
        theirs |= Q(runner=runner.runner_id) | Q(former_runner=runner.runner_id)
    if runner.bib:
        unowned = Q(runner=None, bib=runner.bib) | Q(former_runner=None, former_bib=runner.bib)
        theirs |= unowned & Q(race=race_id)
    if theirs:
        Change.objects.filter(theirs).delete()

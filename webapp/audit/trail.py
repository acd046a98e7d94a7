"""Writing down who changed what. Actions call this, so pages and the API are covered alike."""

from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol

from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.utils import translation

from webapp.audit.models import Change
from webapp.base.codes import Text, in_words
from webapp.base.middleware import View

Kind = Change.Kind
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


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


def is_by_a_person() -> bool:
    """As opposed to a worker, or a command."""
    return _request.get() is not None


def _who() -> Text:
    """The key or link that the request came with, else its account."""
    request = _request.get()
    if request is None:
        return "Splitsight"
    holder = getattr(request, "auth", None)
    return holder.coded if holder else str(request.user)


@translation.override(None)
def _entry(team_id: int, kind: str, subject: Text, old: Text, new: Text) -> Change:
    who, subject, old, new = map(in_words, (_who(), subject, old, new))
    return Change(team_id=team_id, kind=kind, who=who, subject=subject, old=old, new=new)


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
    change.runner_id, change.former_runner_id = about.runner_id, formerly_about.runner_id
    return change


def record(
    race: OfEvent, kind: str, subject: Text, old: Text = "", new: Text = "", **whom: About
) -> None:
    """`whom` is the `about` and `formerly_about` of `entry`."""
    if old != new or len(set(whom.values())) > 1:
        entry(race, kind, subject, old, new, **whom).save()


def record_for_team(
    team_id: int, subject: Text, old: Text = "", new: Text = "", kind: str = Kind.PERMISSION
) -> None:
    if old != new:
        _entry(team_id, kind, subject, old, new).save()


def forget(race_id: int, runner: About) -> None:
    """With the entries from while their bib had no runner, as before a start list came."""
    Change.objects.filter(Q(runner=runner.runner_id) | Q(former_runner=runner.runner_id)).delete()
    if runner.bib:
        bib = f"Bib {runner.bib}"
        Change.objects.filter(
            Q(runner=None, subject__startswith=f"{bib}, ")
            | Q(runner=None) & (Q(new=bib) | Q(new__startswith=f"{bib} at "))
            | Q(former_runner=None) & (Q(old=bib) | Q(old__startswith=f"{bib} at ")),
            race=race_id,
        ).delete()

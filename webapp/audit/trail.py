"""Writing down who changed what. The shared functions call this, so pages and API are covered.

Entries are stored in English, and translated when they are shown.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_noop

from webapp.audit.models import Change
from webapp.base.formats import duration
from webapp.base.middleware import View
from webapp.footage.models import Clip
from webapp.keys.models import Key
from webapp.races.models import Race, RecordingPoint, Runner

Kind = Change.Kind

# More at once follow from one act, such as moving the start, and would bury the rest.
MOST_SPLITS_LISTED = 50
_SIDES = {"in": gettext_noop("{point} in"), "out": gettext_noop("{point} out")}

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)
_is_muted = ContextVar("is_muted", default=False)


class ChangedTime(NamedTuple):
    runner: Runner
    point_id: int
    side: str
    old_seconds: float | None
    new_seconds: float | None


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
def splits_unlisted() -> Iterator[None]:
    """For an import, which is one entry however many splits it changes."""
    token = _is_muted.set(True)
    try:
        yield
    finally:
        _is_muted.reset(token)


def _who() -> str:
    """The key or link that the request came with, else its account."""
    request = _request.get()
    if request is None:
        return "Splitsight"
    holder = getattr(request, "auth", None)
    return key_in_words(holder) if isinstance(holder, Key) else str(holder or request.user)


def key_in_words(key: Key) -> str:
    return gettext_noop("API key {name}").format(name=key)


def _entry(race: Race, kind: str, subject: str, old: str, new: str) -> Change:
    team_id = race.event.team_id
    return Change(
        team_id=team_id, race=race, kind=kind, who=_who(), subject=subject, old=old, new=new
    )


def record(race: Race, kind: str, subject: str, old: str = "", new: str = "") -> None:
    if old != new:
        _entry(race, kind, subject, old, new).save()


def record_for_team(
    team_id: int, subject: str, old: str = "", new: str = "", kind: str = Kind.PERMISSION
) -> None:
    if old != new:
        Change.objects.create(
            team_id=team_id, kind=kind, who=_who(), subject=subject, old=old, new=new
        )


def record_for_runner(runner: Runner, kind: str, what: str, old: str = "", new: str = "") -> None:
    _runners_entry(runner.race, runner, kind, what, old, new).save()


def _runners_entry(race: Race, runner: Runner, kind: str, what: str, old: str, new: str) -> Change:
    subject = (
        gettext_noop("Bib {bib}, {sentence}") if runner.bib else gettext_noop("No bib, {sentence}")
    )
    entry = _entry(race, kind, subject.format(bib=runner.bib, sentence=what), old, new)
    entry.runner = runner
    return entry


def record_times(race: Race, times: Sequence[ChangedTime]) -> None:
    if not times or _is_muted.get():
        return
    if len(times) > MOST_SPLITS_LISTED:
        changed = gettext_noop("{count} changed").format(count=len(times))
        record(race, Kind.SPLIT, gettext_noop("Many times at once"), new=changed)
        return
    points = race.points.in_bulk({time.point_id for time in times})
    Change.objects.bulk_create(
        _runners_entry(
            race,
            runner,
            Kind.SPLIT,
            _SIDES[side].format(point=points.get(point_id)),
            duration(old),
            duration(new),
        )
        for runner, point_id, side, old, new in times
    )


class Match(NamedTuple):
    """Who and where a clip or a passage is taken to be."""

    bib: str
    runner_id: int | None
    point_id: int | None

    def __str__(self) -> str:
        point = RecordingPoint.objects.filter(pk=self.point_id or 0).first()
        if self.bib:
            words = gettext_noop("Bib {bib} at {point}") if point else gettext_noop("Bib {bib}")
        else:
            words = gettext_noop("No bib at {point}") if point else gettext_noop("No bib")
        return words.format(bib=self.bib, point=point)


def match_of(clip: Clip) -> Match:
    return Match(clip.bib, clip.runner_id, clip.point_id)


def record_match(race: Race, subject: str, old: Match, new: Match) -> None:
    """Only a person's word: the matcher revises its own with every split that arrives."""
    if old != new and _request.get():
        entry = _entry(race, Kind.MATCH, subject, str(old), str(new))
        entry.runner_id, entry.former_runner_id = new.runner_id, old.runner_id
        entry.save()


def forget(runner: Runner) -> None:
    """With the entries from while their bib had no runner, as before a start list came."""
    Change.objects.filter(Q(runner=runner) | Q(former_runner=runner)).delete()
    if runner.bib:
        bib = f"Bib {runner.bib}"
        runner.race.changes.filter(
            Q(runner=None, subject__startswith=f"{bib}, ")
            | Q(runner=None) & (Q(new=bib) | Q(new__startswith=f"{bib} at "))
            | Q(former_runner=None) & (Q(old=bib) | Q(old__startswith=f"{bib} at "))
        ).delete()

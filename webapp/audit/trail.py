"""Writing down who changed what. The shared functions call this, so pages and API are covered."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.http import HttpRequest, HttpResponseBase

from webapp.api.models import Key
from webapp.audit.models import Change
from webapp.footage.models import Clip
from webapp.formats import duration
from webapp.races.models import Race, RecordingPoint, Runner

Kind = Change.Kind
View = Callable[[HttpRequest], HttpResponseBase]

# More at once follow from one act, such as moving the start, and would bury the rest.
MOST_SPLITS_LISTED = 50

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
    return f"API key {holder}" if isinstance(holder, Key) else str(holder or request.user)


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
    entry = _entry(race, kind, f"{_bib(runner.bib)}, {what}", old, new)
    entry.runner = runner
    return entry


def _bib(bib: str) -> str:
    return f"Bib {bib}" if bib else "No bib"


def record_times(race: Race, times: Sequence[ChangedTime]) -> None:
    if not times or _is_muted.get():
        return
    if len(times) > MOST_SPLITS_LISTED:
        record(race, Kind.SPLIT, "Many times at once", new=f"{len(times)} changed")
        return
    points = race.points.in_bulk({time.point_id for time in times})
    Change.objects.bulk_create(
        _runners_entry(
            race, runner, Kind.SPLIT, f"{points.get(point_id)} {side}", duration(old), duration(new)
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
        return f"{_bib(self.bib)} at {point}" if point else _bib(self.bib)


def match_of(clip: Clip) -> Match:
    return Match(clip.bib, clip.runner_id, clip.point_id)


def record_match(race: Race, subject: str, old: Match, new: Match) -> None:
    """Only a person's word: the matcher revises its own with every split that arrives."""
    if old != new and _request.get():
        entry = _entry(race, Kind.MATCH, subject, str(old), str(new))
        entry.runner_id, entry.former_runner_id = new.runner_id, old.runner_id
        entry.save()

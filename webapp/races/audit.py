"""The audit entries about a runner, which know them by bib and never hold their name."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from webapp.audit.models import Change
from webapp.audit.trail import About, Kind, entry, record
from webapp.base.codes import Text
from webapp.base.formats import duration
from webapp.races import codes
from webapp.races.models import Race, Runner

# More at once follow from one act, such as moving the start, and would bury the rest.
MOST_SPLITS_LISTED = 50
_SIDES = {"in": codes.POINT_IN, "out": codes.POINT_OUT}
_is_muted = ContextVar("is_muted", default=False)


class ChangedTime(NamedTuple):
    runner: Runner
    point_id: int
    side: str
    old_seconds: float | None
    new_seconds: float | None


@contextmanager
def splits_unlisted() -> Iterator[None]:
    """For an import, which is one entry however many splits it changes."""
    token = _is_muted.set(True)
    try:
        yield
    finally:
        _is_muted.reset(token)


def record_for_runner(
    runner: Runner, kind: str, what: Text, old: Text = "", new: Text = ""
) -> None:
    _runners_entry(runner.race, runner, kind, what, old, new).save()


def _runners_entry(
    race: Race, runner: Runner, kind: str, what: Text, old: Text, new: Text
) -> Change:
    subject = (codes.OF_BIB if runner.bib else codes.OF_NO_BIB)(bib=runner.bib, sentence=what)
    return entry(race, kind, subject, old, new, About(runner.pk, runner.bib))


def record_times(race: Race, times: Sequence[ChangedTime]) -> None:
    if not times or _is_muted.get():
        return
    if len(times) > MOST_SPLITS_LISTED:
        record(race, Kind.SPLIT, codes.MANY_TIMES(), new=codes.COUNT_CHANGED(count=len(times)))
        return
    points = race.points.in_bulk({time.point_id for time in times})
    Change.objects.bulk_create(
        _runners_entry(
            race,
            runner,
            Kind.SPLIT,
            _SIDES[side](point=str(points.get(point_id))),
            duration(old),
            duration(new),
        )
        for runner, point_id, side, old, new in times
    )

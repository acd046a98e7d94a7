"""The audit entries about races and runners. A runner is known by bib, and never by name."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from typing import Any, NamedTuple

from webapp.audit.models import Change
from webapp.audit.trail import About, Kind, entry, record
from webapp.base.codes import Text
from webapp.base.formats import duration
from webapp.races import codes
from webapp.races.models import Race, RecordingPoint, Runner, Sighting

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


def record_times(
    race: Race, times: Sequence[ChangedTime], course: Sequence[RecordingPoint]
) -> None:
    if not times or _is_muted.get():
        return
    if len(times) > MOST_SPLITS_LISTED:
        record(race, Kind.SPLIT, codes.MANY_TIMES(), new=codes.COUNT_CHANGED(count=len(times)))
        return
    points = {point.pk: point for point in course}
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


def record_edits(race: Race, subject: Text, changes: Mapping[str, tuple[Any, Any]]) -> None:
    """The old and new value of each field of a race, a point or a wave."""
    for name, values in changes.items():
        what = codes.FIELD_OF(subject=subject, field=codes.FIELDS[name]())
        record(race, Kind.DETAILS, what, *(value_in_words(race, name, each) for each in values))


def record_runner_edits(runner: Runner, changes: Mapping[str, tuple[Any, Any]]) -> None:
    for name, values in changes.items():
        texts = [value_in_words(runner.race, name, each) for each in values]
        old, new = ("", codes.CHANGED()) if name in Runner.PERSONAL else texts
        record_for_runner(runner, Kind.DETAILS, codes.FIELDS[name](), old, new)


def value_in_words(race: Race, name: str, value: Any) -> Text:
    if name == "status":
        return codes.STATUSES[value]()
    if name == "units":
        return codes.UNITS[value]()
    if isinstance(value, bool):
        return codes.YES() if value else codes.NO()
    if isinstance(value, datetime):
        return f"{value.astimezone(race.event.zone) if value.tzinfo else value:%Y-%m-%d %H:%M:%S}"
    if name.endswith("_seconds"):
        return duration(value)
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def record_for_sighting(race: Race, sighting: Sighting, new: Text, old: Text = "") -> None:
    time = value_in_words(race, "_seconds", sighting.clock_time or sighting.elapsed_seconds)
    what = codes.SIGHTING_AT(place=sighting.place.name, time=time)
    if sighting.runner:
        record_for_runner(sighting.runner, Kind.SPLIT, what, old, new)
    else:
        subject = codes.OF_BIB(bib=sighting.lookup_bib, sentence=what)
        record(race, Kind.SPLIT, subject, old, new, about=About(None, sighting.lookup_bib))

"""How a file's times compare with the stored ones. A file replaces only what a file gave."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils.translation import gettext

from ml import timing
from ml.timing.time_cells import Form, parse_time
from webapp.base.formats import duration
from webapp.races.bulk import batches
from webapp.races.models import RecordingPoint, Runner, Sighting, Split, crt_seconds
from webapp.races.wall_time import wall_text
from webapp.timing.differences import time_label
from webapp.timing.plan import Action, Conflict, Consent, Plan, TimeChange
from webapp.timing.reading import Part
from webapp.timing.settled import WHOLE_LAYOUTS, Sifted

Standing, Ruling = Sighting.Standing, Sighting.Ruling
# The `id()` of a runner, who may be unsaved, a point's primary key, and a side.
Key = tuple[int, int, str]

# Exports are written to the millisecond.
_SAME_SECONDS = 0.0011
# A spreadsheet's count of days is far smaller.
_LEAST_UNIX_SECONDS = 1e8
_FILE = Sighting.Source.FILE.value
_REPLACEABLE = (*Sighting.IN_PLAY, Standing.EARLY)


class _Stored(NamedTuple):
    pk: int
    source: str
    standing: int
    seconds: float | None
    is_accepted: bool
    is_ruled_out: bool

    def says(self, seconds: float | None) -> bool:
        if self.seconds is None or seconds is None:
            return False
        return abs(self.seconds - seconds) < _SAME_SECONDS


def has_own_offset(text: str) -> bool:
    """Whether a cell names an instant, as opposed to what a clock on the wall showed."""
    if not (time := parse_time(text.strip())):
        return False
    is_unix_time = time.form is Form.NUMBER and time.seconds > _LEAST_UNIX_SECONDS
    return is_unix_time or time.utc_offset_seconds is not None


def plan_times(
    plan: Plan,
    part: Part,
    pairs: list[tuple[Runner, timing.Runner]],
    sifted: Sifted,
    consent: Consent,
) -> None:
    stored = _stored_sightings(part, [runner for runner, _ in pairs])
    plan.unchanged_times, columns = sifted.unchanged_times, set(sifted.columns)
    for change in _times_in_file(part, pairs):
        if not stored:
            plan.times.append(change)
            continue
        key = (id(change.runner), change.point.pk, change.side)
        columns.add(key[1:])
        _compare(plan, change, stored.pop(key, []), consent)
    if part.timing.layout in WHOLE_LAYOUTS:
        runners = {id(runner): runner for runner, _ in pairs}
        points = {point.pk: point for point in part.course}
        for (runner_id, point_id, side), own in stored.items():
            if (point_id, side) in columns:
                _plan_missing(plan, runners[runner_id], points[point_id], side, own, consent)


def _stored_sightings(part: Part, runners: list[Runner]) -> dict[Key, list[_Stored]]:
    """With seconds as they will be once the plan's changes to starts are made.

    A new runner gets the sightings that wait at a point since their bib's runner was deleted.
    """
    point_ids = {point.pk for point in part.points.values() if point.pk}
    owners: dict[int | str, tuple[int, datetime | None]] = {
        runner.pk or runner.bib: (id(runner), runner.start) for runner in runners if point_ids
    }
    fields = ("runner", "lookup_bib", "point", "side", "pk", "source", "standing", "ruling")
    accepted, rows = set[int](), list[tuple[Any, ...]]()
    for some in _selections(part, runners, point_ids):
        splits = Split.objects.filter(some).values_list("in_sighting", "out_sighting")
        accepted.update(chain.from_iterable(splits))
        sightings = Sighting.objects.filter(some, is_superseded=False)
        rows += sightings.values_list(*fields, "clock_time", "elapsed_seconds")
    stored = defaultdict(list)
    for runner_id, bib, point_id, side, pk, source, standing, ruling, clock, elapsed in rows:
        if point_id in point_ids and (owner := owners.get(runner_id or bib)):
            seconds = crt_seconds(clock, elapsed, owner[1])
            is_accepted = pk in accepted if runner_id else standing in Sighting.IN_PLAY
            stored[owner[0], point_id, side].append(
                _Stored(pk, source, standing, seconds, is_accepted, ruling >= Ruling.REJECTED)
            )
    return stored


def _selections(part: Part, runners: list[Runner], point_ids: set[int]) -> list[Q]:
    """By runner or by point, whichever reads fewer rows. Both would leave the choice to SQLite."""
    if not (runners and point_ids):
        return []
    ids = [runner.pk for runner in runners if runner.pk]
    if len(ids) * len(part.course) >= part.race.runners.count() * len(point_ids):
        return [Q(point__in=point_ids)]
    waiting = [Q(runner=None)] if len(ids) < len(runners) else []
    return [*(Q(runner__in=batch) for batch in batches(ids)), *waiting]


def _times_in_file(part: Part, pairs: list[tuple[Runner, timing.Runner]]) -> Iterator[TimeChange]:
    zone = part.race.event.zone
    # Cells of one column and one length are written alike, so one of them is parsed.
    is_instant: dict[tuple[int, int], bool] = {}

    def by_the_clock(change: TimeChange, given: timing.Given, start: datetime) -> TimeChange:
        """A clock time stays one, so that it follows a correction of the start or the zone."""
        if (kind := (given.column, len(given.text))) not in is_instant:
            is_instant[kind] = has_own_offset(given.text)
        wall_time = "" if is_instant[kind] else wall_text(given.instant or start, zone)
        seconds = crt_seconds(given.instant, None, start)
        return TimeChange(*change[:4], seconds, given.instant, None, wall_time)

    for runner, row in pairs:
        start = runner.start
        for name, in_seconds, out_seconds, in_given, out_given in row.splits:
            if not (point := part.points.get(name)):
                continue
            for side, seconds, given in (
                ("in", in_seconds, in_given),
                ("out", out_seconds, out_given),
            ):
                if seconds is not None:
                    change = TimeChange(Action.ADD, runner, point, side, seconds)
                    is_clock = start and given and given.instant
                    yield by_the_clock(change, given, start) if is_clock else change  # type: ignore[arg-type]


def _compare(plan: Plan, change: TimeChange, own: list[_Stored], consent: Consent) -> None:
    if not own:
        plan.times.append(change)
        return
    accepted = next((each for each in own if each.is_accepted), None)
    if accepted and accepted.says(change.seconds):
        plan.unchanged_times += 1
        return
    is_on_record = any(each.source == _FILE and each.says(change.seconds) for each in own)
    action = Action.REPLACE
    is_cleared = not accepted and any(each.is_ruled_out for each in own)
    if is_cleared or (accepted and accepted.standing == Standing.CHOSEN):
        if not _ask(plan, change, accepted, consent):
            action = Action.SET_ASIDE
    elif not accepted:
        # The others were taken back, or do not count just now.
        action = Action.ADD
    elif accepted.source != _FILE:
        action = Action.BESIDE
    if action is not Action.REPLACE and is_on_record:
        plan.unchanged_times += action is Action.BESIDE
        return
    plan.times.append(change._replace(action=action, old_seconds=accepted and accepted.seconds))
    if action is not Action.SET_ASIDE:
        _supersede(plan, own, accepted if action is Action.REPLACE else None)
    is_plain = len(own) == 1 and action is Action.REPLACE and own[0].standing == Standing.OPEN
    if change.runner.pk and not is_plain:
        plan.to_reconcile.add(change.runner.pk)


def _ask(plan: Plan, change: TimeChange, accepted: _Stored | None, consent: Consent) -> bool:
    key = f"{change.runner.pk or f'new {change.runner.bib}'}:{change.point.pk}:{change.side}"
    typed = duration(accepted.seconds) if accepted else gettext("Cleared")
    subject, in_file = time_label(change.point, change.side), duration(change.seconds)
    plan.conflicts.append(
        Conflict(key, change.runner, subject, typed, in_file, consent.allows(key))
    )
    return consent.allows(key)


def _supersede(plan: Plan, own: list[_Stored], replaced: _Stored | None) -> None:
    plan.superseded += [
        (each.pk, each.standing)
        for each in own
        if each is replaced or (each.source == _FILE and each.standing in _REPLACEABLE)
    ]


def _plan_missing(
    plan: Plan,
    runner: Runner,
    point: RecordingPoint,
    side: str,
    own: list[_Stored],
    consent: Consent,
) -> None:
    accepted = next((each for each in own if each.is_accepted), None)
    if accepted and accepted.source == _FILE and accepted.standing == Standing.OPEN:
        plan.missing_times += 1
        if consent.remove_missing:
            removal = TimeChange(Action.REMOVE, runner, point, side, None, None, accepted.seconds)
            plan.times.append(removal)
            _supersede(plan, own, accepted)
            plan.to_reconcile.add(runner.pk or 0)

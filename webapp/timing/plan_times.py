"""How a file's times compare with the stored ones. A file replaces only what a file gave."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.utils.translation import gettext

from ml import timing
from webapp.base.formats import duration
from webapp.races.models import RecordingPoint, Runner, Sighting, Split, crt_seconds
from webapp.timing.differences import time_label
from webapp.timing.plan import Action, Conflict, Consent, Plan, TimeChange
from webapp.timing.reading import Part

Standing = Sighting.Standing
Key = tuple[int, int, str]  # runner, point and side

# Exports are written to the millisecond.
_SAME_SECONDS = 0.0011
_FILE = Sighting.Source.FILE.value


class _Stored(NamedTuple):
    pk: int
    source: str
    standing: int
    seconds: float | None
    is_accepted: bool

    def says(self, seconds: float | None) -> bool:
        if self.seconds is None or seconds is None:
            return False
        return abs(self.seconds - seconds) < _SAME_SECONDS


def plan_times(
    plan: Plan, part: Part, pairs: list[tuple[Runner, timing.Runner]], consent: Consent
) -> None:
    stored = _stored_sightings(part, [runner for runner, _ in pairs if runner.pk])
    columns = set()
    for change in _times_in_file(part, pairs):
        if not stored:
            plan.times.append(change)
            continue
        key = (change.runner.pk, change.point.pk, change.side)
        columns.add(key[1:])
        _compare(plan, change, stored.pop(key, []), consent)
    # In other layouts a file may hold only the latest passages.
    if part.timing.layout in (timing.Layout.WIDE, timing.Layout.LABELLED):
        runners = {runner.pk: runner for runner, _ in pairs}
        points = {point.pk: point for point in part.course}
        for (runner_id, point_id, side), own in stored.items():
            if (point_id, side) in columns:
                _plan_missing(plan, runners[runner_id], points[point_id], side, own, consent)


def _stored_sightings(part: Part, runners: list[Runner]) -> dict[Key, list[_Stored]]:
    """With seconds as they will be once the plan's changes to starts are made."""
    starts = {runner.pk: runner.start for runner in runners}
    point_ids = [point.pk for point in part.points.values() if point.pk] if runners else []
    splits = Split.objects.filter(point__in=point_ids)
    accepted = {pk for pair in splits.values_list("in_sighting", "out_sighting") for pk in pair}
    sightings = Sighting.objects.filter(point__in=point_ids).exclude(standing=Standing.SUPERSEDED)
    stored = defaultdict(list)
    for runner_id, point_id, side, pk, source, standing, clock, elapsed in sightings.values_list(
        "runner", "point", "side", "pk", "source", "standing", "clock_time", "elapsed_seconds"
    ):
        if runner_id in starts:
            seconds = crt_seconds(clock, elapsed, starts[runner_id])
            stored[runner_id, point_id, side].append(
                _Stored(pk, source, standing, seconds, pk in accepted)
            )
    return stored


def _times_in_file(part: Part, pairs: list[tuple[Runner, timing.Runner]]) -> Iterator[TimeChange]:
    for runner, row in pairs:
        start = runner.start
        for name, in_seconds, out_seconds, in_given, out_given in row.splits:
            if point := part.points.get(name):
                if in_seconds is not None:
                    yield _addition(runner, point, "in", in_seconds, in_given, start)
                if out_seconds is not None:
                    yield _addition(runner, point, "out", out_seconds, out_given, start)


def _addition(
    runner: Runner,
    point: RecordingPoint,
    side: str,
    seconds: float,
    given: timing.Given | None,
    start: datetime | None,
) -> TimeChange:
    """A clock time stays one, so that it follows a later correction of the start."""
    if given and given.instant and start:
        counted = crt_seconds(given.instant, None, start)
        return TimeChange(Action.ADD, runner, point, side, counted, given.instant)
    return TimeChange(Action.ADD, runner, point, side, seconds)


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
    # With sightings but no split, somebody has cleared the time.
    if not accepted or accepted.standing == Standing.CHOSEN:
        if not _ask(plan, change, accepted, consent):
            action = Action.SET_ASIDE
    elif accepted.source != _FILE:
        action = Action.BESIDE
    if action is not Action.REPLACE and is_on_record:
        plan.unchanged_times += action is Action.BESIDE
        return
    plan.times.append(change._replace(action=action, old_seconds=accepted and accepted.seconds))
    if action is not Action.SET_ASIDE:
        _supersede(plan, own, accepted if action is Action.REPLACE else None)
    if len(own) > 1 or action is Action.BESIDE:
        plan.to_reconcile.add(change.runner.pk)


def _ask(plan: Plan, change: TimeChange, accepted: _Stored | None, consent: Consent) -> bool:
    key = f"{change.runner.pk}:{change.point.pk}:{change.side}"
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
        if each is replaced or (each.source == _FILE and each.standing in Sighting.IN_PLAY)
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
            plan.to_reconcile.add(runner.pk)

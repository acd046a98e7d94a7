"""Deriving each runner's status and drop from what was stated, and from their splits."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import F, Q, QuerySet

from webapp.races.bulk import batches, update_rows
from webapp.races.course import finish_of
from webapp.races.models import Race, RecordingPoint, Runner, Split, crt_seconds
from webapp.races.splits import AGREEMENT_SECONDS
from webapp.races.stamps import note_changed_splits

# For each derived field, the one that holds what a person or a file said.
STATED_FIELDS = {
    "status": "stated_status",
    "drop_point": "stated_drop_point",
    "drop_seconds": "stated_drop_seconds",
}
NO_DROP = dict.fromkeys(("stated_drop_point", "stated_drop_seconds", "last_point_at_drop"))
_FEW_RUNNERS = 900
_LONGEST_UNRECORDED_SECONDS = 24 * 3600
_TIMES = ("in_seconds", "out_seconds")


class _Outcome(NamedTuple):
    status: str
    drop_point_id: int | None = None
    drop_seconds: float | None = None


def follow_statuses(race: Race, runner_ids: Collection[int] | None = None) -> None:
    """For these runners, or for all. Writes only what differs."""
    runners, splits = race.runners.order_by(), Split.objects.all()
    if runner_ids is not None and len(runner_ids) <= _FEW_RUNNERS:
        runners, splits = runners.filter(pk__in=runner_ids), splits.filter(runner__in=runner_ids)
    course = list(race.points.all())
    finishers = set(_finishing(splits, finish_of(course)).values_list("runner", flat=True))
    fields = (*STATED_FIELDS.values(), "last_point_at_drop", *_Outcome._fields)
    rows = list(runners.values_list("pk", *fields))
    # A drop that names neither a point nor a time.
    vague = {
        pk: last_point_id
        for pk, status, point_id, seconds, last_point_id, *_ in rows
        if status in Runner.DROPPED and (point_id, seconds) == (None, None)
    }
    last_points, updates = _last_points(vague, course), []
    reported = reported_drops(runners, course)
    for pk, status, point_id, seconds, _, *stored in rows:
        if pk in reported:
            outcome = reported[pk]
        elif pk in last_points:
            outcome = _Outcome(status, last_points[pk])
        elif pk in vague:
            # They were never seen, so any sighting of them comes after the drop.
            outcome = _Outcome(status, None, 0)
        elif status in Runner.DROPPED:
            outcome = _Outcome(status, point_id, seconds)
        else:
            outcome = _Outcome(status or (Runner.Status.FINISHED.value if pk in finishers else ""))
        if outcome != tuple(stored):
            updates.append((*outcome, pk))
    if updates:
        update_rows(Runner, _Outcome._fields, updates)
        note_changed_splits(race, [], details=True)


def reported_drops(runners: QuerySet[Runner], course: list[RecordingPoint]) -> dict[int, _Outcome]:
    """By runner, what follows from the latest drop that a station or an editor has reported.

    It gives way to a status that a person entered afterwards, and to a disqualification. A
    station's also gives way to a stated finish, and before the start is a trial of the page.
    """
    is_news = Q(status_stated_at=None) | Q(status_stated_at__lt=F("drop_reports__at"))
    reports = (
        runners.exclude(stated_status=Runner.Status.DSQ)
        .filter(is_news, drop_reports__is_withdrawn=False)
        .annotate(drop_place=F("drop_reports__place"), drop_at=F("drop_reports__at"))
    )
    latest: dict[int, tuple[int | None, float | None]] = {}
    for runner in reports.select_related("wave", "race").order_by("drop_at", "drop_place"):
        seconds = crt_seconds(runner.drop_at, None, runner.start)
        if runner.drop_place is None:
            latest[runner.pk] = None, seconds and max(seconds, 0)
        elif (seconds or 0) >= 0 and runner.stated_status != Runner.Status.FINISHED:
            latest[runner.pk] = runner.drop_place, seconds
    position = {point.pk: index for index, point in enumerate(course)}
    reached, last_seen = dict.fromkeys(latest, -1), dict.fromkeys(latest, 0.0)
    for batch in batches(latest):
        splits = Split.objects.filter(runner__in=batch, doubt=Split.Doubt.NONE)
        for pk, point_id, *times in splits.values_list("runner", "point", *_TIMES):
            arrived, dropped = next((t for t in times if t is not None), None), latest[pk][1]
            if arrived is None or dropped is None or arrived <= dropped + AGREEMENT_SECONDS:
                reached[pk] = max(reached[pk], position[point_id])
                last_seen[pk] = max(last_seen[pk], arrived or 0)
    # When an editor tidies up days later, the time of that says nothing about the drop's.
    for pk, (place_id, seconds) in latest.items():
        if place_id is None and (seconds or 0) > last_seen[pk] + _LONGEST_UNRECORDED_SECONDS:
            latest[pk] = None, None if reached[pk] >= 0 else 0
    return {
        pk: _Outcome(Runner.Status.DNF.value, _drop_point(course, reached[pk], place_id), seconds)
        for pk, (place_id, seconds) in latest.items()
    }


def _drop_point(course: list[RecordingPoint], reached: int, place_id: int | None) -> int | None:
    """The visit to that place that they were at or heading for, or else their last point."""
    ahead = (point.pk for point in course[max(reached, 0) :] if point.place_id == place_id)
    return next(ahead, course[reached].pk if reached >= 0 else None)


def _finishing(splits: QuerySet[Split], finish: RecordingPoint | None) -> QuerySet[Split]:
    """A bib reported at the finish impossibly soon was misread, and its runner is still out."""
    is_misread = Q(
        doubt__in=(Split.Doubt.BACKWARDS, Split.Doubt.TOO_FAST), in_sighting__point_is_inferred=True
    )
    return splits.filter(point=finish).exclude(is_misread) if finish else splits.none()


def _last_points(furthest: dict[int, Any], course: list[RecordingPoint]) -> dict[int, int]:
    """By runner: their last point with a split, up to the given one."""
    position = {point.pk: index for index, point in enumerate(course)}
    reached = defaultdict(list)
    for batch in batches(pk for pk, point_id in furthest.items() if point_id):
        for pk, point_id in Split.objects.filter(runner__in=batch).values_list("runner", "point"):
            if position[point_id] <= position[furthest[pk]]:
                reached[pk].append(position[point_id])
    return {pk: course[max(own)].pk for pk, own in reached.items()}

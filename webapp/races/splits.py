"""Deriving a runner's splits from their sightings, their start and the course."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from webapp.races.audit import ChangedTime, record_times
from webapp.races.bulk import batches, delete_rows, insert_rows, update_rows
from webapp.races.laps import (
    Seen,
    credible,
    infer_positions,
    is_at_start,
    is_too_soon,
    visits_by_place,
)
from webapp.races.models import (
    Race,
    RecordingPoint,
    Runner,
    Side,
    Sighting,
    Split,
    crt_seconds,
)
from webapp.races.stamps import note_changed_splits

# A volunteer types a bib some way from the mat, and many files are written to the minute.
AGREEMENT_SECONDS = 90
# What has been said about a sighting since it was reported.
STATED = ("ruling", "is_withdrawn", "is_superseded", "is_suspended", "point_is_inferred")

Standing, Ruling, Source = Sighting.Standing, Sighting.Ruling, Sighting.Source
# Of sightings that agree, the one from the most exact kind of source is the split.
_EXACT_FIRST = [Source.FILE, Source.MAT, Source.API, Source.VIDEO, Source.TYPED, Source.LIVE]
_MAT = Source.MAT.value
_REPORTED = ("place", "side", "source", "clock_time", "elapsed_seconds", "is_confirmed")
# Stands in for an unknown start, since clock times can be compared with each other without one.
_ANY_START = datetime(2000, 1, 1, tzinfo=UTC)


class SplitValues(NamedTuple):
    in_sighting_id: int | None
    in_seconds: float | None
    out_sighting_id: int | None
    out_seconds: float | None
    confirmed: bool


class Changed(NamedTuple):
    # The runners whose status or drop may have to follow.
    runner_ids: set[int]
    # The points at which anything was written.
    point_ids: set[int]


@dataclass(slots=True)
class _Report:
    """A sighting while its point and standing are worked out."""

    row: Mapping[str, Any]
    crt_seconds: float | None
    # The same, or from `_ANY_START` while the runner's start is unknown.
    seconds: float
    standing: int
    point_id: int | None

    @property
    def counts(self) -> bool:
        return self.standing in Sighting.IN_PLAY

    @property
    def is_open_read(self) -> bool:
        return self.row["source"] == _MAT and self.standing == Standing.OPEN


def stated_standing(row: Mapping[str, Any]) -> int:
    """By what has been said about a sighting, before it is compared with any other."""
    if row["is_withdrawn"] or row["ruling"] in (Ruling.REJECTED, Ruling.OVERRULED):
        return Standing.REJECTED.value
    if row["is_superseded"]:
        return Standing.SUPERSEDED.value
    if row["is_suspended"]:
        return Standing.SUSPENDED.value
    return Standing.CHOSEN.value if row["ruling"] == Ruling.CHOSEN else Standing.OPEN.value


def reconcile(race: Race, runner_ids: Collection[int]) -> Changed:
    """Derive these runners' laps, standings and splits afresh, and store what differs."""
    points = list(race.points.all()) if runner_ids else []
    changed, with_status, point_ids = list[ChangedTime](), set[int](), set[int]()
    for batch in batches(runner_ids):
        rows = defaultdict(list)
        fields = ("pk", "runner", "point", "standing", *STATED, *_REPORTED)
        for row in Sighting.objects.filter(runner__in=batch).order_by("pk").values(*fields):
            rows[row["runner"]].append(row)
        runners = {
            each.pk: each for each in race.runners.filter(pk__in=batch).select_related("wave")
        }
        placed, splits = [], dict[tuple[int, int], SplitValues]()
        for runner in runners.values():
            reports = _placed(points, rows[runner.pk], runner.start)
            splits |= {(runner.pk, point_id): values for point_id, values in _splits(reports)}
            if points and _may_change_status(runner, reports, points[-1].pk):
                with_status.add(runner.pk)
            for each in reports:
                if (each.point_id, each.standing) != (each.row["point"], each.row["standing"]):
                    placed.append((each.point_id, each.standing, each.row["pk"]))
                    point_ids.update(filter(None, (each.point_id, each.row["point"])))
        update_rows(Sighting, ["point_id", "standing"], placed)
        changed += _store(runners, splits, point_ids)
        note_changed_splits(race, list(runners))
    record_times(race, changed, points)
    return Changed(with_status, point_ids)


def _may_change_status(runner: Runner, reports: list[_Report], finish_id: int) -> bool:
    at_finish = [each for each in reports if each.counts and each.point_id == finish_id]
    if runner.status == Runner.Status.FINISHED:
        # A reported bib finishes a runner only while it is not doubted.
        return not at_finish or any(each.row["point_is_inferred"] for each in at_finish)
    return bool(runner.status or at_finish)


def _placed(
    points: list[RecordingPoint], rows: list[dict[str, Any]], start: datetime | None
) -> list[_Report]:
    """One runner's sightings, in order of arrival, each at its point."""
    visits, reports = visits_by_place(points), []
    for row in rows:
        seconds = crt_seconds(row["clock_time"], row["elapsed_seconds"], start)
        comparable = (
            crt_seconds(row["clock_time"], None, _ANY_START) if seconds is None else seconds
        )
        report = _Report(row, seconds, comparable or 0.0, stated_standing(row), row["point"])
        if report.is_open_read and is_at_start(points, visits.get(row["place"]), seconds):
            report.standing = Standing.EXTRA.value
        if report.counts and seconds is not None and seconds < 0:
            report.standing = Standing.EARLY.value
        if row["point_is_inferred"]:
            own = visits.get(row["place"], [])
            is_known = len(own) == 1 or (own and report.standing == Standing.EARLY)
            report.point_id = points[own[0]].pk if is_known else None
        reports.append(report)
    on_loops = [r for r in reports if r.counts and not r.point_id and r.row["place"] in visits]
    if on_loops:
        _infer_laps(points, on_loops, reports)
    _fold_reads([each for each in reports if each.is_open_read])
    return reports


def _fold_reads(reads: list[_Report]) -> None:
    """Of one visit's reads, the first is the arrival and the last is the leaving."""
    for (_, side), own in _by_visit(reads).items():
        for each in sorted(own, key=lambda each: each.seconds, reverse=side == Side.OUT)[1:]:
            each.standing = Standing.EXTRA.value


def _infer_laps(
    points: list[RecordingPoint], on_loops: list[_Report], reports: list[_Report]
) -> None:
    position_of = {point.pk: position for position, point in enumerate(points)}
    known = []
    for (point_id, side), own in _by_visit(reports).items():
        each, position = _accepted(own), position_of[point_id]
        if not each or (each.crt_seconds is None) != (on_loops[0].crt_seconds is None):
            continue
        if each.row["is_confirmed"] or not is_too_soon(points[position], each.seconds):
            known.append(Seen(each.seconds, points[position].place_id, side, position))
    seen = [Seen(each.seconds, each.row["place"], each.row["side"]) for each in on_loops]
    positions = infer_positions(points, seen + credible(points, known))
    for each, position in zip(on_loops, positions, strict=False):
        each.point_id = points[position].pk


def _by_visit(reports: list[_Report]) -> dict[tuple[int, str], list[_Report]]:
    grouped = defaultdict(list)
    for each in reports:
        if each.point_id:
            grouped[each.point_id, each.row["side"]].append(each)
    return grouped


def _agree(one: _Report, other: _Report) -> bool:
    return abs(one.seconds - other.seconds) <= AGREEMENT_SECONDS


def _accepted(own: list[_Report]) -> _Report | None:
    """A person's choice; else the most exact of those that agree with the first to arrive."""
    counting = [each for each in own if each.counts]
    if len(counting) < 2:
        return next(iter(counting), None)
    if chosen := [each for each in counting if each.standing == Standing.CHOSEN]:
        return chosen[-1]
    # A live camera is nearly always first, and still gives way to anything else.
    counting = [each for each in counting if each.row["source"] != Source.LIVE] or counting
    first = counting[0]
    # A newer file's time takes the turn of the one that it replaced.
    replaced = [each.row["pk"] for each in own if each.standing == Standing.SUPERSEDED]
    if replaced and replaced[0] < first.row["pk"]:
        first = next((each for each in counting if each.row["source"] == Source.FILE), first)
    return min(
        (each for each in counting if _agree(each, first)),
        key=lambda each: (_EXACT_FIRST.index(each.row["source"]), each.seconds),
    )


def _splits(reports: list[_Report]) -> Iterator[tuple[int, SplitValues]]:
    """By point. Also marks the sightings that disagree with their split."""
    sides: dict[int, dict[str, _Report]] = defaultdict(dict)
    for (point_id, side), own in _by_visit(reports).items():
        if accepted := _accepted(own):
            sides[point_id][side] = accepted
            for each in own:
                if each.counts and not _agree(each, accepted):
                    each.standing = Standing.DISPUTED.value
    for point_id, found in sides.items():
        arrived, left = found.get("in"), found.get("out")
        first, last = arrived or found["out"], left or found["in"]
        # A later time of leaving adds no doubt to a confirmed arrival.
        is_last_fine = last.row["is_confirmed"] or last.seconds >= first.seconds
        is_confirmed = first.row["is_confirmed"] and is_last_fine
        yield point_id, SplitValues(*_time_of(arrived), *_time_of(left), is_confirmed)


def _time_of(report: _Report | None) -> tuple[int | None, float | None]:
    return (report.row["pk"], report.crt_seconds) if report else (None, None)


def _store(
    runners: dict[int, Runner], splits: dict[tuple[int, int], SplitValues], point_ids: set[int]
) -> list[ChangedTime]:
    """A split that stays keeps its id, by which pages and programs know it.

    Adds to `point_ids` the points of those that differ.
    """
    rows = Split.objects.filter(runner__in=runners)
    stored = {
        (runner_id, point_id): (pk, SplitValues(*values))
        for pk, runner_id, point_id, *values in rows.values_list(
            "pk", "runner", "point", *SplitValues._fields
        )
    }
    empty = SplitValues(None, None, None, None, False)
    added, updated, removed, changed = [], [], [], []
    for key in stored | splits:
        (pk, old), new = stored.get(key, (0, empty)), splits.get(key, empty)
        if new is empty:
            removed.append(pk)
        elif not pk:
            added.append((*key, Split.Doubt.NONE.value, *new))
        elif old != new:
            updated.append((*new, pk))
        else:
            continue
        point_ids.add(key[1])
        times = ((old.in_seconds, new.in_seconds), (old.out_seconds, new.out_seconds))
        for side, (before, after) in zip(Side.values, times, strict=True):
            if before != after:
                changed.append(ChangedTime(runners[key[0]], key[1], side, before, after))
    for batch in batches(removed):
        delete_rows(Split.objects.filter(pk__in=batch))
    update_rows(Split, SplitValues._fields, updated)
    insert_rows(Split, ["runner_id", "point_id", "doubt", *SplitValues._fields], added)
    return changed

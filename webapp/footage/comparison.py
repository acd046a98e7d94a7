"""A camera against the mat: who has a passage and no split, and who a split and no passage."""

from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from webapp.footage.labels import with_splits
from webapp.footage.models import Passage, Scan, Statement
from webapp.footage.visits import due_at_points
from webapp.races.models import Camera, Race, RecordingPoint, Runner


@dataclass(frozen=True)
class Unseen:
    runner: Runner
    point: RecordingPoint
    crt_seconds: float
    # Where to look.
    scan: Scan
    seconds_in: float
    is_lost: bool


@dataclass(frozen=True)
class Missing:
    """Runners with a split and no passage. The first few are listed, in order of their splits."""

    first: list[Unseen]
    filmed_count: int
    # Those who passed while the camera was not filming.
    unfilmed_count: int


def without_split(race: Race, camera: Camera) -> QuerySet[Passage]:
    clips = with_splits(race.clips.filter(recording__camera=camera, runner__isnull=False))
    passages = Passage.objects.filter(clip__in=clips.filter(actual_seconds=None).values("pk"))
    # A time that was taken and then set aside is not offered again.
    taken = Statement.objects.filter(
        kind=Statement.Kind.SPLIT, passage=OuterRef("pk"), runner=OuterRef("clip__runner")
    )
    offered = passages.exclude(Exists(taken))
    return offered.select_related(
        "scan__recording__camera__setup", "clip__runner__race", "clip__runner__wave", "clip__point"
    )


def without_passage(race: Race, camera: Camera, scans: list[Scan], listed: int) -> Missing:
    seen = list(race.clips.filter(recording__camera=camera).values_list("runner", "point"))
    tables = [np.empty((0, 4))]
    for due in due_at_points(camera, with_forecasts=False):
        if due.race_id == race.pk:
            is_seen = np.isin(due.runner_ids, [pk or 0 for pk, at in seen if at == due.point_id])
            is_split = ~np.isnan(due.seconds) & (due.spread_seconds == 0)
            point_ids = np.full_like(due.runner_ids, due.point_id)
            table = np.c_[due.seconds, due.start_seconds, due.runner_ids, point_ids]
            tables.append(table[is_split & ~is_seen])
    rows = np.vstack(tables)
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    scan_index = np.full(len(rows), -1)
    # Backwards, so that the first of two that overlap is named.
    for index, scan in reversed(list(enumerate(scans))):
        if scan.start_seconds is not None:
            seconds_in = rows[:, 0] - scan.start_seconds
            scan_index[(seconds_in >= 0) & (seconds_in < scan.info.seconds)] = index
    filmed = np.flatnonzero(scan_index >= 0)
    first = filmed[:listed]
    runners = race.runners.in_bulk(rows[first, 2].astype(int).tolist())
    points = race.points.in_bulk()

    def unseen(row: int) -> Unseen:
        seconds, start_seconds, runner_id, point_id = rows[row].tolist()
        scan = scans[scan_index[row]]
        seconds_in = seconds - (scan.start_seconds or 0)
        is_lost = any(start <= seconds_in <= end for start, end in scan.lost)
        runner, point = runners[int(runner_id)], points[int(point_id)]
        return Unseen(runner, point, seconds - start_seconds, scan, seconds_in, is_lost)

    return Missing([unseen(row) for row in first], len(filmed), len(rows) - len(filmed))

"""A camera against the mat: who has a passage and no split, and who a split and no passage."""

from dataclasses import dataclass

from django.db.models import QuerySet

from webapp.analysis.results import with_splits
from webapp.footage.models import Passage, Scan
from webapp.footage.visits import due_at
from webapp.races.models import Camera, Race, RecordingPoint, Runner, Sighting


@dataclass(frozen=True)
class Unseen:
    runner: Runner
    point: RecordingPoint
    crt_seconds: float
    # Where to look, or None if the camera was not filming then.
    scan: Scan | None
    seconds_in: float
    is_lost: bool


def without_split(race: Race, camera: Camera) -> QuerySet[Passage]:
    clips = with_splits(race.clips.filter(recording__camera=camera, runner__isnull=False))
    passages = Passage.objects.filter(clip__in=clips.filter(actual_seconds=None).values("pk"))
    # A time that was taken and then set aside is not offered again.
    offered = passages.exclude(sighting__standing=Sighting.Standing.REJECTED)
    return offered.select_related("scan", "clip__runner__race", "clip__runner__wave", "clip__point")


def without_passage(race: Race, camera: Camera, scans: list[Scan]) -> list[Unseen]:
    """In order of their splits."""
    seen = set(race.clips.filter(recording__camera=camera).values_list("runner", "point"))
    dues = [
        due
        for due in due_at(camera, with_forecasts=False)
        if due.race_id == race.pk and due.visit.is_split
        if (due.visit.runner, due.point_id) not in seen
    ]
    runners, points = race.runners.in_bulk(), race.points.in_bulk()
    found = []
    for due in sorted(dues, key=lambda due: due.visit.seconds):
        offsets = (
            (s, due.visit.seconds - s.start_seconds) for s in scans if s.start_seconds is not None
        )
        scan, seconds = next(((s, t) for s, t in offsets if 0 <= t < s.info.seconds), (None, 0))
        is_lost = any(start <= seconds <= end for start, end in scan.lost) if scan else False
        runner, crt_seconds = runners[due.visit.runner], due.visit.seconds - due.start_seconds
        found.append(Unseen(runner, points[due.point_id], crt_seconds, scan, seconds, is_lost))
    return found

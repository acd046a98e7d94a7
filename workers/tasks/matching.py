"""Naming all of a camera's passages, whenever they, the splits or a person's word have changed."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
from django.utils.translation import gettext

from ml.matching.clock import Offset, estimate_offset
from ml.matching.evidence import Seen, Visit
from ml.matching.joint import Match, match
from ml.progress import Progress
from ml.tracking.appearance import unit
from webapp.actions.verdicts import label, renew_split
from webapp.footage.models import CameraSetup, Passage, Scan
from webapp.footage.stretches import camera_starts, stretches
from webapp.footage.visits import Due, due_at
from webapp.jobs.models import Job
from webapp.races.models import Camera, Runner
from webapp.races.splits import lock_timing
from workers.claims import saving_results

Verdict, Clock = Passage.Verdict, CameraSetup.Clock
# Fewer may agree on another offset than their camera's by chance.
_LEAST_FOR_OWN_OFFSET = 4


def match_camera(job: Job, progress: Progress) -> None:
    camera = Camera.objects.filter(pk=job.arguments["camera"]).first()
    if camera is None:
        return
    progress(gettext("Matching passages to runners"), 0)
    setup, _ = CameraSetup.objects.get_or_create(camera=camera)
    dues = due_at(camera)
    visits = [due.visit for due in dues]
    scans = Scan.objects.filter(recording__camera=camera).exclude(part_count=None)
    grouped = stretches(scans.select_related("recording"))
    starts = {pk: seconds for each in grouped for pk, seconds in camera_starts(each).items()}
    read = Passage.objects.filter(scan__in=list(starts), confidences__isnull=False)
    passages = list(
        read.exclude(verdict=Verdict.NOT_A_RUNNER).select_related("clip").defer("views")
    )
    seen = _seen(passages, starts, dues)

    def estimate(own: list[Scan]) -> Offset | None:
        ids = {scan.pk for scan in own}
        pairs = zip(passages, seen, strict=True)
        return estimate_offset([one for passage, one in pairs if passage.scan_id in ids], visits)

    overall = estimate([scan for each in grouped for scan in each if scan.camera_time])
    offsets: dict[int, float | None] = {}
    for stretch in grouped:
        seconds = _stretch_offset(stretch, camera, setup, overall, estimate(stretch))
        offsets |= dict.fromkeys((scan.pk for scan in stretch), seconds)
    for index, passage in enumerate(passages):
        if (offset := offsets[passage.scan_id]) is not None:
            seen[index] = replace(
                seen[index], seconds=seen[index].seconds + offset, clock_is_set=True
            )
    matches = match(seen, visits, _clothes_elsewhere(camera))

    with saving_results(job, lock_first=partial(lock_timing, job.race)):
        _save_clock(camera, overall)
        for scan in (scan for each in grouped for scan in each):
            # An unchecked clock decides no match, but is the only time that there is to show.
            known = scan.camera_time or offsets[scan.pk] is not None
            start_seconds = starts[scan.pk] + (offsets[scan.pk] or 0) if known else None
            scans.filter(pk=scan.pk).update(start_seconds=start_seconds)
        _save_matches(
            dict(zip(passages, zip(seen, matches, strict=True), strict=True)), dues, camera
        )


def _seen(passages: list[Passage], starts: dict[int, float], dues: list[Due]) -> list[Seen]:
    indices = {(due.visit.runner, due.point_id): index for index, due in enumerate(dues)}

    def settled(passage: Passage) -> int | None:
        clip = passage.clip if passage.verdict == Verdict.CONFIRMED else None
        return indices.get((clip.runner_id or 0, clip.point_id or 0)) if clip else None

    return [
        Seen(starts[p.scan_id] + p.seconds, False, p.confidences or {}, p.colour_array, settled(p))
        for p in passages
    ]


def _stretch_offset(
    stretch: list[Scan],
    camera: Camera,
    setup: CameraSetup,
    overall: Offset | None,
    own: Offset | None,
) -> float | None:
    """A new battery may reset a clock, so a stretch with enough runners has its own offset."""
    if not stretch[0].camera_time:
        return own.seconds if own else None
    if setup.clock == Clock.SET:
        return camera.clock_offset_seconds
    best = own if own and (own.runners >= _LEAST_FOR_OWN_OFFSET or not overall) else overall
    return best.seconds if best else None


def _clothes_elsewhere(camera: Camera) -> dict[int, np.ndarray]:
    others = Passage.objects.filter(clip__runner__race__points__place=camera.place_id)
    rows = others.exclude(scan__recording__camera=camera).order_by()
    totals: dict[int, np.ndarray | float] = defaultdict(float)
    for runner_id, colours in rows.values_list("clip__runner", "colours").iterator():
        totals[runner_id] = totals[runner_id] + np.frombuffer(colours, "<f4")
    return {runner_id: unit(np.asarray(total)) for runner_id, total in totals.items()}


def _save_clock(camera: Camera, offset: Offset | None) -> None:
    clock, runners = (Clock.ESTIMATED, offset.runners) if offset else (Clock.UNCHECKED, 0)
    unset = CameraSetup.objects.filter(camera=camera).exclude(clock=Clock.SET)
    if unset.update(clock=clock, agreeing_runners=runners):
        seconds = offset.seconds if offset else 0
        Camera.objects.filter(pk=camera.pk).update(clock_offset_seconds=seconds)


def _save_matches(
    found: dict[Passage, tuple[Seen, Match]], dues: list[Due], camera: Camera
) -> None:
    runners = Runner.objects.filter(race__points__place=camera.place_id).distinct().in_bulk()
    decided = {passage.pk: passage.decided_at for passage in found}
    current = Passage.objects.filter(scan__recording__camera=camera).select_related("clip")
    for passage in current.defer("views", "colours"):
        # Someone may have had their say meanwhile; then this job is already due again.
        if passage not in found or passage.decided_at != decided[passage.pk]:
            continue
        seen, own = found[passage]
        before = _state(passage)
        due = None if own.visit is None else dues[own.visit]
        runner = runners.get(due.visit.runner) if due else None
        label(passage, runner, due.point_id if due and runner else None)
        if seen.settled is None:
            passage.verdict = Verdict.AUTOMATIC if runner else Verdict.OPEN
            passage.doubt = str(own.doubt or "")
            passage.candidates = [
                [
                    dues[i].visit.runner,
                    dues[i].point_id,
                    round(chance, 2),
                    _late(seen, dues[i].visit),
                ]
                for i, chance in own.candidates
            ]
        if _state(passage) != before:
            passage.save(update_fields=_SAVED)
        renew_split(passage)


_SAVED = ("verdict", "doubt", "candidates", "clip_id", "sighting_id")


def _state(passage: Passage) -> list[object]:
    return [getattr(passage, name) for name in _SAVED]


def _late(seen: Seen, visit: Visit) -> float | None:
    return round(seen.seconds - visit.seconds, 1) if visit.is_split and seen.clock_is_set else None

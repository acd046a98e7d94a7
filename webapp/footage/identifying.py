"""The matcher's opinion of all of a camera's passages. It only reads, so it needs no lock."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ml.bibs.reading import confident_bib
from ml.matching.clock import Offset, estimate_offset
from ml.matching.evidence import Seen, Visit
from ml.matching.joint import Match
from ml.tracking.appearance import unit
from webapp.footage.clocks import SetClock, measured_stretches, set_clock_of
from webapp.footage.live_matches import match_live
from webapp.footage.models import Passage, Scan
from webapp.footage.scans import filming_cameras
from webapp.footage.statements import Said
from webapp.footage.stretches import camera_starts
from webapp.footage.visits import Due, due_at
from webapp.races.models import Camera, Runner

# Fewer may agree on another offset than their camera's by chance.
_LEAST_FOR_OWN_OFFSET = 4


@dataclass(frozen=True)
class Opinion:
    # What it was based on.
    set_clock: SetClock
    estimate: Offset | None
    # By scan: its first frame on the splits' clock.
    start_seconds: dict[int, float | None]
    # By passage, for those that nobody has decided: its `doubt` and its `candidates`.
    suggestions: dict[int, tuple[str, list[Any]]]


def identify(camera: Camera) -> Opinion:
    said, dues = Said(camera.place.event_id, camera), due_at(camera)
    clock, visits = set_clock_of(camera, said), [due.visit for due in dues]
    grouped = measured_stretches(camera)
    starts = {pk: seconds for each in grouped for pk, seconds in camera_starts(each).items()}
    indices = {(due.visit.runner, due.point_id): index for index, due in enumerate(dues)}
    settled = {pk: indices[visit] for pk, visit in said.confirmed.items() if visit in indices}
    read = Passage.objects.filter(scan__in=list(starts), confidences__isnull=False)
    passages = [
        each
        for each in read.defer("views", "whole_trail")
        if each.pk in settled or each.pk not in said.verdicts
    ]
    seen = [
        Seen(
            starts[p.scan_id] + p.seconds,
            False,
            p.confidences or {},
            p.colour_array,
            settled.get(p.pk),
            p.is_cyclist,
        )
        for p in passages
    ]

    def estimate(own: list[Scan]) -> Offset | None:
        ids = {scan.pk for scan in own}
        pairs = zip(passages, seen, strict=True)
        return estimate_offset([one for passage, one in pairs if passage.scan_id in ids], visits)

    overall = estimate([scan for each in grouped for scan in each if scan.camera_time])
    offsets: dict[int, float | None] = {}
    for stretch in grouped:
        # A live camera has a stretch for each gap, and no use for their estimates.
        is_set = stretch[0].camera_time and clock.offset_seconds is not None
        seconds = _stretch_offset(stretch[0], clock, overall, None if is_set else estimate(stretch))
        offsets |= dict.fromkeys((scan.pk for scan in stretch), seconds)
    for index, passage in enumerate(passages):
        if (offset := offsets[passage.scan_id]) is not None:
            seen[index] = replace(
                seen[index], seconds=seen[index].seconds + offset, clock_is_set=True
            )
    ids = [each.pk for each in passages]
    matches = match_live(camera, ids, seen, dues, _clothes_elsewhere(camera))
    # An unchecked clock decides no match, but is the only time that there is to show.
    start_seconds = {
        scan.pk: starts[scan.pk] + (offsets[scan.pk] or 0)
        if scan.camera_time or offsets[scan.pk] is not None
        else None
        for stretch in grouped
        for scan in stretch
    }
    suggestions = {
        passage.pk: _suggestion(one, own, dues)
        for passage, one, own in zip(passages, seen, matches, strict=True)
        if one.settled is None
    }
    return Opinion(clock, overall, start_seconds, suggestions)


def _stretch_offset(
    first: Scan, clock: SetClock, overall: Offset | None, own: Offset | None
) -> float | None:
    """A new battery may reset a clock, so a stretch with enough runners has its own offset."""
    if not first.camera_time:
        return clock.start_seconds.get(first.pk, own.seconds if own else None)
    if clock.offset_seconds is not None:
        return clock.offset_seconds
    best = own if own and (own.runners >= _LEAST_FOR_OWN_OFFSET or not overall) else overall
    return best.seconds if best else None


def _clothes_elsewhere(camera: Camera) -> dict[int, np.ndarray]:
    """By a person's verdict or a clearly read bib, and never by another camera's match.

    Two cameras would otherwise vouch for each other, and the order of their jobs would count.
    """
    event_id = camera.place.event_id
    totals: dict[int, np.ndarray | float] = defaultdict(float)
    for other in filming_cameras(event_id).exclude(pk=camera.pk).select_related("place"):
        said, wearers = Said(event_id, other), _sole_wearers(other)
        passages = Passage.objects.filter(scan__recording__camera=other).order_by("pk")
        rows = passages.values_list("pk", "confidences", "is_cyclist", "colours")
        for pk, confidences, is_cyclist, colours in rows.iterator():
            if pk in said.verdicts or is_cyclist:
                runner_id = said.confirmed[pk][0] if pk in said.confirmed else None
            else:
                runner_id = wearers.get(confident_bib(confidences or {}))
            if runner_id:
                totals[runner_id] = totals[runner_id] + np.frombuffer(colours, "<f4")
    return {runner_id: unit(np.asarray(total)) for runner_id, total in totals.items()}


def _sole_wearers(camera: Camera) -> dict[str | None, int | None]:
    """By bib, the runner who passes the camera with it, or None if several do."""
    passing = Runner.objects.filter(race__in=camera.place.points.values("race")).order_by()
    wearers: dict[str | None, int | None] = {}
    for pk, bib in passing.values_list("pk", "bib"):
        wearers[bib.upper()] = None if bib.upper() in wearers else pk
    return wearers


def _suggestion(seen: Seen, own: Match, dues: list[Due]) -> tuple[str, list[Any]]:
    candidates = [
        [dues[i].visit.runner, dues[i].point_id, round(chance, 2), _late(seen, dues[i].visit)]
        for i, chance in own.candidates
    ]
    return own.doubt.code if own.doubt else "", candidates


def _late(seen: Seen, visit: Visit) -> float | None:
    return round(seen.seconds - visit.seconds, 1) if visit.is_split and seen.clock_is_set else None

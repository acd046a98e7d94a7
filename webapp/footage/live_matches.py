"""What a live camera cannot leave to Review: runners who pass again, and which lap it is.

The matcher weighs passages against splits and forecasts. A live camera is often the only source of
splits, and its own move the forecasts. So where a clearly read bib is of a visit that nothing else
has timed, it is treated as a mat's read would be.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import isfinite

import numpy as np

from ml.doubts import Doubt
from ml.matching.evidence import Seen
from ml.matching.joint import SURE_CHANCE, Match, match
from webapp.footage.models import Passage
from webapp.footage.visits import Due
from webapp.races import laps
from webapp.races.models import Camera, RecordingPoint, Side, Split

_NOT_OF_THE_BIB = (Doubt.WEAK, Doubt.CLOSE_CALL, Doubt.WHICH_LAP)
_REPEAT_CHANCE = 0.5


def match_live(
    camera: Camera,
    ids: list[int],
    seen: list[Seen],
    dues: list[Due],
    clothes: dict[int, np.ndarray],
) -> list[Match]:
    """As `match`, which is all that it is for uploads. `ids` has the passage of each of `seen`."""
    live = Passage.objects.filter(scan__recording__camera=camera, scan__recording__is_live=True)
    rows = live.order_by().values_list("pk", "clip__runner", "clip__point")
    named = {pk: (runner_id, point_id) for pk, runner_id, point_id in rows}
    own = [i for i, one in enumerate(seen) if ids[i] in named and one.settled is None]
    matches: dict[int, Match] = {}
    # By passage: the visit that it is the one for, and whether it has been named as that.
    firsts: dict[int, tuple[int, bool]] = {}
    for visit, group in _by_visit(camera, own, seen, dues).items():
        due = dues[visit]
        held = [i for i in group if named[ids[i]] == (due.visit.runner, due.point_id)]
        started = [i for i in group if not seen[i].seconds < due.start_seconds] or group
        first = (held + started)[0] if camera.side == Side.IN else started[-1]
        firsts[first] = visit, first in held
        repeat = Match([(visit, _REPEAT_CHANCE)], Doubt.WHICH_LAP)
        matches |= {index: repeat for index in group if index != first}
    rest = [index for index in range(len(seen)) if index not in matches]
    found = match([seen[index] for index in rest], [due.visit for due in dues], clothes)
    matches |= zip(rest, found, strict=True)
    taken = {each.visit for each in found}
    for index, (visit, is_held) in firsts.items():
        is_open = matches[index].doubt in _NOT_OF_THE_BIB and visit not in taken
        if is_open and (is_held or _may_be_that_lap(matches[index], visit)):
            matches[index] = Match([(visit, SURE_CHANCE)])
    return [matches[index] for index in range(len(seen))]


def _by_visit(
    camera: Camera, indices: list[int], seen: list[Seen], dues: list[Due]
) -> dict[int, list[int]]:
    """For each visit that nothing else has timed, the passages that show its bib, in order."""
    visits: dict[str | None, list[int]] = defaultdict(list)
    for index, due in enumerate(dues):
        visits[due.visit.bib.upper()].append(index)
    read: dict[str | None, list[int]] = defaultdict(list)
    for index in sorted(indices, key=lambda index: seen[index].seconds):
        bib = seen[index].bib
        if seen[index].clock_is_set and len({dues[i].visit.runner for i in visits[bib]}) == 1:
            read[bib].append(index)
    courses = _Courses(camera, any(len(visits[bib]) > 1 for bib in read))
    settled = {one.settled for one in seen}
    groups = defaultdict(list)
    for bib, own in read.items():
        own_laps = courses.laps_of([dues[i] for i in visits[bib]], [seen[i].seconds for i in own])
        for index, lap in zip(own, own_laps, strict=True):
            if (visit := visits[bib][lap]) not in settled and not dues[visit].visit.is_split:
                groups[visit].append(index)
    return groups


def _may_be_that_lap(found: Match, visit: int) -> bool:
    """Only the likeliest few are listed, so a lap that is not may be as likely as the last."""
    chances = dict(found.candidates)
    chance = chances.get(visit, min(chances.values(), default=0))
    return found.doubt == Doubt.WHICH_LAP and chance >= max(chances.values()) / 2


class _Courses:
    """The points and the splits of runners who pass a camera several times."""

    def __init__(self, camera: Camera, has_laps: bool) -> None:
        self._camera = camera
        self._points: dict[int, list[RecordingPoint]] = defaultdict(list)
        self._known: dict[int, list[laps.Seen]] = defaultdict(list)
        if not has_laps:
            return
        for point in RecordingPoint.objects.filter(race__event__places=camera.place_id):
            self._points[point.race_id].append(point)
        at = {p.pk: (p.place_id, n) for own in self._points.values() for n, p in enumerate(own)}
        splits = Split.objects.filter(point__in=at).order_by()
        for runner_id, point_id, *sides in splits.values_list(
            "runner", "point", "in_seconds", "out_seconds"
        ):
            place_id, position = at[point_id]
            self._known[runner_id] += [
                laps.Seen(seconds, place_id, side, position)
                for side, seconds in zip((Side.IN, Side.OUT), sides, strict=True)
                if seconds is not None
            ]

    def laps_of(self, dues: list[Due], seconds: Sequence[float]) -> list[int]:
        """For each of one runner's passages, which of their `dues` it is."""
        if len(dues) == 1:
            return [0] * len(seconds)
        first, points = dues[0], self._points[dues[0].race_id]
        has_start = isfinite(first.start_seconds)
        start = first.start_seconds if has_start else 0
        known = laps.credible(points, self._known[first.visit.runner]) if has_start else []
        seen = [laps.Seen(at - start, self._camera.place_id, self._camera.side) for at in seconds]
        lap_of = {due.point_id: lap for lap, due in enumerate(dues)}
        positions = laps.infer_positions(points, seen + known)[: len(seen)]
        return [lap_of.get(points[position].pk, 0) for position in positions]

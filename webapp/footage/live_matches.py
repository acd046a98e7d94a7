"""What a live camera cannot leave to Review: runners who pass again, and which lap it is.

The matcher weighs passages against splits and forecasts. A live camera is often the only source of
splits, and its own move the forecasts. So where a clearly read bib is of a visit that nothing else
has timed, it is treated as a mat's read would be.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import isfinite

import numpy as np

from ml.doubts import Doubt
from ml.matching.evidence import Seen
from ml.matching.joint import NOT_OF_THE_BIB, SURE_CHANCE, Match, match
from webapp.footage.models import Passage
from webapp.footage.visits import Due
from webapp.races import laps
from webapp.races.models import Camera, RecordingPoint, Side, Split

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
    courses, matches = _Courses(camera), dict[int, Match]()
    # By passage: the visit that it is the one for, and whether that has been named already.
    firsts: dict[int, tuple[int, bool]] = {}
    for visit, group in _by_visit(courses, own, seen, dues).items():
        due = dues[visit]
        started = [i for i in group if not courses.is_at_start(due, seen[i])]
        for index in group:
            doubt = Doubt.REPEAT if index in started else Doubt.AT_START
            matches[index] = Match([(visit, _REPEAT_CHANCE)], doubt)
        if started:
            first = started[0 if camera.side == Side.IN else -1]
            firsts[first] = (
                visit,
                (due.visit.runner, due.point_id) in {named[ids[i]] for i in group},
            )
            del matches[first]
    rest = [index for index in range(len(seen)) if index not in matches]
    found = match([seen[index] for index in rest], [due.visit for due in dues], clothes)
    matches |= zip(rest, found, strict=True)
    # A bib that was read less clearly may name a passage too.
    for index in own:
        if (sure := matches[index].visit) is not None and courses.is_at_start(
            dues[sure], seen[index]
        ):
            matches[index] = Match(matches[index].candidates, Doubt.AT_START)
    taken = {each.visit for each in matches.values()}
    for index, (visit, is_held) in firsts.items():
        is_open = matches[index].doubt in NOT_OF_THE_BIB and visit not in taken
        if is_open and (is_held or _may_be_that_lap(matches[index], visit)):
            matches[index] = Match([(visit, SURE_CHANCE)])
    return [matches[index] for index in range(len(seen))]


def _by_visit(
    courses: "_Courses", indices: list[int], seen: list[Seen], dues: list[Due]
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
    settled = {one.settled for one in seen}
    groups = defaultdict(list)
    for bib, own in read.items():
        own_dues = [dues[visit] for visit in visits[bib]]
        started = [i for i in own if not courses.is_at_start(own_dues[0], seen[i])]
        own_laps = courses.laps_of(own_dues, [seen[index].seconds for index in started])
        lap_of = dict(zip(started, own_laps, strict=True))
        for index in own:
            if (visit := visits[bib][lap_of.get(index, 0)]) not in settled and not dues[
                visit
            ].visit.is_split:
                groups[visit].append(index)
    return groups


def _may_be_that_lap(found: Match, visit: int) -> bool:
    """Only the likeliest few are listed, so a lap that is not may be as likely as the last."""
    chances = dict(found.candidates)
    chance = chances.get(visit, min(chances.values(), default=0))
    return found.doubt == Doubt.WHICH_LAP and chance >= max(chances.values()) / 2


class _Courses:
    """The points and the splits of the races at a camera, read when they are first needed."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera

    @cached_property
    def _points(self) -> dict[int, list[RecordingPoint]]:
        points = defaultdict(list)
        for point in RecordingPoint.objects.filter(race__event__places=self._camera.place_id):
            points[point.race_id].append(point)
        return points

    @cached_property
    def _known(self) -> dict[int, list[laps.Seen]]:
        at = {p.pk: (p.place_id, n) for own in self._points.values() for n, p in enumerate(own)}
        splits = Split.objects.filter(point__in=at).order_by()
        known: dict[int, list[laps.Seen]] = defaultdict(list)
        for runner_id, point_id, *sides in splits.values_list(
            "runner", "point", "in_seconds", "out_seconds"
        ):
            place_id, position = at[point_id]
            known[runner_id] += [
                laps.Seen(seconds, place_id, side, position)
                for side, seconds in zip((Side.IN, Side.OUT), sides, strict=True)
                if seconds is not None
            ]
        return known

    def is_at_start(self, due: Due, one: Seen) -> bool:
        points, seconds = self._points[due.race_id], one.seconds - due.start_seconds
        here = laps.visits_by_place(points).get(self._camera.place_id)
        return not due.visit.is_split and laps.is_at_start(points, here, seconds)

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

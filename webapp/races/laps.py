"""Which visit to a place a sighting is of, on a course that comes back to it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from webapp.races.models import RecordingPoint, Side

# Nobody is back sooner than this, so two sightings that are closer are of one passage.
_FASTEST_SECONDS_PER_KM = 150
_SHORTEST_LAP_OF_UNKNOWN_LENGTH_SECONDS = 300
# How long a large field takes to cross the start line.
_START_SECONDS = 900


class Seen(NamedTuple):
    seconds: float
    place_id: int
    side: str
    position: int | None = None  # among the race's points, where that is known


def visits_by_place(points: Sequence[RecordingPoint]) -> dict[int, list[int]]:
    """The positions among the points at which the course is at each place."""
    visits = defaultdict(list)
    for position, point in enumerate(points):
        visits[point.place_id].append(position)
    return dict(visits)


def credible(points: Sequence[RecordingPoint], known: Sequence[Seen]) -> list[Seen]:
    """The most of a runner's times at known points that one person could have run.

    Any other may be someone else's, and would push every later sighting laps ahead.
    """
    start = Seen(-math.inf, 0, Side.IN, -1)
    longest: list[list[Seen]] = [[start]]
    for each in sorted(known, key=lambda each: (each.position, each.seconds)):
        fitting = (run for run in longest if _can_follow(points, run[-1], each))
        longest.append([*max(fitting, key=len), each])
    return max(longest, key=len)[1:]


def _can_follow(points: Sequence[RecordingPoint], before: Seen, after: Seen) -> bool:
    from_km, to_km = (points[each.position or 0].km for each in (before, after))
    km = 0 if from_km is None or to_km is None else max(to_km - from_km, 0)
    return after.seconds - before.seconds >= km * _FASTEST_SECONDS_PER_KM


def is_too_soon(point: RecordingPoint, crt_seconds: float) -> bool:
    return crt_seconds < (point.km or 0) * _FASTEST_SECONDS_PER_KM


def is_at_start(
    points: list[RecordingPoint], visits: list[int] | None, seconds: float | None
) -> bool:
    """A mat or a camera reports whoever comes near, and the finish's often serves the start too."""
    if seconds is None or not visits:
        return False
    if (first := points[visits[0]]).km is None and visits[-1] == len(points) - 1:
        return seconds < _START_SECONDS
    return is_too_soon(first, seconds)


def infer_positions(points: Sequence[RecordingPoint], seen: Sequence[Seen]) -> list[int]:
    """A position for each of one runner's sightings, whatever order they were reported in.

    Taken in order of time, each is the next visit to its place. So a missed lap is noticed only
    if the runner was seen elsewhere during it.
    """
    visits = visits_by_place(points)
    known = [each for each in seen if each.position is not None]
    positions = [0] * len(seen)
    reached, last = -1, None
    for index, each in sorted(enumerate(seen), key=lambda pair: pair[1][:3]):
        position = each.position
        if position is None:
            own = visits[each.place_id]
            lap_seconds = _shortest_lap_seconds([points[visit] for visit in own])
            position = _known_position_near(each, known, lap_seconds)
            if position is None and last and _is_same_visit(last, each, lap_seconds):
                position = last.position
            if position is None:
                position = _next_visit(each, own, reached, known)
        positions[index] = position
        reached, last = max(reached, position), each._replace(position=position)
    return positions


def _shortest_lap_seconds(visits: list[RecordingPoint]) -> float:
    kms = [point.km for point in visits if point.km is not None]
    lap_km = min((after - before for before, after in pairwise(kms)), default=0)
    if lap_km > 0 and len(kms) == len(visits):
        return lap_km * _FASTEST_SECONDS_PER_KM
    return _SHORTEST_LAP_OF_UNKNOWN_LENGTH_SECONDS


def _known_position_near(each: Seen, known: list[Seen], lap_seconds: float) -> int | None:
    gaps = [
        (abs(other.seconds - each.seconds), other.position)
        for other in known
        if other.place_id == each.place_id
    ]
    gap_seconds, position = min(gaps, default=(lap_seconds, None))
    return position if gap_seconds < lap_seconds else None


def _is_same_visit(last: Seen, each: Seen, lap_seconds: float) -> bool:
    is_leaving = (last.side, each.side) == (Side.IN, Side.OUT)
    is_repeat = each.seconds - last.seconds < lap_seconds
    return last.place_id == each.place_id and (is_leaving or is_repeat)


def _next_visit(each: Seen, own: list[int], reached: int, known: list[Seen]) -> int:
    """Where no visit is left, it is the last one reached, and shows there as a disagreement."""
    later = [o.position for o in known if o.position is not None and o.seconds > each.seconds]
    limit = min(later, default=own[-1])
    ahead = [visit for visit in own if reached < visit <= limit]
    return ahead[0] if ahead else max((v for v in own if v <= reached), default=own[0])

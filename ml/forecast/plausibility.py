"""Which splits to doubt: backwards, too fast or too slow."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ml.forecast.course import FAST_SHARE_UNKNOWN_LEG, typical_seconds
from ml.forecast.race import Floats, Ints, Mask, Race, after_start, latest_point, missed_points

# With fewer, one wrong time would set the standard by which it is judged.
LEAST_RUNNERS = 3
# Too fast is under this share of the expected time. The share is less where the field varies much,
# as on a leg that is mostly a rest, and where too few have passed to show the terrain.
FAST_SHARE = 0.5
# From the start, this is too fast whatever the field did. Racing wheelchairs take 110 s.
LEAST_SECONDS_PER_KM = 80.0
# Times are often written to the minute.
ROUNDING_SECONDS = 120.0
# Too slow is over this multiple of the expected time, with a sleep on top.
SLOW_MULTIPLE = 2.5
REST_SECONDS = 2 * 3600.0
# From the start nothing is known of a runner, who may be twice as fast as the field.
FASTEST_SLOWNESS = 0.5
# Costs in the search for the culprit, where one doubted split costs 1.
BACKWARDS_COST = 1e3
DROPPED_CONFIRMED_COST = 1e6


class Verdict(IntEnum):
    FINE = 0
    BACKWARDS = 1
    TOO_FAST = 2
    TOO_SLOW = 3


Verdicts = NDArray[np.int8]


@dataclass(frozen=True)
class Standard:
    """Times from the start, which is entry 0, to each point. NaN where speed cannot be judged."""

    typical_seconds: Floats
    least_seconds: Floats


def judge_splits(race: Race, standard: Standard | None = None) -> Verdicts:
    """A Verdict for each runner and point. Missing and confirmed splits are fine.

    Speed is judged against the race's own field, unless another standard is given.
    """
    standard = standard or field_standard(race.reached_seconds, race.km)
    left_before_arriving = (race.out_seconds < race.in_seconds) & ~race.confirmed
    too_soon = race.reached_seconds < race.km * LEAST_SECONDS_PER_KM - ROUNDING_SECONDS
    impossible = left_before_arriving | (too_soon & ~race.confirmed)
    usable = race.only(~impossible) if impossible.any() else race
    reached = after_start(usable.reached_seconds, 0)
    left = np.fmax(reached, after_start(usable.out_seconds, 0))
    legs = _Legs(reached, left, after_start(race.confirmed, True), standard)

    # Most splits follow one at the point before, and whole columns are far cheaper than cells.
    points = np.arange(1, reached.shape[1])
    verdicts = legs.verdicts(slice(None), points - 1, points)
    gapped = np.flatnonzero(missed_points(reached).any(axis=1))
    verdicts[gapped] = legs.verdicts(gapped[:, None], latest_point(reached[gapped])[:, :-1], points)
    suspects = np.flatnonzero(verdicts.any(axis=1))
    if len(suspects):
        verdicts[suspects] = _blame(legs, suspects)
    verdicts[too_soon] = Verdict.TOO_FAST
    verdicts[left_before_arriving] = Verdict.BACKWARDS
    verdicts[race.confirmed] = Verdict.FINE
    return verdicts


def trusted(race: Race, standard: Standard | None = None) -> Race:
    """The race without its doubted splits."""
    return race.only(judge_splits(race, standard) == Verdict.FINE)


def field_standard(reached_seconds: Floats, km: Floats) -> Standard:
    typical = np.r_[0.0, typical_seconds(reached_seconds, km, LEAST_RUNNERS)]
    least = typical * FAST_SHARE_UNKNOWN_LEG
    before, before_seconds, slowness = 0, np.zeros(len(reached_seconds)), np.float64(1)
    for point in np.flatnonzero(typical > 0).tolist():
        seconds = reached_seconds[:, point - 1]
        leg_seconds = typical[point] - typical[before]
        shares = (seconds - before_seconds) / (leg_seconds * slowness)
        shares = np.sort(shares[shares >= 0])
        share = FAST_SHARE_UNKNOWN_LEG
        # The typical time lies this far from most of them only if it has left them out as strays.
        if len(shares) >= LEAST_RUNNERS and shares[len(shares) // 2] >= FAST_SHARE_UNKNOWN_LEG:
            # The lowest may be the very split in doubt, so it never sets the limit.
            share = FAST_SHARE * min(1.0, shares[1 + len(shares) // 20])
        least[point] = least[before] + share * leg_seconds
        before, before_seconds = point, seconds
        slowness = np.where(seconds > 0, seconds, np.nan) / typical[point]
    return Standard(typical, least)


@dataclass(frozen=True)
class _Legs:
    """Judges the stretch between any two splits of a runner. Indices broadcast."""

    reached: Floats
    left: Floats
    confirmed: Mask
    standard: Standard

    def slowness(self, rows: Ints | slice, origin: Ints) -> Floats:
        """The runner's time over the typical time, and NaN where nothing shows it yet."""
        typical = self.standard.typical_seconds
        return self.reached[rows, origin] / np.where(typical > 0, typical, np.nan)[origin]

    def verdicts(self, rows: Ints | slice, origin: Ints, end: Ints) -> Verdicts:
        typical, least = self.standard.typical_seconds, self.standard.least_seconds
        # A start line among the points has no typical time, and is as good as the start.
        began = self.reached[rows, origin]
        is_start = (origin == 1) & (began == 0)

        def over_stretch(seconds: Floats) -> Floats:
            return np.where(is_start, seconds[end] - seconds[0], seconds[end] - seconds[origin])

        slowness = self.slowness(rows, origin)
        # The field's pace counts too: a long rest does not make the next leg too fast.
        fastest = np.where(np.isnan(slowness), FASTEST_SLOWNESS, np.minimum(slowness, 1))
        floor = over_stretch(least) * fastest - ROUNDING_SECONDS
        ceiling = over_stretch(typical) * np.fmax(slowness, 1) * SLOW_MULTIPLE
        arrival = self.reached[rows, end]
        moving = arrival - self.left[rows, origin]
        doubtful = ~self.confirmed[rows, end]
        verdicts = np.zeros_like(moving, dtype=np.int8)
        verdicts[doubtful & (moving > ceiling + REST_SECONDS)] = Verdict.TOO_SLOW
        verdicts[doubtful & (arrival - began < floor)] = Verdict.TOO_FAST
        verdicts[moving < 0] = Verdict.BACKWARDS
        return verdicts

    def log_surprise(self, rows: Ints, origin: Ints, end: Ints) -> Floats:
        """How much slower than expected the stretch was; 0 where that is unknown."""
        typical = self.standard.typical_seconds
        slowness = self.slowness(rows, origin)
        expected = (typical[end] - typical[origin]) * np.where(slowness > 0, slowness, 1)
        taken = self.reached[rows, end] - self.reached[rows, origin]
        surprise = np.log(np.maximum(taken, ROUNDING_SECONDS) / np.maximum(expected, 1))
        return np.where(np.isnan(surprise), 0, surprise)


def _blame(legs: _Legs, suspects: Ints) -> Verdicts:
    """Explain each runner's splits with the fewest doubts: a shortest path through them.

    A wrong time spoils the legs on both sides of it, so the path steps over it. After a real delay
    all later times are late too, so the path goes through it and doubts that one split.
    """
    rows = suspects[:, None]
    timed = ~np.isnan(legs.reached[suspects])
    count, width = timed.shape
    each = np.arange(count)
    dropped = np.cumsum(timed * np.where(legs.confirmed[suspects], DROPPED_CONFIRMED_COST, 1), 1)
    cost = np.where(timed, 0.0, np.inf)
    came_from = np.zeros((count, width), dtype=np.intp)
    for point in np.flatnonzero(timed.any(axis=0))[1:].tolist():
        there = np.flatnonzero(timed[:, point])
        origins, end = np.arange(point), np.array([point])
        verdicts = legs.verdicts(suspects[there, None], origins, end)
        step = np.where(verdicts == Verdict.BACKWARDS, BACKWARDS_COST, verdicts != Verdict.FINE)
        # Between explanations with equally many doubts, the steadier run wins.
        surprise = legs.log_surprise(suspects[there, None], origins, end)
        step = step + np.minimum(np.abs(surprise), 5) / 100
        earlier = dropped[there, :point]
        total = cost[there, :point] + step + earlier[:, -1:] - earlier
        came_from[there, point] = total.argmin(axis=1)
        cost[there, point] += total.min(axis=1)

    # With nothing else to go by, the earlier of two clashing splits stands.
    last = (cost + dropped[:, -1:] - dropped).argmin(axis=1)
    on_path = np.zeros((count, width), dtype=bool)
    while last.any():
        on_path[each, last] = True
        last = came_from[each, last]
    on_path[:, 0] = True

    points = np.arange(1, width)
    before = latest_point(np.where(on_path, 0.0, np.nan))[:, :-1]
    verdicts = legs.verdicts(rows, before, points)
    # A split may be stepped over for its clash with a later one, though its own leg is in bounds.
    unexplained = (timed & ~on_path)[:, 1:] & (verdicts == Verdict.FINE)
    later = np.where(on_path, legs.reached[suspects], np.inf)[:, ::-1]
    next_seconds = np.minimum.accumulate(later, axis=1)[:, ::-1]
    overtakes = (legs.left[suspects] > next_seconds)[:, 1:]
    verdicts[unexplained] = np.where(overtakes, Verdict.BACKWARDS, Verdict.TOO_SLOW)[unexplained]
    return verdicts

"""The shape of a course in time: when a typical runner reaches each point."""

import numpy as np

from ml.forecast.race import Floats

# Riegel's law: time grows as a power of distance. Roads are near 1.05 and mountains near 1.15.
FATIGUE_EXPONENT = 1.1
# Stands in only until anyone has a time: 10 km in 75 minutes.
NOMINAL_SECONDS_AT_1_KM = 360.0
# A first point that the field passes this soon is the start line, not the end of a leg.
START_LINE_SECONDS = 120.0
# However easy its terrain, a leg takes at least this share of what its distance suggests.
FAST_SHARE_UNKNOWN_LEG = 0.25
# In a large field, a few wrong times reach a point before the leader does. Impossible ones set no
# standard while they are under this share of the field. Past it, the distance is what is wrong.
STRAY_SHARE = 0.01


def median(values: Floats) -> float:
    """A tenth of the cost of np.median on short arrays, of which a forecast takes hundreds."""
    ordered = np.sort(values)
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def typical_seconds(reached_seconds: Floats, km: Floats, least_runners: int) -> Floats:
    """A typical runner's time at each point, rising. NaN at the start line and where unknown.

    Each runner is compared with their own earlier time, since the plain median at a point that
    only the leaders have reached would be a leader's time. Points with too few runners are placed
    by distance.
    """
    typical = np.full(len(km), np.nan)
    slowness, before = np.full(len(reached_seconds), np.nan), 0
    for point, seconds in enumerate(reached_seconds.T):
        if point == 0 and _is_start_line(seconds, km[0]):
            km = np.r_[np.nan, km[1:]]
            continue
        timed = seconds > 0
        votes = seconds[timed] / slowness[timed]
        is_linked = not np.isnan(votes).all()
        votes = votes[~np.isnan(votes)] if is_linked else seconds[timed]
        if not is_linked and len(votes) >= least_runners and km[point] > 0:
            # Only an earlier edition got here, and only this year's front was timed before here.
            # The two are not alike, so distance places those points better.
            typical[:point][km[:point] > 0] = np.nan
        impossible = votes < _soonest_seconds(typical, km, before, point)
        if impossible.sum() < STRAY_SHARE * np.count_nonzero(~np.isnan(slowness)):
            votes = votes[~impossible]
        if len(votes) >= least_runners:
            typical[point], before = median(votes), point
            slowness[timed] = seconds[timed] / typical[point]
    typical = _placed_by_distance(typical, km)
    # Two points at one place, or one timed for a few odd runners, must still make a leg.
    order = np.arange(len(km))
    return np.where(np.isnan(typical), np.nan, np.fmax.accumulate(typical - order) + order)


def _soonest_seconds(typical: Floats, km: Floats, before: int, point: int) -> float:
    """Going by distance from the last point that has a typical time. NaN if that cannot be."""
    if not km[before] > 0:
        return np.nan
    growth = max(km[point] / km[before], 1) ** FATIGUE_EXPONENT - 1
    return typical[before] * (1 + FAST_SHARE_UNKNOWN_LEG * growth)


def _is_start_line(seconds: Floats, km: float) -> bool:
    if not np.isnan(km):
        return km <= 0
    timed = seconds[~np.isnan(seconds)]
    return len(timed) > 0 and median(timed) < START_LINE_SECONDS


def _placed_by_distance(typical: Floats, km: Floats) -> Floats:
    effort = np.where(km > 0, km, np.nan) ** FATIGUE_EXPONENT
    seconds_per_effort = typical / effort
    anchors = ~np.isnan(seconds_per_effort)
    if anchors.any():
        rate = np.interp(effort, effort[anchors], seconds_per_effort[anchors])
        return np.where(np.isnan(typical), effort * rate, typical)
    # A nominal pace cannot be set beside real times at points whose distance is unknown.
    return effort * NOMINAL_SECONDS_AT_1_KM if np.isnan(typical).all() else typical

"""How hard a course is from point to point, going by its list alone, mistakes and all."""

from dataclasses import replace

import numpy as np

from ml.forecast.course import FATIGUE_EXPONENT
from ml.forecast.race import Course, Floats, Race

# Metres of climb, and of descent, that take as long as a level kilometre.
CLIMB_M_PER_KM = 100.0
DESCENT_M_PER_KM = 300.0
# No trail is steeper for a whole leg, so such a climb or descent is a slip.
STEEPEST_M_PER_KM = 400.0
# Beyond Riegel's law, pace slows by 1% with each hundredth of this, until runners begin to sleep.
TIRING_KM = 700.0
MOST_TIRING_KM = 300.0
# Early cut-offs are the more generous, so a typical time grows as this power of them.
CUTOFF_EXPONENT = 1.18
# Cut-offs hold what organisers know of the ground, and outvote distance by at most this logarithm.
CUTOFF_WEIGHT = 0.6
MOST_CUTOFF_DISAGREEMENT = 1.0


def without_slips(race: Race) -> Race:
    """Distances, climbs and cut-offs never fall along a course. Those that do are left out."""
    course = race.course
    cutoffs = np.where(course.cutoff_seconds > 0, course.cutoff_seconds, np.nan)
    course = replace(course, climb_m=_rising(course.climb_m), cutoff_seconds=_rising(cutoffs))
    return replace(race, km=_rising(race.km), given_course=course)


def _rising(values: Floats) -> Floats:
    """The most values that are in order, with NaN for the others."""
    given = np.flatnonzero(values >= 0)
    chains: list[list[int]] = []
    if (np.diff(values[given]) < 0).any():
        for point in given.tolist():
            before = (chain for chain in chains if values[chain[-1]] <= values[point])
            chains.append([*max(before, key=len, default=[]), point])
        given = np.array(max(chains, key=len))
    kept = np.full(len(values), np.nan)
    kept[given] = values[given]
    return kept


def effort_km(km: Floats, course: Course) -> Floats:
    """The level distance that would take as long to each point. NaN where `km` is."""
    placed = np.flatnonzero(km > 0)
    if not len(placed):
        return km
    level_km = level_equivalent_km(km, course)[placed]
    duration = level_km**FATIGUE_EXPONENT * np.exp(np.minimum(level_km, MOST_TIRING_KM) / TIRING_KM)
    effort = km.copy()
    effort[placed] = _towards_cutoffs(duration, course.cutoff_seconds[placed]) ** (
        1 / FATIGUE_EXPONENT
    )
    return effort


def level_equivalent_km(km: Floats, course: Course) -> Floats:
    """Distance so far, with climb and descent counted as distance."""
    placed = np.flatnonzero(km > 0)
    along, level_km = km[placed], km.copy()
    has_climb = ~np.isnan(course.climb_m[placed])
    if not has_climb.any():
        return level_km
    known_km, known_m = np.r_[0, along[has_climb]], np.r_[0, course.climb_m[placed][has_climb]]
    # Past the last climb that is given, the course is taken to be as hilly as before it.
    climb_m = np.interp(along, known_km, known_m) * np.maximum(along / known_km[-1], 1)
    leg_km = np.diff(along, prepend=0)
    up_m = np.minimum(np.diff(climb_m, prepend=0), STEEPEST_M_PER_KM * leg_km)
    down_m = up_m - np.diff(course.altitude_m[placed], prepend=np.nan)
    is_credible = np.abs(down_m) <= STEEPEST_M_PER_KM * leg_km
    down_m = np.where(is_credible, np.maximum(down_m, 0), up_m / 2)
    level_km[placed] = np.cumsum(leg_km + up_m / CLIMB_M_PER_KM + down_m / DESCENT_M_PER_KM)
    return level_km


def _towards_cutoffs(duration: Floats, cutoff_seconds: Floats) -> Floats:
    """Each stretch between two cut-offs moves towards the share of the time that they allow it."""
    ends = np.flatnonzero(~np.isnan(cutoff_seconds))
    if len(ends) < 2:
        return duration
    taken = np.diff(duration[ends], prepend=0)
    allowed = np.diff(cutoff_seconds[ends] ** CUTOFF_EXPONENT, prepend=0)
    # One cut-off may stand for several points in a row, and then says nothing of the way between.
    tells = (taken > 0) & (allowed > 0)
    ratios = np.log(allowed[tells] / taken[tells])
    shift = np.zeros(len(ends) + 1)
    shift[:-1][tells] = np.clip(
        ratios - np.median(ratios), -MOST_CUTOFF_DISAGREEMENT, MOST_CUTOFF_DISAGREEMENT
    )
    stretch = np.searchsorted(ends, np.arange(len(duration)))
    return np.cumsum(np.diff(duration, prepend=0) * np.exp(CUTOFF_WEIGHT * shift[stretch]))

"""A course as evenly spaced samples of its position, altitude and climb."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ml.route.gpx import Fixes

Floats = NDArray[np.float64]

MOST_SAMPLES = 2_000
# Ends this near to each other are one place, and a waypoint this near to the line is on it.
NEAR_KM = 0.3
_EARTH_RADIUS_KM = 6371.009
# Climb is summed over samples this far apart, and a rise or dip under the threshold is noise.
_STEP_KM, _CLIMB_THRESHOLD_M = 0.025, 10.0
_MOST_STEPS = 200_000
# Between two fixes, a rise of this much more than their distance apart is no slope.
_CLIFF_M = 30.0
# The usual rule in trail running: 100 m of climb takes as long as 1 km on the level.
_CLIMB_M_PER_KM = 100


def apart_km(one: ArrayLike, other: ArrayLike) -> Floats:
    """Along a great circle. The last axis of each starts with latitude and longitude."""
    here, there = (np.radians(np.asarray(each, float)[..., :2]) for each in (one, other))
    halves = np.sin((there - here) / 2) ** 2
    chord = halves[..., 0] + np.cos(here[..., 0]) * np.cos(there[..., 0]) * halves[..., 1]
    return 2 * _EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.clip(chord, 0, 1)))


def along_km(fixes: Fixes) -> Floats:
    return np.r_[0, np.cumsum(apart_km(fixes[:-1], fixes[1:]))]


@dataclass(frozen=True)
class Line:
    length_km: float
    latitude: Floats
    longitude: Floats  # unwrapped, so it passes 180 where the course does
    # Both are NaN throughout if the file has no altitudes. The climb counts from the start.
    altitude_m: Floats
    climb_m: Floats

    @classmethod
    def through(cls, fixes: Fixes) -> "Line":
        km = along_km(fixes)
        steps = np.linspace(0, km[-1], int(np.clip(km[-1] / _STEP_KM, 2, _MOST_STEPS)))
        samples = np.linspace(0, km[-1], min(len(steps), MOST_SAMPLES))
        altitude_m = climb_m = np.full(len(samples), np.nan)
        known = ~np.isnan(fixes[:, 2]) & ~_false_zeros(km, fixes[:, 2])
        # Planners without a height model write 0 everywhere.
        if known.mean() > 0.5 and fixes[known, 2].any():
            fine = np.interp(steps, km[known], fixes[known, 2])
            altitude_m, climb_m = (np.interp(samples, steps, each) for each in (fine, _climb(fine)))
        return cls(
            round(float(km[-1]), 3),
            np.interp(samples, km, fixes[:, 0]).round(5),
            np.interp(samples, km, np.unwrap(fixes[:, 1], period=360)).round(5),
            altitude_m.round(1),
            climb_m.round(1),
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Line":
        names = ("latitude", "longitude", "altitude_m", "climb_m")
        no_heights = [np.nan] * len(stored["latitude"])
        return cls(stored["length_km"], *(np.array(stored[name] or no_heights) for name in names))

    def as_json(self) -> dict[str, Any]:
        return {
            "length_km": self.length_km,
            "latitude": self.latitude.tolist(),
            "longitude": self.longitude.tolist(),
            "altitude_m": self.altitude_m.tolist() if self.has_heights else [],
            "climb_m": self.climb_m.tolist() if self.has_heights else [],
        }

    @cached_property
    def km(self) -> Floats:
        return np.linspace(0, self.length_km, len(self.latitude))

    @cached_property
    def positions(self) -> Floats:
        return np.column_stack([self.latitude, self.longitude])

    @cached_property
    def effort_km(self) -> Floats:
        return self.km + np.nan_to_num(self.climb_m) / _CLIMB_M_PER_KM

    @property
    def has_heights(self) -> bool:
        return not np.isnan(self.altitude_m[0])

    @property
    def is_loop(self) -> bool:
        return bool(apart_km(self.positions[0], self.positions[-1]) < NEAR_KM)

    def at(self, km: ArrayLike, values: Floats) -> Floats:
        """Any of the line's arrays at those distances. NaN gives NaN."""
        return np.interp(np.asarray(km, float), self.km, values)

    def reversed(self) -> "Line":
        descent_m = self.climb_m - (self.altitude_m - self.altitude_m[0])
        climb_m = (descent_m[-1] - descent_m[::-1]).round(1)
        back = (each[::-1] for each in (self.latitude, self.longitude, self.altitude_m))
        return Line(self.length_km, *back, climb_m)  # type: ignore[call-arg]

    def lapped(self, laps: int) -> "Line":
        def repeated(values: Floats, gain: float = 0) -> Floats:
            later = values[1:] + gain * np.arange(laps)[:, None]
            return np.r_[values[0], later.ravel()]

        return Line(
            self.length_km * laps,
            repeated(self.latitude),
            repeated(self.longitude),
            repeated(self.altitude_m),
            repeated(self.climb_m, self.climb_m[-1]),
        )


def _false_zeros(km: Floats, altitude_m: Floats) -> NDArray[np.bool_]:
    """A watch writes 0 until it has an altitude. A real stretch at sea level ends in no cliff."""
    is_zero = altitude_m == 0
    stretch = np.r_[0, np.cumsum(np.diff(is_zero))]
    is_cliff = np.abs(np.diff(altitude_m)) > _CLIFF_M + 1000 * np.diff(km)
    return is_zero & np.isin(stretch, np.r_[stretch[:-1][is_cliff], stretch[1:][is_cliff]])


def _climb(altitudes_m: Floats) -> Floats:
    level_m, levels_m = altitudes_m[0], []
    for altitude_m in altitudes_m.tolist():
        level_m = altitude_m if abs(altitude_m - level_m) >= _CLIMB_THRESHOLD_M else level_m
        levels_m.append(level_m)
    return np.r_[0, np.cumsum(np.maximum(np.diff(levels_m), 0))]

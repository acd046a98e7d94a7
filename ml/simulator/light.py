"""The sun, the sky and the weather at an hour of the race.

Light is linear RGB, in units of the noon sun.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

# Gran Canaria in early March. The sun rises at 07:06 and sets at 18:34.
_LATITUDE, _DECLINATION = math.radians(28.0), math.radians(-7.0)
_NOON_HOUR = 12.83
_EXTINCTION = np.array((0.1, 0.15, 0.25))  # for each atmosphere that the sunlight crosses
# The sun's elevation in degrees, and log10 of the light from a clear sky.
_SKYLIGHT = (
    (-14, -9, -6, -3, 0, 4, 10, 25, 55),
    (-6.0, -5.3, -4.3, -3.1, -2.1, -1.5, -1.1, -0.8, -0.66),
)
_CLEAR_TINT, _CLOUDY_TINT = np.array((0.8, 1.0, 1.36)), np.array((0.95, 1.0, 1.08))
# Checkpoints switch their floodlight on when the sun is lower than this.
_FLOODLIGHT_DEGREES = 1.0


@dataclass(frozen=True)
class Weather:
    seed: int
    cloud: float  # the mean share of the sky that is covered


@dataclass(frozen=True)
class Light:
    hours: float  # since midnight before the start
    cover: float  # the share of the sky under cloud
    sunshine: float  # 0 while a cloud hides the sun, and 1 in the clear
    haze: float  # 1 on an ordinary day
    seed: int  # decides the shapes of the clouds

    @cached_property
    def sun(self) -> np.ndarray:
        """The direction of the sun, as east, up and north."""
        angle = math.radians(15 * (self.hours - _NOON_HOUR))
        along, out = math.sin(_DECLINATION), math.cos(_DECLINATION)
        sin, cos = math.sin(_LATITUDE), math.cos(_LATITUDE)
        across = out * math.cos(angle)
        return np.array(
            (-out * math.sin(angle), sin * along + cos * across, cos * along - sin * across)
        )

    @cached_property
    def sun_degrees(self) -> float:
        return math.degrees(math.asin(self.sun[1]))

    @cached_property
    def is_floodlit(self) -> bool:
        return self.sun_degrees < _FLOODLIGHT_DEGREES

    @cached_property
    def sunlight(self) -> np.ndarray:
        """On a surface that faces the sun."""
        return self.sunshine * self._above_the_clouds

    @cached_property
    def skylight(self) -> np.ndarray:
        """On level ground."""
        clear = 10 ** np.interp(self.sun_degrees, *_SKYLIGHT)
        scattered = 0.3 * self.cover * self._above_the_clouds[1] * max(self.sun[1], 0.0)
        tint = _CLEAR_TINT + self.cover * (_CLOUDY_TINT - _CLEAR_TINT)
        return tint * (clear * (1 - 0.5 * self.cover**2) + scattered)

    @cached_property
    def _above_the_clouds(self) -> np.ndarray:
        atmospheres = self.haze / (max(self.sun[1], 0.0) + 0.04)
        return 1.15 * np.exp(-atmospheres * _EXTINCTION) * np.clip(self.sun_degrees / 3, 0, 1)

    def towards_sun(self, bearing: float) -> np.ndarray:
        """In the axes of a camera that looks `bearing` radians east of north."""
        (east, up, north), sin, cos = self.sun, math.sin(bearing), math.cos(bearing)
        return np.array((east * cos - north * sin, up, east * sin + north * cos))


FIXED_LIGHT = Light(hours=13.5, cover=0.4, sunshine=0.6, haze=1.0, seed=0)


def light_at(weather: Weather, place_seed: int, hours: float) -> Light:
    """Cloud thickens and thins over hours everywhere, and passes each place in minutes."""
    drift = (
        0.9
        * _wander((weather.seed, 0), hours / 2.5)
        * math.sqrt(weather.cloud * (1 - weather.cloud))
    )
    cover = float(np.clip(weather.cloud + 0.6 * drift, 0, 1))
    gap = (1 + math.erf(_wander((weather.seed, place_seed), hours * 8) / math.sqrt(2))) / 2
    sunshine = float(np.clip((1.25 * gap - 1.25 * cover) / 0.25 + 1 - cover, 0, 1))
    haze = math.exp(0.25 * _wander((weather.seed, 1), hours / 12))
    return Light(hours, cover, sunshine, haze, seed=(weather.seed + place_seed) % 2**63)


def _wander(seeds: tuple[int, int], position: float) -> float:
    """A smooth random curve of deviation 1, which forgets itself in a step of 1."""
    knot, share = divmod(position, 1)
    here, there = (np.random.default_rng([*seeds, int(knot) + n]).normal() for n in (0, 1))
    turn = math.pi / 2 * share
    return here * math.cos(turn) + there * math.sin(turn)


class Illumination(NamedTuple):
    """The light at one spot as the camera records it, where 1 shows a surface in its own colour."""

    ambient: np.ndarray
    beams: np.ndarray  # (2, 3): the colours of the sun and the floodlight
    towards: np.ndarray  # (2, 3): their directions

    def gains(self, normals: np.ndarray, facing: np.ndarray) -> np.ndarray:
        """(n, 3) to multiply the colours of n surfaces by."""
        # Darker edges make a limb look round even in flat light.
        openness = (0.6 + 0.32 * facing + 0.16 * normals[:, 1]) ** 2
        direct = np.maximum(normals @ self.towards.T, 0.0) @ self.beams
        return np.sqrt(openness[:, None] * self.ambient + direct)

    def shadow(self) -> tuple[np.ndarray, float]:
        """Towards the light that casts a shadow, and the share of brightness that it takes."""
        on_ground = self.beams[:, 1] * np.maximum(self.towards[:, 1], 0.0)
        darkness = 1 - math.sqrt(1 - on_ground.max() / (on_ground.sum() + self.ambient[1]))
        if darkness < 0.12:
            # In flat light there is only a patch underfoot.
            return np.array((0.0, 1.0, 0.0)), 0.2
        return self.towards[on_ground.argmax()], darkness

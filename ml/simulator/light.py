"""The light at an hour of the day."""

import math
from dataclasses import dataclass

import numpy as np

Triple = tuple[float, float, float]

SUNRISE_HOUR, SUNSET_HOUR = 6.5, 19.0

# Hour, gain on each of R, G and B, the sky overhead, and the sky at the horizon. Night is no
# darker than twilight, as with a camera that raises its gain.
_NIGHT = ((0.52, 0.56, 0.72), (22, 30, 68), (66, 70, 112))
_DAY = (
    (5.5, *_NIGHT),
    (7.0, (0.72, 0.70, 0.80), (76, 96, 156), (232, 178, 168)),
    (9.0, (0.90, 0.92, 0.98), (104, 152, 214), (212, 220, 230)),
    (12.5, (1.08, 1.07, 1.03), (74, 140, 226), (190, 216, 240)),
    (15.5, (1.06, 0.97, 0.84), (90, 140, 204), (226, 220, 200)),
    (17.5, (1.00, 0.82, 0.64), (98, 116, 170), (252, 192, 122)),
    (19.0, (0.72, 0.62, 0.64), (52, 56, 112), (214, 118, 92)),
    (20.5, *_NIGHT),
)


@dataclass(frozen=True)
class Light:
    gain: Triple
    zenith: Triple
    horizon: Triple
    towards_sun: Triple
    sunshine: float  # from 0 (no shadows) to 1

    @property
    def noise_sigma(self) -> float:
        """Sensor noise in grey levels, which grows as the light fails."""
        return 2.0 / self.gain[1]


def light_at(clock_hours: float) -> Light:
    hours, *columns = zip(*_DAY, strict=True)
    gain, zenith, horizon = (_blend(clock_hours, hours, column) for column in columns)
    # The sun crosses behind the camera, so that faces and bibs are lit.
    day = float(np.interp(clock_hours, (SUNRISE_HOUR, SUNSET_HOUR), (0.0, 1.0)))
    height = math.sin(math.pi * day)
    elevation, bearing = math.radians(24 + 36 * height), math.radians(150 * (0.5 - day))
    towards_sun = (
        math.cos(elevation) * math.sin(bearing),
        math.sin(elevation),
        -math.cos(elevation) * math.cos(bearing),
    )
    return Light(gain, zenith, horizon, towards_sun, sunshine=min(1.0, 2 * height))


def _blend(hour: float, hours: tuple[float, ...], colours: tuple[Triple, ...]) -> Triple:
    red, green, blue = (float(np.interp(hour, hours, channel)) for channel in np.array(colours).T)
    return red, green, blue

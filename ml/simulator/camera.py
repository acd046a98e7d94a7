"""The fixed camera. The world is in metres: x to the right, y up, z away from the lens."""

from typing import NamedTuple

import cv2
import numpy as np

WIDTH_PX, HEIGHT_PX = 640, 360
FPS = 25
FOCAL_PX = 900.0
HORIZON_PX = 138
LENS_HEIGHT_M = 1.3


class Aim(NamedTuple):
    """How far the picture has moved from where the camera was meant to point."""

    right_px: float
    down_px: float
    roll_degrees: float

    @property
    def matrix(self) -> np.ndarray:
        roll = cv2.getRotationMatrix2D((WIDTH_PX / 2, HEIGHT_PX / 2), self.roll_degrees, 1.0)
        return roll + np.array([(0, 0, self.right_px), (0, 0, self.down_px)])


LEVEL = Aim(0.0, 0.0, 0.0)
_HOURS_BETWEEN_NUDGES = 3.0
_SET_UP_SPREAD, _NUDGE_SPREAD = (6.0, 3.0, 0.5), (3.5, 2.0, 0.3)


def aim_at(seed: int, hours: float) -> Aim:
    """A camera is set up a little askew, and now and then somebody knocks its tripod."""
    rng = np.random.default_rng([seed, 2])
    set_up = rng.normal(0.0, _SET_UP_SPREAD)
    knocked_hours = rng.exponential(_HOURS_BETWEEN_NUDGES, 64).cumsum()
    nudges = rng.normal(0.0, _NUDGE_SPREAD, (65, 3))
    return Aim(*(set_up + nudges[np.searchsorted(knocked_hours, hours)]).tolist())


def project(points_m: np.ndarray, aim: Aim = LEVEL) -> np.ndarray:
    """(..., 3) in the world to (..., 2) in the frame."""
    scale = FOCAL_PX / points_m[..., 2]
    x = WIDTH_PX / 2 + points_m[..., 0] * scale
    y = HORIZON_PX + (LENS_HEIGHT_M - points_m[..., 1]) * scale
    matrix = aim.matrix
    return np.stack([x, y], axis=-1) @ matrix[:, :2].T + matrix[:, 2]


def ground_seen() -> tuple[np.ndarray, np.ndarray]:
    """The x and z of the ground at every pixel below the horizon."""
    rows, columns = np.mgrid[1 : HEIGHT_PX - HORIZON_PX + 1, :WIDTH_PX].astype(np.float32)
    z_m = FOCAL_PX * LENS_HEIGHT_M / rows
    return (columns - WIDTH_PX / 2) * z_m / FOCAL_PX, z_m

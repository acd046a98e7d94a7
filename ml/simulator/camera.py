"""The fixed camera. The world is in metres: x to the right, y up, z away from the lens."""

import numpy as np

WIDTH_PX, HEIGHT_PX = 640, 360
FPS = 25
FOCAL_PX = 900.0
HORIZON_PX = 138
LENS_HEIGHT_M = 1.3


def project(points_m: np.ndarray) -> np.ndarray:
    """(..., 3) in the world to (..., 2) in the frame."""
    scale = FOCAL_PX / points_m[..., 2]
    x = WIDTH_PX / 2 + points_m[..., 0] * scale
    y = HORIZON_PX + (LENS_HEIGHT_M - points_m[..., 1]) * scale
    return np.stack([x, y], axis=-1)


def ground_seen() -> tuple[np.ndarray, np.ndarray]:
    """The x and z of the ground at every pixel below the horizon."""
    rows, columns = np.mgrid[1 : HEIGHT_PX - HORIZON_PX + 1, :WIDTH_PX].astype(np.float32)
    z_m = FOCAL_PX * LENS_HEIGHT_M / rows
    return (columns - WIDTH_PX / 2) * z_m / FOCAL_PX, z_m

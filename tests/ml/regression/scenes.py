"""Made-up scene vectors: posts whose shadows turn, under cloud and an automatic exposure.

They are drawn straight onto the scene's cells, and share nothing with the simulator.
"""

import cv2
import numpy as np

from ml.encoders import scene

_START_HOUR, _SUNRISE_HOUR, _SUNSET_HOUR = 23, 7, 19
_DOWN, _ACROSS = np.mgrid[: scene.CELLS[1], : scene.CELLS[0]].astype(np.float32)


def _smooth_noise(rng, cells):
    return cv2.resize(rng.normal(size=(cells, cells)).astype(np.float32), scene.CELLS)


def made_up_scene(point, crt_seconds, weather=0, aim=(0, 0), start_hour=_START_HOUR):
    """`weather` is a seed. `aim` moves the camera, in cells. It is also nudged after noon."""
    place, sky = np.random.default_rng([1, point]), np.random.default_rng([2, point, weather])
    own = np.random.default_rng([3, point, weather, int(crt_seconds)])
    hour = (start_hour + crt_seconds / 3600) % 24
    angle = np.pi * (hour - _SUNRISE_HOUR) / (_SUNSET_HOUR - _SUNRISE_HOUR)
    height, day = max(np.sin(angle), 0), np.clip(4 * np.sin(angle) + 0.5, 0, 1)
    sun = height**0.5 / (1 + np.exp(3 * np.sin(hour * sky.uniform(1, 9, 3) + weather).sum() - 2))
    lit = np.ones_like(_DOWN)
    for x, y in place.uniform((4, 14), (60, 26), (6, 2)):
        along = (_ACROSS - x) * np.cos(angle) + (_DOWN - y) * np.sin(angle)
        beside = (_DOWN - y) * np.cos(angle) - (_ACROSS - x) * np.sin(angle)
        lit *= 1 - np.exp(-((beside / 1.2) ** 2)) * (along > 0) * (along < 5 / (height + 0.3))
    picture = np.exp(0.3 * _smooth_noise(place, 6) + 0.3 * _smooth_noise(place, 24))
    picture *= day * (0.4 + sun * lit) + 0.004
    picture[:10] = (day * (1.2 + 0.15 * _smooth_noise(own, 5)) + 0.002)[:10]
    picture += 0.02 * np.exp(-((_ACROSS - own.uniform(20, 44)) ** 2 + (_DOWN - 28) ** 2) / 40)
    nudge = np.add(aim, sky.normal(0, 0.5, 2) * (hour > sky.uniform(12, 16)))
    picture = cv2.warpAffine(
        picture.astype(np.float32),
        np.c_[np.eye(2), nudge],
        scene.CELLS,
        borderMode=cv2.BORDER_REFLECT,
    )
    exposed = 120 * (picture.clip(min=0) / (picture.mean() + 0.1) * own.uniform(0.9, 1.1)) ** 0.5
    tint = 8 * sun * (1 - height) * np.array([1, -1]) + own.normal(0, 1, 2)
    colour = np.tile(tint * exposed.mean() / 120, scene.COLOUR_CELLS[0] * scene.COLOUR_CELLS[1])
    return np.r_[(exposed + own.normal(0, 0.5, exposed.shape)).ravel(), colour].astype(np.float32)


def made_up_scenes(labels, **conditions):
    pairs = zip(labels.points, labels.crt_seconds, strict=True)
    return np.array([made_up_scene(*pair, **conditions) for pair in pairs])

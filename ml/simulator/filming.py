"""Turning a scene into frames, and into the truth about them."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from ml.simulator.backdrop import Backdrop, light_scenery
from ml.simulator.camera import FOCAL_PX, HEIGHT_PX, WIDTH_PX
from ml.simulator.figure import draw_figure, draw_headlamp, draw_shadow, figure_box
from ml.simulator.scene import Actor, Scene
from ml.simulator.sprite import Sprite, paste

NOISE_SLACK_PX = 64
# Someone who stands moves so little that one drawing serves this many frames.
_STANDING_FRAMES = 3
# The share of its error that automatic exposure corrects in a frame.
_EXPOSURE_RATE = 0.08
# A person whose middle is this far outside the picture cannot be seen in it.
_OUT_OF_SHOT_M = 1.2

# A sprite, and its distance from the camera.
Layer = tuple[float, Sprite]


class Sensor:
    """Lays sprites over a backdrop, and exposes and adds grain to one frame after another."""

    def __init__(self, backdrop: Backdrop, seed: int) -> None:
        self._backdrop = backdrop
        self._signpost = (backdrop.scenery.layout.signpost_m[1], backdrop.signpost())
        self._noise = _grain(seed, backdrop.noise_sigma)
        self._empty_grey = _metered(backdrop.rgb)
        self._gain = 1.0

    def frame(self, layers: Iterable[Layer]) -> np.ndarray:
        frame = self._backdrop.rgb.copy()
        for _, sprite in sorted([self._signpost, *layers], key=lambda layer: -layer[0]):
            paste(frame, sprite)
        # Dark clothes that fill the picture brighten all of it, and a headlamp dims it.
        self._gain += _EXPOSURE_RATE * ((self._empty_grey / _metered(frame)) ** 0.7 - self._gain)
        return cv2.addWeighted(frame, self._gain, next(self._noise), 1.0, -128.0)


def film(scene: Scene) -> Iterator[np.ndarray]:
    """Yield the scene's RGB frames, (360, 640, 3) uint8 at 25 fps."""
    backdrop = light_scenery(scene.scenery, scene.light, scene.aim)
    sensor, actors = Sensor(backdrop, scene.noise_seed), scene.runners + scene.bystanders
    drawn: dict[int, list[Layer]] = {}
    for number, seconds in enumerate(scene.frame_seconds):
        for index, actor in enumerate(actors):
            if actor.gait or number % _STANDING_FRAMES == 0:
                drawn[index] = actor_layers(actor, seconds, backdrop)
        yield sensor.frame(layer for layers in drawn.values() for layer in layers)


def actor_layers(actor: Actor, seconds: float, backdrop: Backdrop) -> list[Layer]:
    figure, aim = actor.figure(backdrop.scenery.trail, seconds), backdrop.aim
    x_m, z_m = figure.spot_m
    if abs(x_m) > z_m * WIDTH_PX / 2 / FOCAL_PX + _OUT_OF_SHOT_M:
        return []
    light = backdrop.illumination(figure.spot_m)
    layers = [(np.inf, draw_shadow(figure, light, aim)), (z_m, draw_figure(figure, light, aim))]
    if actor.headlamp:
        layers.append((np.inf, backdrop.pool_of_light(figure.spot_m, figure.forward)))
        layers.append((z_m - 0.01, draw_headlamp(figure, backdrop.darkness, aim)))
    return layers


def true_boxes(scene: Scene, actor: Actor) -> np.ndarray:
    """(frames, 4) left, top, right and bottom, with hidden parts, and cut off at the frame."""
    figures = (actor.figure(scene.scenery.trail, seconds) for seconds in scene.frame_seconds)
    boxes = [figure_box(figure, scene.aim) for figure in figures]
    return np.clip(boxes, 0, (WIDTH_PX, HEIGHT_PX) * 2)


def _metered(frame: np.ndarray) -> float:
    return float(frame[::8, ::8, 1].mean()) + 16


def _grain(seed: int, sigma: float) -> Iterator[np.ndarray]:
    """Endless frames of grain around 128: windows on one sheet, as fresh noise is slow to draw."""
    rng = np.random.default_rng(seed)
    grain = rng.standard_normal((HEIGHT_PX + NOISE_SLACK_PX, WIDTH_PX + NOISE_SLACK_PX), np.float32)
    sheet = cv2.cvtColor(cv2.convertScaleAbs(grain, alpha=sigma, beta=128), cv2.COLOR_GRAY2RGB)
    while True:
        top, left = rng.integers(NOISE_SLACK_PX, size=2)
        yield sheet[top : top + HEIGHT_PX, left : left + WIDTH_PX]

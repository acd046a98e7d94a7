"""Turning a scene into frames, and into the truth about them."""

from collections.abc import Iterator

import cv2
import numpy as np

from ml.simulator.camera import HEIGHT_PX, WIDTH_PX
from ml.simulator.figure import draw_figure, draw_shadow, figure_box
from ml.simulator.scene import Actor, Scene
from ml.simulator.scenery import SIGNPOST_Z_M, backdrop, lit
from ml.simulator.sprite import paste

NOISE_SLACK_PX = 64


def film(scene: Scene) -> Iterator[np.ndarray]:
    """Yield the scene's RGB frames, (360, 640, 3) uint8 at 25 fps."""
    background = backdrop(scene.scenery, scene.light)
    signpost = lit(scene.scenery.signpost, scene.light)
    noise = sensor_noise(scene.noise_seed, scene.light.noise_sigma)
    for seconds in scene.frame_seconds:
        frame = background.copy()
        layers = [(SIGNPOST_Z_M, signpost)]
        for actor in scene.runners + scene.bystanders:
            figure = actor.figure(scene.scenery.trail, seconds)
            paste(frame, draw_shadow(figure, scene.light))
            layers.append((figure.vertices_m[:, 2].mean(), draw_figure(figure, scene.light)))
        for _, sprite in sorted(layers, key=lambda layer: -layer[0]):
            paste(frame, sprite)
        yield cv2.addWeighted(frame, 1.0, next(noise), 1.0, -128.0)


def true_boxes(scene: Scene, actor: Actor) -> np.ndarray:
    """(frames, 4) left, top, right and bottom, with hidden parts, and cut off at the frame."""
    figures = (actor.figure(scene.scenery.trail, seconds) for seconds in scene.frame_seconds)
    return np.clip([figure_box(figure) for figure in figures], 0, (WIDTH_PX, HEIGHT_PX) * 2)


def sensor_noise(seed: int, sigma: float) -> Iterator[np.ndarray]:
    """Endless frames of grain around 128: windows on one sheet, as fresh noise is slow to draw."""
    rng = np.random.default_rng(seed)
    grain = rng.standard_normal((HEIGHT_PX + NOISE_SLACK_PX, WIDTH_PX + NOISE_SLACK_PX), np.float32)
    sheet = cv2.cvtColor(cv2.convertScaleAbs(grain, alpha=sigma, beta=128), cv2.COLOR_GRAY2RGB)
    while True:
        top, left = rng.integers(NOISE_SLACK_PX, size=2)
        yield sheet[top : top + HEIGHT_PX, left : left + WIDTH_PX]

"""Filming a raw recording: one unbroken take, in failing light."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from ml.simulator.camera import FOCAL_PX, FPS, project
from ml.simulator.figure import Figure, draw_figure, draw_shadow, figure_box
from ml.simulator.filming import sensor_noise
from ml.simulator.light import Light, light_at
from ml.simulator.recording import Crossing, RawRecording
from ml.simulator.scene import Actor, marshal_at
from ml.simulator.scenery import SIGNPOST_Z_M, Trail, backdrop, lit, paint_scenery
from ml.simulator.sprite import Sprite, paste
from ml.simulator.writing import write_frames

# The light is mixed afresh this often, and a marshal's fidgeting repeats.
LIGHT_FRAMES = 60 * FPS
_FIDGET_FRAMES = 4 * FPS
_GLARE_M = 0.3

Layer = tuple[float, Sprite]


def write_recording(
    recording: RawRecording, path: Path, start_seconds: float = 0, stop_seconds: float | None = None
) -> None:
    """Write the recording, or one of the files that a camera cut it into."""
    stop_seconds = recording.seconds if stop_seconds is None else stop_seconds
    frames = film_recording(recording, range(round(start_seconds * FPS), round(stop_seconds * FPS)))
    write_frames(frames, path, camera_tags(recording, start_seconds))


def camera_tags(recording: RawRecording, start_seconds: float = 0) -> dict[str, str]:
    stamp = np.datetime64(round(recording.camera_time.timestamp() + start_seconds), "s")
    return {"creation_time": f"{stamp}Z"}


def film_recording(recording: RawRecording, numbers: Iterable[int]) -> Iterator[np.ndarray]:
    scenery = paint_scenery(recording.point.seed, recording.point.name)
    trail = scenery.trail
    first = marshal_at(recording.point, trail, phase_seconds=0)
    second = marshal_at(replace(recording.point, seed=recording.point.seed + 1), trail, 7)
    # The second stands on the camera's side of the trail, so that everyone passes behind them.
    marshals = (first, replace(second, along_m=-7.0, across_m=trail.side * 1.15))

    @lru_cache(maxsize=_FIDGET_FRAMES)
    def standing(pose: int, light: Light) -> list[Layer]:
        figures = (marshal.figure(trail, pose / FPS) for marshal in marshals)
        return [layer for figure in figures for layer in _layers(figure, light)]

    lit_at = None
    for number in numbers:
        seconds = number / FPS
        if lit_at != number - number % LIGHT_FRAMES:
            lit_at = number - number % LIGHT_FRAMES
            share = lit_at / FPS / recording.seconds
            light = light_at(float(np.interp(share, (0, 1), recording.light_hours)))
            background, signpost = backdrop(scenery, light), lit(scenery.signpost, light)
            noise = sensor_noise(recording.point.seed + number, light.noise_sigma)
        to_and_fro = abs(number % (2 * _FIDGET_FRAMES - 2) - _FIDGET_FRAMES + 1)
        layers = [(SIGNPOST_Z_M, signpost), *standing(to_and_fro, light)]
        for crossing in recording.crossings:
            if crossing.enters_seconds < seconds < crossing.leaves_seconds:
                layers += _runner_layers(crossing, trail, seconds, light)
        frame = background.copy()
        for _, sprite in sorted(layers, key=lambda layer: -layer[0]):
            paste(frame, sprite)
        yield cv2.addWeighted(frame, 1.0, next(noise), 1.0, -128.0)


def _layers(figure: Figure, light: Light) -> list[Layer]:
    """Sprites, each with its distance from the camera."""
    distance_m = float(figure.vertices_m[:, 2].mean())
    return [(np.inf, draw_shadow(figure, light)), (distance_m, draw_figure(figure, light))]


def crossing_boxes(recording: RawRecording, crossing: Crossing, seconds: np.ndarray) -> np.ndarray:
    """The person's true box at each of these instants, with hidden parts."""
    trail = paint_scenery(recording.point.seed, recording.point.name).trail
    return np.array([figure_box(_figure(crossing, trail, instant)) for instant in seconds])


def _figure(crossing: Crossing, trail: Trail, seconds: float) -> Figure:
    bib = None if crossing.bib_hidden else crossing.runner.bib
    actor = Actor(crossing.runner.look, bib, crossing.gait, 0, crossing.across_m, crossing.seconds)
    return actor.figure(trail, seconds - crossing.seconds)


def _runner_layers(crossing: Crossing, trail: Trail, seconds: float, light: Light) -> list[Layer]:
    figure = _figure(crossing, trail, seconds)
    layers = _layers(figure, light)
    if crossing.headlamp:
        layers.append((layers[-1][0] - 0.01, _glare(figure)))
    return layers


def _glare(figure: Figure) -> Sprite:
    """A lamp on the forehead, and its bloom in the lens."""
    lamp_m = figure.vertices_m[figure.vertices_m[:, 1].argmax()] - (0.0, 0.06, 0.08)
    radius_px = round(_GLARE_M * FOCAL_PX / lamp_m[2])
    reach = np.hypot(*np.mgrid[-1 : 1 : 2j * radius_px, -1 : 1 : 2j * radius_px])
    glow = np.clip(1.6 * np.exp(-((reach / 0.16) ** 2)) + 0.5 * (1 - reach).clip(0) ** 2, 0, 1)
    left, top = project(lamp_m).astype(int) - radius_px
    return Sprite((glow[..., None] * (255, 250, 230, 255)).astype(np.uint8), left, top)

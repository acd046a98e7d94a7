"""Filming a raw recording: one unbroken take, in failing light."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ml.simulator.backdrop import Backdrop, light_scenery
from ml.simulator.camera import FPS, Aim, aim_at
from ml.simulator.figure import figure_box
from ml.simulator.filming import Layer, Sensor, actor_layers
from ml.simulator.light import light_at
from ml.simulator.recording import Crossing, RawRecording
from ml.simulator.scene import Actor, marshal_at, scenery_of
from ml.simulator.writing import write_frames

# The light and the camera's aim are taken afresh this often, and a marshal's fidgeting repeats.
LIGHT_FRAMES = 60 * FPS
_FIDGET_FRAMES = 4 * FPS
# Further from the mat than any clip reaches, one drawing of a person serves several frames.
_FAR_SECONDS, _FAR_FRAMES = 7.0, 3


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
    point, scenery = recording.point, scenery_of(recording.point)
    first = marshal_at(point.crew_seed, scenery.layout, phase_seconds=0)
    second = marshal_at(point.crew_seed + 1, scenery.layout, phase_seconds=7)
    # The second stands on the camera's side of the trail, so that everyone passes behind them.
    marshals = (first, replace(second, along_m=-7.0, across_m=scenery.trail.side * 1.15))

    @lru_cache(maxsize=_FIDGET_FRAMES)
    def standing(pose: int, backdrop: Backdrop) -> list[Layer]:
        return [layer for each in marshals for layer in actor_layers(each, pose / FPS, backdrop)]

    @lru_cache(maxsize=32)
    def passing(index: int, number: int, backdrop: Backdrop) -> list[Layer]:
        crossing = recording.crossings[index]
        return actor_layers(_actor(crossing), number / FPS - crossing.seconds, backdrop)

    lit_at = None
    for number in numbers:
        seconds = number / FPS
        if lit_at != number // LIGHT_FRAMES:
            lit_at = number // LIGHT_FRAMES
            light = light_at(recording.weather, point.seed, _hours(recording, seconds))
            backdrop = light_scenery(scenery, light, _aim(recording, seconds))
            sensor = Sensor(backdrop, point.seed + number)
        to_and_fro = abs(number % (2 * _FIDGET_FRAMES - 2) - _FIDGET_FRAMES + 1)
        layers = list(standing(to_and_fro, backdrop))
        for index, crossing in enumerate(recording.crossings):
            if crossing.enters_seconds < seconds < crossing.leaves_seconds:
                is_far = crossing.seconds - seconds > _FAR_SECONDS
                layers += passing(index, number - is_far * (number % _FAR_FRAMES), backdrop)
        yield sensor.frame(layers)


def crossing_boxes(recording: RawRecording, crossing: Crossing, seconds: np.ndarray) -> np.ndarray:
    """The person's true box at each of these instants, with hidden parts."""
    actor, trail = _actor(crossing), scenery_of(recording.point).trail
    return np.array(
        [
            figure_box(actor.figure(trail, instant - crossing.seconds), _aim(recording, instant))
            for instant in seconds
        ]
    )


def _hours(recording: RawRecording, seconds: float) -> float:
    """The hour of the day whose light the frame at these seconds has."""
    return recording.hours_at(seconds - seconds % (LIGHT_FRAMES / FPS))


def _aim(recording: RawRecording, seconds: float) -> Aim:
    return aim_at(recording.point.crew_seed, _hours(recording, seconds))


def _actor(crossing: Crossing) -> Actor:
    bib = None if crossing.bib_hidden else crossing.runner.bib
    look, gait = crossing.runner.look, crossing.gait
    return Actor(look, bib, gait, 0, crossing.across_m, crossing.seconds, crossing.headlamp)

"""Who and what is in front of the camera, and where each person is at an instant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from ml.simulator.body import Look, marshal_look
from ml.simulator.camera import FPS
from ml.simulator.field import PlannedPass, Point, SimulatedRace
from ml.simulator.figure import Figure, place_figure
from ml.simulator.gait import Gait, running_pose, standing_pose
from ml.simulator.light import Light, light_at
from ml.simulator.scenery import Scenery, Trail, paint_scenery

FIXED_LIGHT_HOUR = 13.5
SIDE_BY_SIDE_M = 1.0


@dataclass(frozen=True)
class Actor:
    """A person who runs along the trail or, without a gait, stands beside it."""

    look: Look
    bib: str | None
    gait: Gait | None
    along_m: float  # at the scene's start
    across_m: float
    phase_seconds: float  # how far into their movement they are at the scene's start

    def figure(self, trail: Trail, seconds: float) -> Figure:
        moving_seconds = seconds + self.phase_seconds
        if self.gait:
            pose = running_pose(self.gait, self.look.height_m, moving_seconds)
            along_m, heading = self.along_m + self.gait.speed_mps * seconds, trail.heading
        else:
            pose = standing_pose(moving_seconds)
            along_m, heading = self.along_m, math.pi + 0.5 * trail.side
        x_m, z_m = trail.position_m(along_m, self.across_m)
        return place_figure(self.look, self.bib, pose, x_m, z_m, heading)


@dataclass(frozen=True)
class Scene:
    scenery: Scenery
    light: Light
    runners: tuple[Actor, ...]
    bystanders: tuple[Actor, ...]
    seconds: float
    noise_seed: int

    @property
    def frame_seconds(self) -> np.ndarray:
        return np.arange(max(1, round(self.seconds * FPS))) / FPS


def stage_passage(race: SimulatedRace, passage: PlannedPass) -> Scene:
    return stage_together(race, [passage])


def stage_together(race: SimulatedRace, passages: Sequence[PlannedPass]) -> Scene:
    """The runners of these passages abreast, at the point and time of the first."""
    first = passages[0]
    point = race.point(first.point)
    scenery = paint_scenery(point.seed, point.name)
    rng = np.random.default_rng(first.seed)
    line_m = rng.uniform(-0.15, 0.15) - SIDE_BY_SIDE_M * (len(passages) - 1) / 2
    short_m = rng.uniform(0.0, 0.4)
    runners = tuple(
        Actor(
            race.runner(passage.bib).look,
            passage.bib,
            passage.gait,
            # Everyone ends the clip near the camera, where a bib is largest.
            along_m=-passage.gait.speed_mps * race.clip_seconds - short_m,
            across_m=line_m + lane * SIDE_BY_SIDE_M,
            phase_seconds=rng.uniform(0, 10),
        )
        for lane, passage in enumerate(passages)
    )
    marshal = marshal_at(point, scenery.trail, phase_seconds=rng.uniform(0, 60))
    light = light_at(_clock_hours(race, first) if race.daylight else FIXED_LIGHT_HOUR)
    return Scene(scenery, light, runners, (marshal,), race.clip_seconds, first.seed)


def marshal_at(point: Point, trail: Trail, phase_seconds: float) -> Actor:
    """The same person on the same spot all day, on the far side of the trail."""
    rng = np.random.default_rng([point.seed, 1])
    along_m, across_m = rng.uniform(-7.5, -6.5), -trail.side * rng.uniform(3.4, 4.2)
    return Actor(marshal_look(rng), None, None, along_m, across_m, phase_seconds)


def _clock_hours(race: SimulatedRace, passage: PlannedPass) -> float:
    clock = race.start + timedelta(seconds=passage.crt_seconds)
    return clock.hour + clock.minute / 60 + clock.second / 3600

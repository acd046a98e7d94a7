"""Who and what is in front of the camera, and where each person is at an instant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ml.simulator.camera import FPS, Aim
from ml.simulator.field import Company, PlannedPass, Point, SimulatedRace
from ml.simulator.figure import Figure, place_figure
from ml.simulator.gait import Gait, keeping_up, natural_style
from ml.simulator.layout import Layout, Trail
from ml.simulator.light import Light
from ml.simulator.look import Look, cyclist_look, marshal_look, runner_look
from ml.simulator.pose import moving_pose, standing_pose
from ml.simulator.scenery import Scenery, paint_scenery

SIDE_BY_SIDE_M = 1.0
# People switch a headlamp on when the sun sinks below an elevation between these two.
HEADLAMP_DEGREES = (-5.0, 1.0)


@dataclass(frozen=True)
class Actor:
    """A person who goes along the trail or, without a gait, stands beside it."""

    look: Look
    bib: str | None
    gait: Gait | None
    along_m: float  # at the scene's start
    across_m: float
    phase_seconds: float  # how far into their movement they are at the scene's start
    headlamp: bool = False

    def figure(self, trail: Trail, seconds: float) -> Figure:
        moving_seconds = seconds + self.phase_seconds
        if self.gait:
            # Nobody keeps time like a metronome, or a line like a train.
            moving_seconds += 0.012 * math.sin(1.9 * moving_seconds)
            gone_m = self.gait.speed_mps * (moving_seconds - self.phase_seconds)
            weave_m = self.gait.sway_m * math.sin(0.8 * moving_seconds)
            pose, heading = moving_pose(self.gait, self.look, moving_seconds), trail.heading
            x_m, z_m = trail.position_m(self.along_m + gone_m, self.across_m + weave_m)
        else:
            pose, heading = standing_pose(moving_seconds), math.pi + 0.5 * trail.side
            x_m, z_m = trail.position_m(self.along_m, self.across_m)
        return place_figure(self.look, self.bib, pose, x_m, z_m, heading)


@dataclass(frozen=True)
class Scene:
    scenery: Scenery
    light: Light
    aim: Aim
    runners: tuple[Actor, ...]
    bystanders: tuple[Actor, ...]  # the marshal, and then any company
    seconds: float
    noise_seed: int

    @property
    def frame_seconds(self) -> np.ndarray:
        return np.arange(max(1, round(self.seconds * FPS))) / FPS


def stage_passage(race: SimulatedRace, passage: PlannedPass) -> Scene:
    scene = stage_together(race, [passage])
    if passage.company is None:
        return scene
    rng = np.random.default_rng([passage.seed, 1])
    other = _companion(rng, passage.company, scene.runners[0], passage.gait, scene.scenery.trail)
    return replace(scene, bystanders=(*scene.bystanders, other))


def stage_together(race: SimulatedRace, passages: Sequence[PlannedPass]) -> Scene:
    """The runners of these passages abreast, at the point, time and speed of the first."""
    first = passages[0]
    point = race.point(first.point)
    scenery = scenery_of(point)
    light, aim = race.light(point, first.crt_seconds), race.aim(point, first.crt_seconds)
    rng = np.random.default_rng(first.seed)
    line_m = rng.uniform(-0.3, 0.3) / len(passages) - SIDE_BY_SIDE_M * (len(passages) - 1) / 2
    # Everyone ends the clip near the edge of the picture, where a bib is largest.
    along_m = -first.gait.speed_mps * race.clip_seconds - rng.uniform(0.15, 0.6)
    runners = []
    for lane, passage in enumerate(passages):
        runner = race.runner(passage.bib)
        gait = keeping_up(runner.style, first.gait) if lane else first.gait
        across_m, phase_seconds = line_m + lane * SIDE_BY_SIDE_M, rng.uniform(0, 10)
        headlamp = light.sun_degrees < rng.uniform(*HEADLAMP_DEGREES)
        runners.append(
            Actor(runner.look, runner.bib, gait, along_m, across_m, phase_seconds, headlamp)
        )
    marshal = marshal_at(point.crew_seed, scenery.layout, phase_seconds=rng.uniform(0, 60))
    return Scene(scenery, light, aim, tuple(runners), (marshal,), race.clip_seconds, first.seed)


def scenery_of(point: Point) -> Scenery:
    return paint_scenery(point.seed, point.name, point.view)


def marshal_at(seed: int, layout: Layout, phase_seconds: float) -> Actor:
    """The same person on the same spot all day, on the far side of the trail."""
    look = marshal_look(np.random.default_rng([seed, 1]))
    return Actor(look, None, None, *layout.trail.offsets_m(layout.marshal_m), phase_seconds)


def _companion(
    rng: np.random.Generator, company: Company, runner: Actor, gait: Gait, trail: Trail
) -> Actor:
    """A pacer or a cyclist at the runner's far shoulder, or another entrant in single file."""
    look = cyclist_look(rng) if company == "cyclist" else runner_look(rng)
    follows = company == "follower"
    return Actor(
        look,
        # Four digits that begin with 0, which no entrant has.
        f"0{rng.integers(100, 1000)}" if follows else None,
        keeping_up(natural_style(rng, look.height_m), gait),
        runner.along_m - (rng.uniform(2.0, 3.5) if follows else rng.uniform(0.6, 1.8)),
        runner.across_m + (rng.uniform(-0.2, 0.2) if follows else -0.9 * trail.side),
        rng.uniform(0, 10),
        runner.headlamp,
    )

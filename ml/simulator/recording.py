"""The plan of a raw recording: who goes past one camera, when, and what the mat made of it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from ml.simulator.field import Point, Runner, enter_runners
from ml.simulator.gait import PLATEAU_HOURS, Gait, at_speed, natural_style, racing_gait, worn
from ml.simulator.layout import View
from ml.simulator.light import Weather, light_at
from ml.simulator.look import Look, cyclist_look, runner_look
from ml.simulator.scene import HEADLAMP_DEGREES

# Runners come into view this far before the mat, and are gone this far after it.
APPROACH_M, EXIT_M = 24.0, 4.5
_FIRST_SECONDS, _LAST_SECONDS = 9.0, 3.0
# The chances that a group has one, two, three, four or five people.
_GROUP_SIZES = (0.62, 0.2, 0.1, 0.05, 0.03)
_LANES_M = (-0.6, 0.0, 0.6)
_SINGLE_FILE_SHARE = 0.6
_PERSONAL_SPACE_M = 1.0


@dataclass(frozen=True)
class Crossing:
    """One person going over the mat."""

    # A pacer or a cyclist has an empty bib.
    runner: Runner
    lap: int
    seconds: float  # from the start of the recording
    across_m: float
    gait: Gait
    bib_hidden: bool
    mat_missed: bool
    headlamp: bool

    @property
    def mat_seconds(self) -> int:
        """A timing file drops the fraction."""
        return int(self.seconds)

    @property
    def enters_seconds(self) -> float:
        return self.seconds - APPROACH_M / self.gait.speed_mps

    @property
    def leaves_seconds(self) -> float:
        return self.seconds + EXIT_M / self.gait.speed_mps


@dataclass(frozen=True)
class RawRecording:
    point: Point
    starts_at: datetime
    seconds: float
    # How far ahead the camera's clock is.
    clock_error_seconds: float
    crossings: tuple[Crossing, ...]  # in time order
    # The hour of the day whose light the first and last frames have.
    light_hours: tuple[float, float]
    weather: Weather

    def hours_at(self, seconds: float) -> float:
        return float(np.interp(seconds, (0, self.seconds), self.light_hours))

    @property
    def camera_time(self) -> datetime:
        """What the camera believes the time to be at the first frame."""
        return self.starts_at + timedelta(seconds=self.clock_error_seconds)


def plan_recording(
    seed: int,
    starts_at: datetime,
    *,
    seconds: float = 3600,
    runners: int = 150,
    lapping: int = 0,
    hidden_share: float = 0.2,
    missed_share: float = 0.03,
    pacer_share: float = 0.03,
    cyclist_share: float = 0.02,
    tiredness: tuple[float, float] = (0.6, 1.0),
    light_hours: tuple[float, float] = (18.25, 19.25),
    view: View = "oblique",
) -> RawRecording:
    """A recording at dusk. `lapping` of the runners pass once in each half, the others once.

    `tiredness` is the range of how far the runners' gaits have come to their plateau, from 0 to 1.
    """
    rng = np.random.default_rng(seed)
    land_seed, crew_seed, weather_seed = rng.integers(2**62, size=3).tolist()
    point = Point("Pine Ridge", 0.0, land_seed, crew_seed, view)
    field = list(enter_runners(rng, runners))
    field = [field[index] for index in rng.permutation(runners)]
    twice, once = field[:lapping], field[lapping:]
    halves = (twice + once[: len(once) // 2], twice + once[len(once) // 2 :])
    # A lap takes longer than the camera's view does, so the halves stand apart.
    pause = seconds / 4 if lapping else 0.0
    middle = (_FIRST_SECONDS + seconds - _LAST_SECONDS) / 2
    spans = ((_FIRST_SECONDS, middle - pause / 2), (middle + pause / 2, seconds - _LAST_SECONDS))
    crossings: list[Crossing] = []
    for half, (members, span) in enumerate(zip(halves, spans, strict=True)):
        waiting = [members[index] for index in rng.permutation(len(members))]
        while waiting:
            size = 1 + rng.choice(len(_GROUP_SIZES), p=_GROUP_SIZES)
            group, waiting = waiting[:size], waiting[size:]
            if rng.random() < pacer_share * len(group):
                group.append(_without_bib(rng, "Pacer", runner_look(rng)))
            if rng.random() < cyclist_share * len(group):
                group.append(_without_bib(rng, "Cyclist", cyclist_look(rng)))
            race_hours = PLATEAU_HOURS * rng.uniform(*tiredness)
            for crossing in _place(rng, group, race_hours, span, crossings):
                crossings.append(replace(crossing, lap=1 + half * (crossing.runner in twice)))
    crossings.sort(key=lambda crossing: crossing.seconds)
    hidden, missed = (
        rng.permutation(len(crossings)) < round(share * len(crossings))
        for share in (hidden_share, missed_share)
    )
    recording = RawRecording(
        point,
        starts_at,
        seconds,
        clock_error_seconds=float(rng.choice((-1, 1)) * rng.integers(120, 600)),
        crossings=(),
        light_hours=light_hours,
        weather=Weather(weather_seed, rng.uniform(0.1, 0.6)),
    )
    for index, crossing in enumerate(crossings):
        light = light_at(recording.weather, point.seed, recording.hours_at(crossing.seconds))
        crossings[index] = replace(
            crossing,
            bib_hidden=bool(hidden[index]),
            mat_missed=bool(missed[index]),
            headlamp=light.sun_degrees < rng.uniform(*HEADLAMP_DEGREES),
        )
    return replace(recording, crossings=tuple(crossings))


def _without_bib(rng: np.random.Generator, name: str, look: Look) -> Runner:
    return Runner("", name, look, natural_style(rng, look.height_m))


def _place(
    rng: np.random.Generator,
    group: list[Runner],
    race_hours: float,
    span: tuple[float, float],
    others: list[Crossing],
) -> list[Crossing]:
    """A pack at one speed, in single file or spread out, where nobody goes through anybody else."""
    for _ in range(1000):
        leader = racing_gait(rng, group[0].style, race_hours)
        in_file, lane_m = rng.random() < _SINGLE_FILE_SHARE, rng.choice(_LANES_M)
        leader_seconds, behind_m, pack = rng.uniform(*span), 0.0, []
        for runner in group:
            gait = at_speed(worn(runner.style, race_hours, leader.is_running), leader.speed_mps)
            across_m = (lane_m if in_file else rng.choice(_LANES_M)) + rng.uniform(-0.08, 0.08)
            seconds = leader_seconds + behind_m / leader.speed_mps
            pack.append(Crossing(runner, 1, seconds, across_m, gait, False, False, False))
            abreast = not in_file and rng.random() < 0.5
            behind_m += rng.uniform(0.0, 0.5) if abreast else rng.uniform(1.2, 3.5)
        clear = not any(
            _collide(one, other)
            for index, one in enumerate(pack)
            for other in others + pack[:index]
        )
        if clear and pack[-1].seconds <= span[1]:
            return pack
    raise ValueError("The recording is too short for so many runners.")


def _collide(one: Crossing, other: Crossing) -> bool:
    if abs(one.across_m - other.across_m) > 0.45:
        return False
    # How far `other` is ahead when `one` comes into view, and when `one` leaves it.
    along_m = np.array([-APPROACH_M, EXIT_M])
    seconds = one.seconds + along_m / one.gait.speed_mps
    lead_m = (seconds - other.seconds) * other.gait.speed_mps - along_m
    return bool(lead_m.min() < _PERSONAL_SPACE_M and lead_m.max() > -_PERSONAL_SPACE_M)

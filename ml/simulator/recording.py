"""The plan of a raw recording: who goes past one camera, when, and what the mat made of it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from ml.simulator.body import runner_look
from ml.simulator.field import Point, Runner, enter_runners
from ml.simulator.gait import Gait, natural_gait, tire

# Runners come into view this far before the mat, and are gone this far after it.
APPROACH_M, EXIT_M = 24.0, 4.0
_FIRST_SECONDS, _LAST_SECONDS = 9.0, 3.0
# The chances that a group has one, two, three, four or five people.
_GROUP_SIZES = (0.62, 0.2, 0.1, 0.05, 0.03)
_LANES_M = (-0.6, 0.0, 0.6)
_PERSONAL_SPACE_M = 1.0


@dataclass(frozen=True)
class Crossing:
    """One person going over the mat."""

    # A pacer has an empty bib.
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
    tiredness: tuple[float, float] = (0.1, 0.8),
) -> RawRecording:
    """A recording at dusk. `lapping` of the runners pass once in each half, the others once."""
    rng = np.random.default_rng(seed)
    point = Point("Pine Ridge", 0.0, int(rng.integers(2**63)))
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
                look = runner_look(rng)
                group.append(Runner("", "Pacer", look, natural_gait(rng, look.height_m)))
            for crossing in _place(rng, group, rng.uniform(*tiredness), span, crossings):
                crossings.append(replace(crossing, lap=1 + half * (crossing.runner in twice)))
    crossings.sort(key=lambda crossing: crossing.seconds)
    hidden, missed = (
        rng.permutation(len(crossings)) < round(share * len(crossings))
        for share in (hidden_share, missed_share)
    )
    return RawRecording(
        point,
        starts_at,
        seconds,
        clock_error_seconds=float(rng.choice((-1, 1)) * rng.integers(120, 600)),
        crossings=tuple(
            replace(
                crossing,
                bib_hidden=bool(hidden[index]),
                mat_missed=bool(missed[index]),
                headlamp=bool(rng.random() < 1.5 * crossing.seconds / seconds - 0.3),
            )
            for index, crossing in enumerate(crossings)
        ),
        light_hours=(18.5, 20.0),
    )


def _place(
    rng: np.random.Generator,
    group: list[Runner],
    tiredness: float,
    span: tuple[float, float],
    others: list[Crossing],
) -> list[Crossing]:
    """A pack at one speed, abreast and in file, where nobody runs through anybody else."""
    speed_mps = tire(group[0].fresh_gait, tiredness).speed_mps
    for _ in range(1000):
        leader_seconds, behind_m, pack = rng.uniform(*span), 0.0, []
        for runner in group:
            gait = tire(runner.fresh_gait, tiredness)
            gait = replace(gait, step_m=gait.step_m * speed_mps / gait.speed_mps)
            across_m = rng.choice(_LANES_M) + rng.uniform(-0.08, 0.08)
            seconds = leader_seconds + behind_m / speed_mps
            pack.append(Crossing(runner, 1, seconds, across_m, gait, False, False, False))
            behind_m += rng.uniform(0.0, 0.5) if rng.random() < 0.3 else rng.uniform(1.2, 3.5)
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

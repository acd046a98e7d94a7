"""The plan of a race: its points, its runners and their splits. Nothing is drawn here."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from ml.simulator.body import Look, runner_look
from ml.simulator.gait import Gait, natural_gait, tire

# A late start puts the filmed stretch between dawn and dusk.
START = datetime(2024, 3, 1, 23, 0, tzinfo=UTC)
FIRST_KM, LAST_KM = 84.0, 117.0
FASTEST_HOURS, SLOWEST_HOURS = 8.2, 13.2  # to FIRST_KM
# Time grows faster than distance, because everyone slows down.
SLOWDOWN_EXPONENT = 1.2
LEG_NOISE = 0.07
FRESH_HOURS, SPENT_HOURS = 7.0, 21.0

PLACE_NAMES = (
    "Pine Ridge", "Falcon Pass", "Old Quarry", "Juniper Flat", "Raven Gap",
    "Cinder Hill", "Goat Saddle", "Mill Hollow", "Thistle Moor", "Copper Creek",
    "Windy Knoll", "Larch Bend", "Heron Ford", "Slate Bluff", "Bramble Gate",
    "Echo Basin", "Fox Meadow", "Granite Steps", "Ibex Ledge", "Kestrel Rock",
    "Nettle Dale", "Aspen Spring", "Dusty Fork", "Sheep Fold", "Upper Barn",
)  # fmt: skip


@dataclass(frozen=True)
class Point:
    name: str
    km: float
    seed: int  # decides the scenery and the marshal


@dataclass(frozen=True)
class Runner:
    bib: str
    name: str
    look: Look
    fresh_gait: Gait


@dataclass(frozen=True)
class PlannedPass:
    """One runner going past one point, with the truth about how they moved."""

    bib: str
    point: str
    crt_seconds: int
    gait: Gait
    seed: int  # decides the line taken, the phase of the stride and the sensor noise

    @property
    def file(self) -> str:
        return f"{self.point}/{self.bib}.mp4"

    @property
    def cadence_spm(self) -> float:
        return self.gait.cadence_spm


@dataclass(frozen=True)
class SimulatedRace:
    start: datetime
    points: tuple[Point, ...]
    runners: tuple[Runner, ...]
    passages: tuple[PlannedPass, ...]  # in order of CRT
    daylight: bool
    clip_seconds: float

    def point(self, name: str) -> Point:
        return next(point for point in self.points if point.name == name)

    def runner(self, bib: str) -> Runner:
        return next(runner for runner in self.runners if runner.bib == bib)


def plan_race(
    seed: int,
    *,
    runners: int = 18,
    points: int = 3,
    fatigue: bool = True,
    daylight: bool = True,
    clip_seconds: float = 3.0,
) -> SimulatedRace:
    """Plan a race. The switches change what is seen, never who runs or their splits."""
    if runners < 1:
        raise ValueError("A race needs at least one runner.")
    if not 1 <= points <= len(PLACE_NAMES):
        raise ValueError(f"A race has 1 to {len(PLACE_NAMES)} points.")
    if clip_seconds <= 0:
        raise ValueError("A clip must last longer than 0 seconds.")

    rng = np.random.default_rng(seed)
    kms = np.linspace(FIRST_KM, LAST_KM, points).round(1)
    course = tuple(
        Point(name, float(km), _seed(rng)) for name, km in zip(PLACE_NAMES, kms, strict=False)
    )
    field = enter_runners(rng, runners)
    passages = []
    for runner, splits in zip(field, _splits_seconds(rng, runners, kms), strict=True):
        for point, crt_seconds in zip(course, splits.tolist(), strict=True):
            gait = tire(runner.fresh_gait, tiredness_at(crt_seconds) if fatigue else 0.0)
            passages.append(PlannedPass(runner.bib, point.name, crt_seconds, gait, _seed(rng)))
    passages.sort(key=lambda passage: passage.crt_seconds)
    return SimulatedRace(START, course, field, tuple(passages), daylight, clip_seconds)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


def enter_runners(rng: np.random.Generator, count: int) -> tuple[Runner, ...]:
    numbers = np.sort(100 + rng.choice(max(900, count), count, replace=False))
    looks = [runner_look(rng) for _ in numbers]
    return tuple(
        Runner(str(number), f"Runner {number}", look, natural_gait(rng, look.height_m))
        for number, look in zip(numbers, looks, strict=True)
    )


def _splits_seconds(rng: np.random.Generator, runners: int, kms: np.ndarray) -> np.ndarray:
    """CRT as (runners, points). Pace is drawn apart from look and gait, so neither reveals it."""
    # One runner from each band of pace gives even a small field the whole spread.
    rank = (rng.permutation(runners) + rng.random(runners)) / runners
    first_hours = FASTEST_HOURS + rank * (SLOWEST_HOURS - FASTEST_HOURS)
    legs = np.diff((kms / FIRST_KM) ** SLOWDOWN_EXPONENT, prepend=0.0) * np.ones((runners, 1))
    legs[:, 1:] *= rng.lognormal(0.0, LEG_NOISE, (runners, len(kms) - 1))
    return np.round(3600 * first_hours[:, None] * legs.cumsum(axis=1)).astype(int)


def tiredness_at(crt_seconds: int) -> float:
    return float(np.interp(crt_seconds / 3600, (FRESH_HOURS, SPENT_HOURS), (0.0, 1.0)))

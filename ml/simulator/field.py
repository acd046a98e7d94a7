"""The plan of a race: its points, its runners and their splits. Nothing is drawn here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple, get_args

import numpy as np

from ml.simulator.camera import LEVEL, Aim, aim_at
from ml.simulator.gait import (
    Gait,
    Style,
    exaggerated_gait,
    natural_style,
    racing_gait,
    troubled_gait,
)
from ml.simulator.layout import VIEWS, View
from ml.simulator.light import FIXED_LIGHT, Light, Weather, light_at
from ml.simulator.look import Look, runner_look

FIRST_DAY = datetime(2024, 3, 1, tzinfo=UTC)
FIRST_KM, LAST_KM = 84.0, 117.0
FASTEST_HOURS, SLOWEST_HOURS = 8.2, 13.2  # to FIRST_KM
# Time grows faster than distance, because everyone slows down.
SLOWDOWN_EXPONENT = 1.2
LEG_NOISE = 0.07
# The legs of a runner in trouble take this much longer, from the mildest case to the worst.
TROUBLE_SLOWDOWN = (1.25, 1.7)
# Without fatigue, everyone moves as they would at this hour.
_TIMELESS_HOURS = 6.0

PLACE_NAMES = (
    "Pine Ridge", "Falcon Pass", "Old Quarry", "Juniper Flat", "Raven Gap",
    "Cinder Hill", "Goat Saddle", "Mill Hollow", "Thistle Moor", "Copper Creek",
    "Windy Knoll", "Larch Bend", "Heron Ford", "Slate Bluff", "Bramble Gate",
    "Echo Basin", "Fox Meadow", "Granite Steps", "Ibex Ledge", "Kestrel Rock",
    "Nettle Dale", "Aspen Spring", "Dusty Fork", "Sheep Fold", "Upper Barn",
)  # fmt: skip

Fatigue = bool | Literal["exaggerated"]
Company = Literal["pacer", "cyclist", "follower"]


@dataclass(frozen=True)
class Point:
    name: str
    km: float
    seed: int  # decides the scenery, in every edition
    crew_seed: int  # decides the marshal, and how the camera is set up and knocked
    view: View
    ease: float = 0.0  # above 0 where the ground invites running


@dataclass(frozen=True)
class Runner:
    bib: str
    name: str
    look: Look
    style: Style
    dropped_at: str | None = None  # the last point that they reached


@dataclass(frozen=True)
class PlannedPass:
    """One runner going past one point, with the truth about how they moved."""

    bib: str
    point: str
    crt_seconds: int
    gait: Gait
    seed: int  # decides the line taken, the phase of the stride and the sensor noise
    in_trouble: bool = False
    company: Company | None = None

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
    weather: Weather
    daylight: bool
    clip_seconds: float

    def point(self, name: str) -> Point:
        return next(point for point in self.points if point.name == name)

    def runner(self, bib: str) -> Runner:
        return next(runner for runner in self.runners if runner.bib == bib)

    def clock_hours(self, crt_seconds: float) -> float:
        """Hours since the midnight before the start."""
        return self.start.hour + self.start.minute / 60 + crt_seconds / 3600

    def light(self, point: Point, crt_seconds: float) -> Light:
        if not self.daylight:
            return FIXED_LIGHT
        return light_at(self.weather, point.seed, self.clock_hours(crt_seconds))

    def aim(self, point: Point, crt_seconds: float) -> Aim:
        # A nudge would tell the time as surely as the sun does.
        return aim_at(point.crew_seed, self.clock_hours(crt_seconds)) if self.daylight else LEVEL


class _Trouble(NamedTuple):
    points: range  # where it can be seen
    severity: float  # from 0 to 1
    drops: bool  # at the last of those points


_NO_TROUBLE = _Trouble(range(0), 0.0, False)


def plan_race(
    seed: int,
    *,
    runners: int = 18,
    points: int = 3,
    fatigue: Fatigue = True,
    daylight: bool = True,
    clip_seconds: float = 3.0,
    edition: int = 0,
    cloud: float | None = None,
    start_hour: int = 21,
    trouble_share: float = 0.08,
    company_share: float = 0.05,
    views: Sequence[View] = VIEWS,
) -> SimulatedRace:
    """Plan a race. `fatigue` and `daylight` change what is seen, never who runs or their splits.

    The seed alone decides the course. Each edition has another field and other weather.
    """
    if runners < 1:
        raise ValueError("A race needs at least one runner.")
    if not 1 <= points <= len(PLACE_NAMES):
        raise ValueError(f"A race has 1 to {len(PLACE_NAMES)} points.")
    if not 0 < clip_seconds <= 60:
        raise ValueError("A clip must last longer than 0 seconds, and 60 at most.")
    if not all(0 <= share <= 1 for share in (cloud or 0, trouble_share, company_share)):
        raise ValueError("A race's shares of cloud, trouble and company are from 0 to 1.")
    if seed < 0 or not 0 <= edition <= 100:
        raise ValueError("A race's seed is 0 or more, and its edition is from 0 to 100.")

    land, year, people, pace, mishaps, movement, escorts = (
        np.random.default_rng([seed, edition * (stream > 0), stream]) for stream in range(7)
    )
    weather = Weather(_seed(year), year.uniform(0.1, 0.6))
    kms = np.linspace(FIRST_KM, LAST_KM, points).round(1)
    course = tuple(
        Point(
            PLACE_NAMES[n], km, _seed(land), _seed(year), views[n % len(views)], land.normal(0, 0.5)
        )
        for n, km in enumerate(kms.tolist())
    )
    field, passages = [], list[PlannedPass]()
    for runner, legs_seconds, trouble in zip(
        enter_runners(people, runners),
        _legs_seconds(pace, runners, kms),
        _troubles(mishaps, runners, points, trouble_share),
        strict=True,
    ):
        passages += _race_of(runner, course, legs_seconds, trouble, fatigue, _seed(movement))
        field.append(replace(runner, dropped_at=passages[-1].point if trouble.drops else None))
    for index in escorts.permutation(len(passages))[: int(company_share * len(passages))]:
        passages[index] = replace(passages[index], company=get_args(Company)[escorts.integers(3)])
    return SimulatedRace(
        FIRST_DAY.replace(hour=start_hour) + timedelta(weeks=52 * edition),
        course,
        tuple(field),
        tuple(sorted(passages, key=lambda passage: passage.crt_seconds)),
        weather if cloud is None else replace(weather, cloud=cloud),
        daylight,
        clip_seconds,
    )


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))


def enter_runners(rng: np.random.Generator, count: int) -> tuple[Runner, ...]:
    numbers = np.sort(100 + rng.choice(max(900, count), count, replace=False))
    looks = [runner_look(rng) for _ in numbers]
    return tuple(
        Runner(str(number), f"Runner {number}", look, natural_style(rng, look.height_m))
        for number, look in zip(numbers, looks, strict=True)
    )


def _legs_seconds(rng: np.random.Generator, runners: int, kms: np.ndarray) -> np.ndarray:
    """(runners, points), if nobody gets into trouble. Pace is drawn apart from look and style."""
    # One runner from each band of pace gives even a small field the whole spread.
    rank = (rng.permutation(runners) + rng.random(runners)) / runners
    first_hours = FASTEST_HOURS + rank * (SLOWEST_HOURS - FASTEST_HOURS)
    legs = np.diff((kms / FIRST_KM) ** SLOWDOWN_EXPONENT, prepend=0.0) * np.ones((runners, 1))
    legs[:, 1:] *= rng.lognormal(0.0, LEG_NOISE, (runners, len(kms) - 1))
    return 3600 * first_hours[:, None] * legs


def _troubles(rng: np.random.Generator, runners: int, points: int, share: float) -> list[_Trouble]:
    """Trouble begins before the last point. The worse it is, the likelier a drop."""
    troubles = [_NO_TROUBLE] * runners
    for index in rng.permutation(runners)[: int(share * runners)]:
        first, severity = int(rng.integers(max(1, points - 1))), rng.random()
        stop = min(points, first + int(rng.integers(1, 4)))
        drops = points > 1 and rng.random() < 0.15 + 0.5 * severity
        troubles[index] = _Trouble(range(first, min(stop, points - drops)), severity, drops)
    return troubles


def _race_of(
    runner: Runner,
    course: Sequence[Point],
    legs_seconds: np.ndarray,
    trouble: _Trouble,
    fatigue: Fatigue,
    seed: int,
) -> Iterator[PlannedPass]:
    """Trouble shows in the gait first, and in the splits only from the next leg."""
    rng, crt_seconds = np.random.default_rng(seed), 0.0
    # Fast runners run more. Their first split says as much, so the gait adds nothing to it.
    strength = float(np.interp(legs_seconds[0] / 3600, (FASTEST_HOURS, SLOWEST_HOURS), (0.6, -0.6)))
    slowdown = float(np.interp(trouble.severity, (0, 1), TROUBLE_SLOWDOWN))
    for index, point in enumerate(course[: trouble.points.stop] if trouble.drops else course):
        crt_seconds += legs_seconds[index] * (slowdown if index - 1 in trouble.points else 1)
        hours, in_trouble = crt_seconds / 3600, index in trouble.points
        if fatigue == "exaggerated":
            gait = exaggerated_gait(runner.style, hours)
        elif not fatigue:
            gait = racing_gait(np.random.default_rng(seed), runner.style, _TIMELESS_HOURS)
        elif in_trouble:
            gait = troubled_gait(rng, runner.style, hours, trouble.severity)
        else:
            gait = racing_gait(rng, runner.style, hours, point.ease + strength)
        yield PlannedPass(
            runner.bib, point.name, round(crt_seconds), gait, seed + index + 1, in_trouble
        )

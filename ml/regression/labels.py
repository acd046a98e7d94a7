"""What is known of each clip, and the paper's scaling of its CRT."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Labels:
    runners: np.ndarray
    # Whole numbers that rise along the course.
    points: np.ndarray
    crt_seconds: np.ndarray
    # How long after the first wave each clip's runner started. None for a mass start.
    wave_seconds: np.ndarray | None = None
    # Rows of the point and CRT of the runner's latest earlier split, NaN where there is none.
    previous: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.crt_seconds)

    def __getitem__(self, rows: np.ndarray) -> "Labels":
        return Labels(*(None if each is None else each[rows] for each in vars(self).values()))  # type: ignore[arg-type]

    @property
    def runner_count(self) -> int:
        return len(np.unique(self.runners))

    @property
    def clock_seconds(self) -> np.ndarray:
        """When each clip was filmed, from the first start."""
        return self.crt_seconds + (0 if self.wave_seconds is None else self.wave_seconds)

    @property
    def time_order(self) -> np.ndarray:
        return np.argsort(self.clock_seconds, kind="stable")


def with_previous_splits(labels: Labels) -> Labels:
    """Take each runner's labels at earlier points as their earlier splits."""
    previous = np.full((len(labels), 2), np.nan)
    latest: dict[object, int] = {}
    for point in np.unique(labels.points):
        rows = np.flatnonzero(labels.points == point)
        for row in rows:
            if (earlier := latest.get(labels.runners[row])) is not None:
                previous[row] = labels.points[earlier], labels.crt_seconds[earlier]
        latest |= dict(zip(labels.runners[rows], rows, strict=True))
    return replace(labels, previous=previous)


def without_lone_clips(labels: Labels, least_clips: int) -> tuple[np.ndarray, Labels]:
    """The rows to keep, and the labels with one point standing for all that have too few clips.

    If those are too few even together, they are left out.
    """
    _, points, counts = np.unique(labels.points, return_inverse=True, return_counts=True)
    is_lone = counts[points] < least_clips
    shared = replace(labels, points=np.where(is_lone, labels.points.max() + 1, labels.points))
    is_kept = ~is_lone | (is_lone.sum() >= min(least_clips, len(labels)))
    return np.flatnonzero(is_kept), shared


def joined(races: Sequence[Labels]) -> Labels:
    """Several races as one. A bib or a point of one race is never taken for another's."""
    columns, first_runner, first_point = [], 0, 0
    for race in races:
        runners = first_runner + np.unique(race.runners, return_inverse=True)[1]
        waves = race.clock_seconds - race.crt_seconds
        previous = np.full((len(race), 2), np.nan) if race.previous is None else race.previous
        previous = previous + np.array([first_point, 0])
        columns.append((runners, first_point + race.points, race.crt_seconds, waves, previous))
        first_runner += race.runner_count
        first_point += int(race.points.max()) + 1
    return Labels(*map(np.concatenate, zip(*columns, strict=True)))


@dataclass(frozen=True)
class TargetScaling:
    offset_seconds: float
    divisor_seconds: float

    def scaled(self, crt_seconds: np.ndarray) -> np.ndarray:
        return (crt_seconds - self.offset_seconds) / self.divisor_seconds

    def seconds(self, scaled: np.ndarray) -> np.ndarray:
        return scaled * self.divisor_seconds + self.offset_seconds


def target_scaling(labels: Labels) -> TargetScaling:
    """The least CRT at the first filmed point, and the greatest (not the range) at the last."""
    first = labels.crt_seconds[labels.points == labels.points.min()]
    last = labels.crt_seconds[labels.points == labels.points.max()]
    return TargetScaling(float(first.min()), max(1.0, float(last.max())))

"""What is known of each clip, and the paper's scaling of its CRT."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Labels:
    runners: np.ndarray
    # Whole numbers that rise along the course.
    points: np.ndarray
    crt_seconds: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Labels":
        return Labels(self.runners[rows], self.points[rows], self.crt_seconds[rows])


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

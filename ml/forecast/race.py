"""A race as arrays, and the part of it that was known at an instant."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Course:
    """What is known of the way besides its distances. Arrays are per point, NaN where unknown."""

    climb_m: Floats  # from the start
    altitude_m: Floats
    cutoff_seconds: Floats
    cutoff_is_from_gun: Mask  # and not from each runner's own start
    start_hour: float = np.nan  # of the gun, on the local clock

    @classmethod
    def unknown(cls, points: int) -> "Course":
        nothing = np.full(points, np.nan)
        return cls(nothing, nothing, nothing, np.zeros(points, dtype=bool))


@dataclass(frozen=True)
class Race:
    """Points are in course order and the last is the finish. The start may be the first or absent.

    Times count from each runner's own start. NaN stands for no time and for an unknown distance.
    The work goes point by point, so large tables are best stored by column (Fortran order).
    """

    in_seconds: Floats  # runners by points
    out_seconds: Floats  # runners by points
    km: Floats  # per point, from the start
    start_offset_seconds: Floats  # per runner, after the gun
    confirmed: Mask  # runners by points: a person has vouched for the split
    given_course: Course | None = None

    @classmethod
    def of(
        cls,
        in_seconds: Floats,
        out_seconds: Floats | None = None,
        km: Floats | None = None,
        start_offset_seconds: Floats | None = None,
        confirmed: Mask | None = None,
        course: Course | None = None,
    ) -> "Race":
        """By default a mass start with no out times, no distances and nothing confirmed."""
        runners, points = shape = in_seconds.shape
        return cls(
            in_seconds,
            np.full(shape, np.nan) if out_seconds is None else out_seconds,
            np.full(points, np.nan) if km is None else km,
            np.zeros(runners) if start_offset_seconds is None else start_offset_seconds,
            np.zeros(shape, dtype=bool) if confirmed is None else confirmed,
            course,
        )

    @property
    def course(self) -> Course:
        return self.given_course or Course.unknown(len(self.km))

    @property
    def reached_seconds(self) -> Floats:
        """When each runner was first seen at each point: in, or else out."""
        return np.where(np.isnan(self.in_seconds), self.out_seconds, self.in_seconds)

    def runners(self, rows: Ints) -> "Race":
        return Race(
            rows_of(self.in_seconds, rows),
            rows_of(self.out_seconds, rows),
            self.km,
            self.start_offset_seconds[rows],
            rows_of(self.confirmed, rows),
            self.given_course,
        )

    def at_points(self, columns: Ints) -> "Race":
        """The race at these of its points. A column of -1 has no times and no distance."""

        def picked(table: NDArray[Any], missing: float) -> NDArray[Any]:
            return np.where(columns >= 0, table[..., columns], missing)

        course = self.course
        return Race(
            picked(self.in_seconds, np.nan),
            picked(self.out_seconds, np.nan),
            picked(self.km, np.nan),
            self.start_offset_seconds,
            picked(self.confirmed, False),
            Course(
                picked(course.climb_m, np.nan),
                picked(course.altitude_m, np.nan),
                picked(course.cutoff_seconds, np.nan),
                picked(course.cutoff_is_from_gun, False),
                course.start_hour,
            ),
        )

    def only(self, kept: Mask) -> "Race":
        """The race without the splits that are not marked as kept."""
        return replace(
            self,
            in_seconds=np.where(kept, self.in_seconds, np.nan),
            out_seconds=np.where(kept, self.out_seconds, np.nan),
        )

    def known_at(self, seconds_after_gun: float | Floats) -> "Race":
        """The race without the times that lay in the future. Takes one instant, or one a runner."""
        now = np.reshape(seconds_after_gun, (-1, 1))
        offsets = self.start_offset_seconds[:, None]
        return replace(
            self,
            in_seconds=np.where(self.in_seconds + offsets <= now, self.in_seconds, np.nan),
            out_seconds=np.where(self.out_seconds + offsets <= now, self.out_seconds, np.nan),
        )


def hour_of(local: datetime) -> float:
    return local.hour + local.minute / 60


def rows_of(table: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """Still stored by column, which plain indexing would not keep."""
    return table.T.take(rows, axis=1).T


def after_start(table: NDArray[Any], at_start: float) -> NDArray[Any]:
    """With the start as column 0, so that every point has one before it."""
    longer = np.empty((len(table), 1 + table.shape[1]), table.dtype, order="F")
    longer[:, 0], longer[:, 1:] = at_start, table
    return longer


def first_point(marked: Mask) -> Ints:
    """For each runner, the first point that is marked, or -1 for none."""
    from_end = last_point(marked[:, ::-1])
    return np.where(from_end < 0, -1, marked.shape[1] - 1 - from_end)


def last_point(marked: Mask) -> Ints:
    """For each runner, the last point that is marked, or -1 for none."""
    numbers = np.arange(1, marked.shape[1] + 1, dtype=np.int16)
    return (marked * numbers).max(axis=1, initial=0).astype(np.intp) - 1


def missed_points(seconds: Floats) -> Mask:
    """Those without a time, before the runner's last one with."""
    untimed = np.isnan(seconds)
    return untimed & (np.arange(seconds.shape[1])[:, None] < last_point(~untimed)).T


def latest_point(seconds: Floats) -> Ints:
    """For each runner and point, the last point up to it that has a time, or -1 for none."""
    return np.maximum.accumulate(
        np.where(np.isnan(seconds), -1, np.arange(seconds.shape[1])), axis=1
    )

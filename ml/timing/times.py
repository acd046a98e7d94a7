"""A table's times point by point, from which a runner's splits are made when they are asked for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ml.timing.cells import Cells, Floats
from ml.timing.model import Runner, Split


class PointTimes(NamedTuple):
    """Seconds are by the runner's position, and NaN where there are none."""

    point: str
    in_seconds: Floats
    out_seconds: Floats
    ins: Cells
    outs: Cells


@dataclass
class Times:
    # By runner, for clock times: the instant that their seconds count from, in seconds since 1970.
    origins: Floats
    points: list[PointTimes] = field(default_factory=list)

    def splits_of(self, runner: int) -> Iterator[Split]:
        for point, in_seconds, out_seconds, ins, outs in self.points:
            arrived, left = ins.get(runner), outs.get(runner) if runner in outs.texts else None
            if arrived or left:
                one, other = in_seconds.item(runner), left and out_seconds.item(runner)
                # Only NaN differs from itself.
                yield Split(
                    point,
                    one if one == one else None,
                    other if other == other else None,
                    arrived,
                    left,
                )


class Splits(Sequence[Split]):
    """One runner's. A file of 25,000 runners is mostly compared and counted, and seldom listed."""

    __slots__ = ("runner", "times")

    def __init__(self, times: Times, runner: int) -> None:
        self.times, self.runner = times, runner

    def __iter__(self) -> Iterator[Split]:
        return self.times.splits_of(self.runner)

    def __getitem__(self, index: Any) -> Any:
        return tuple(iter(self))[index]

    def __len__(self) -> int:
        runner = self.runner
        return sum(runner in at.ins.texts or runner in at.outs.texts for at in self.times.points)

    def __bool__(self) -> bool:
        return next(iter(self), None) is not None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(tuple(self))


class Seconds(NamedTuple):
    """Of some runners at some points. NaN stands for no time."""

    arrived: Floats
    left: Floats
    origins: Floats


def seconds_of(runners: Sequence[Runner], points: Sequence[str]) -> Seconds:
    """For runners that were read from a file. They may be of several of its tables."""
    arrived, left = (np.full((len(runners), len(points)), np.nan, order="F") for _ in range(2))
    origins, columns = np.full(len(runners), np.nan), {name: n for n, name in enumerate(points)}
    by_table = defaultdict(list)
    for row, runner in enumerate(runners):
        if type(splits := runner.splits) is Splits:
            by_table[id(splits.times)].append(row)
    for rows in by_table.values():
        own: list[Any] = [runners[row].splits for row in rows]
        times, wanted, positions = own[0].times, np.array(rows), np.array([s.runner for s in own])
        origins[wanted] = times.origins[positions]
        for at in times.points:
            if at.point in columns:
                arrived[wanted, columns[at.point]] = at.in_seconds[positions]
                left[wanted, columns[at.point]] = at.out_seconds[positions]
    return Seconds(arrived, left, origins)

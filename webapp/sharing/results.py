"""The published leaderboard: the order of a race, overall and at each point."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ml.forecast.race import last_point
from webapp.analysis.results import clip_results
from webapp.board.snapshot import snapshot_of
from webapp.races.models import Race, RecordingPoint, Runner
from webapp.races.search import folded

_OUT_OF_THE_RACE = (Runner.Status.DNF, Runner.Status.DSQ)


class Result(NamedTuple):
    """All that the public may know of a runner."""

    position: int | None
    bib: str
    name: str
    status: str
    point: str
    crt_seconds: float
    video_seconds: float | None


@dataclass(frozen=True)
class Results:
    points: list[RecordingPoint]
    chosen: RecordingPoint | None
    rows: list[Result]

    def matching(self, query: str) -> list[Result]:
        """By bib, or by every word of a name that is shown, whatever the case and accents."""
        if not (wanted := folded(query)):
            return self.rows
        words = wanted.split()
        return [
            row
            for row, (bib, name) in zip(self.rows, self._folded, strict=True)
            if bib == wanted or all(word in name for word in words)
        ]

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        return [(folded(row.bib), folded(row.name)) for row in self.rows]


def results_of(race: Race, shows_names: bool, point_id: int | None = None) -> Results:
    """At one point, or else by how far each runner has come. Doubted splits are left out."""
    snapshot = snapshot_of(race)
    points, runners = snapshot.points, snapshot.runners
    chosen = next((point for point in points if point.pk == point_id), None)
    if not points or not runners:
        return Results(points, chosen, [])
    times = snapshot.arrays.only(~snapshot.doubted).reached_seconds
    columns = (
        np.full(len(runners), points.index(chosen)) if chosen else last_point(~np.isnan(times))
    )
    seconds = times[np.arange(len(runners)), columns]
    # Someone who dropped later still passed a point in their place.
    unplaced = (Runner.Status.DSQ,) if chosen else _OUT_OF_THE_RACE
    is_unplaced = snapshot.has_status(*unplaced)
    order = np.lexsort((seconds, -columns, is_unplaced))
    video_seconds = _video_seconds(race, {points[column].pk for column in np.unique(columns)})
    rows: list[Result] = []
    order = order[~np.isnan(seconds[order])]
    ordered = (
        each.tolist() for each in (order, columns[order], seconds[order], is_unplaced[order])
    )
    for row, column, crt_seconds, is_out in zip(*ordered, strict=True):
        runner, point = runners[row], points[column]
        is_tied = rows and (rows[-1].point, rows[-1].crt_seconds) == (point.name, crt_seconds)
        position = rows[-1].position if is_tied else len(rows) + 1
        rows.append(
            Result(
                None if is_out else position,
                runner.bib,
                runner.name if shows_names else "",
                runner.status if is_out else "",
                point.name,
                crt_seconds,
                video_seconds.get((runner.pk, point.pk)),
            )
        )
    return Results(points, chosen, rows)


def _video_seconds(race: Race, point_ids: set[int]) -> dict[tuple[int, int], float]:
    predicted = clip_results(race).filter(predicted_seconds__isnull=False, point__in=point_ids)
    rows = predicted.values_list("runner", "point", "predicted_seconds")
    return {(runner_id, point_id): seconds for runner_id, point_id, seconds in rows}

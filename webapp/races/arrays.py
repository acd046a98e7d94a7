"""A race's splits as arrays, for judging and forecasting."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from ml.forecast import race as forecast
from ml.forecast.race import Ints
from webapp.races.models import Race, Split


@dataclass(frozen=True)
class RaceArrays:
    """Rows are runners in order of id, and columns are points in course order."""

    race: forecast.Race  # with its doubted splits; `trusted` leaves them out
    runner_ids: Ints
    point_ids: Ints
    doubts: Ints  # runners by points: the stored Split.Doubt
    # What start offsets count from: the race's start, or else the earliest that a runner has.
    gun: datetime | None

    @property
    def trusted(self) -> forecast.Race:
        return self.race.only(self.doubts == Split.Doubt.NONE)


def race_arrays(race: Race) -> RaceArrays:
    """Three queries, and no model object for any runner or split."""
    points = list(race.points.values_list("pk", "km"))
    point_ids = np.array([pk for pk, _ in points], dtype=np.intp)
    runner_ids, offsets_seconds, gun = _starts(race)
    stored = Split.objects.filter(point__in=point_ids.tolist()).values_list(
        "runner", "point", "in_seconds", "out_seconds", "confirmed", "doubt"
    )
    splits = np.array(list(stored), dtype=float).reshape(-1, 6)
    # A runner may have been added between the queries.
    splits = splits[np.isin(splits[:, 0], runner_ids)]
    by_id = np.argsort(point_ids)
    rows = np.searchsorted(runner_ids, splits[:, 0])
    columns = by_id[np.searchsorted(point_ids[by_id], splits[:, 1])]
    tables = np.full((4, len(runner_ids), len(point_ids)), np.nan)
    tables[:, rows, columns] = splits[:, 2:].T
    in_seconds, out_seconds, confirmed, doubts = tables
    km = np.array([km for _, km in points], dtype=float)
    arrays = forecast.Race(in_seconds, out_seconds, km, offsets_seconds, confirmed == 1)
    return RaceArrays(arrays, runner_ids, point_ids, np.nan_to_num(doubts).astype(np.intp), gun)


def _starts(race: Race) -> tuple[Ints, forecast.Floats, datetime | None]:
    runners = list(
        race.runners.order_by("pk").values_list(
            "pk", "own_start", "wave__start", "start_offset_seconds"
        )
    )
    starts = [own or wave for _, own, wave, _ in runners]
    gun = race.start or min(filter(None, starts), default=None)
    offsets_seconds = [
        (start.timestamp() - gun.timestamp() if start and gun else 0) + (0 if own else offset)
        for start, (_, own, _, offset) in zip(starts, runners, strict=True)
    ]
    runner_ids = np.array([pk for pk, *_ in runners], dtype=np.intp)
    return runner_ids, np.array(offsets_seconds, dtype=float), gun

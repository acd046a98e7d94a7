"""A race's splits as arrays, for judging and forecasting."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from ml.forecast import race as forecast
from ml.forecast.plausibility import Verdicts
from ml.forecast.race import Ints
from webapp.base.cache import RaceCache
from webapp.races.bulk import plain_rows
from webapp.races.models import Race, Split, TimingStamp
from webapp.races.stamps import stamp_of


@dataclass(frozen=True)
class RaceArrays:
    """Rows are runners in order of id, and columns are points in course order."""

    race: forecast.Race  # with its doubted splits; `trusted` leaves them out
    runner_ids: Ints
    point_ids: Ints
    doubts: Verdicts  # runners by points: the stored Split.Doubt
    # What start offsets count from: the race's start, or else the earliest that a runner has.
    gun: datetime | None

    @property
    def trusted(self) -> forecast.Race:
        return self.race.only(self.doubts == Split.Doubt.NONE)


# Two, since readers need the committed one while a writer has its own.
_kept = RaceCache[RaceArrays](per_race=2)


def race_arrays(race: Race) -> RaceArrays:
    """Three queries, and no model object for any runner or split."""
    fields = ("km", "climb_m", "altitude_m", "cutoff_seconds")
    points = list(race.points.values_list("pk", "wall_cutoff", "race__event__time_zone", *fields))
    point_ids = np.array([point[0] for point in points], dtype=np.intp)
    runner_ids, offsets_seconds, gun = _starts(race)
    no_times = np.full((len(runner_ids), len(point_ids)), np.nan, order="F")
    km, climb_m, altitude_m, cutoffs = (
        np.array([point[3:] for point in points], dtype=float).reshape(-1, len(fields)).T
    )
    # A cut-off that was given by the clock is the same instant for every wave.
    is_from_gun = np.array([bool(point[1]) for point in points], dtype=bool)
    hour = forecast.hour_of(gun.astimezone(ZoneInfo(points[0][2]))) if gun and points else np.nan
    course = forecast.Course(climb_m, altitude_m, cutoffs, is_from_gun, hour)
    arrays = forecast.Race(no_times, no_times, km, offsets_seconds, no_times > 0, course)
    empty = RaceArrays(arrays, runner_ids, point_ids, np.zeros_like(no_times, np.int8), gun)
    return _with_splits(empty, Split.objects.filter(point__in=point_ids.tolist()), [])


def kept_arrays(race: Race, stamp: TimingStamp | None = None) -> RaceArrays:
    """`race_arrays`, reading only the runners whose splits have changed since the last call.

    The arrays are shared with other threads, and must not be written to.
    """
    stamp = stamp or stamp_of(race)

    def read() -> RaceArrays:
        held = _kept.held(race.pk)
        if since := stamp.runners_changed_since(held):
            earlier, runner_ids = since
            changed = Split.objects.filter(runner__in=runner_ids)
            return _with_splits(held[earlier], changed, list(runner_ids))
        # The caller's race may have been read before its start was moved.
        return race_arrays(Race.objects.filter(pk=race.pk).first() or race)

    return _kept.get(race.pk, stamp.stamp.hex, read)


def _with_splits(old: RaceArrays, stored: QuerySet[Split], cleared_ids: list[int]) -> RaceArrays:
    """A copy, with these splits in place of all that the cleared runners had."""
    fields = ("runner", "point", "in_seconds", "out_seconds", "confirmed", "doubt")
    splits = np.array(plain_rows(stored, *fields), dtype=float).reshape(-1, len(fields))
    # A runner or a point may have been added between the queries.
    splits = splits[np.isin(splits[:, 0], old.runner_ids) & np.isin(splits[:, 1], old.point_ids)]
    by_id = np.argsort(old.point_ids)
    rows = np.searchsorted(old.runner_ids, splits[:, 0])
    columns = by_id[np.searchsorted(old.point_ids[by_id], splits[:, 1])]
    cleared = np.flatnonzero(np.isin(old.runner_ids, cleared_ids))

    def patched(table: NDArray[Any], empty: float, field: str) -> NDArray[Any]:
        table = table.copy(order="F")
        table[cleared], table[rows, columns] = empty, splits[:, fields.index(field)]
        table.flags.writeable = False
        return table

    race = replace(
        old.race,
        in_seconds=patched(old.race.in_seconds, np.nan, "in_seconds"),
        out_seconds=patched(old.race.out_seconds, np.nan, "out_seconds"),
        confirmed=patched(old.race.confirmed, False, "confirmed"),
    )
    return replace(old, race=race, doubts=patched(old.doubts, Split.Doubt.NONE, "doubt"))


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

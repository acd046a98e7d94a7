"""A race's splits as arrays, for judging and forecasting."""

from collections.abc import Iterable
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
from webapp.races.bulk import batches, plain_rows
from webapp.races.models import Race, Split, TimingStamp
from webapp.races.stamps import stamp_of

_CUTOFF = ("pk", "cutoff_seconds", "wall_cutoff")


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


# Readers need the committed one while a writer has its own, before and after judging it.
_kept = RaceCache[RaceArrays](per_race=3)


def race_arrays(race: Race) -> RaceArrays:
    """Three queries, and no model object for any runner or split."""
    fields = ("km", "climb_m", "altitude_m")
    points = list(race.points.values_list(*_CUTOFF, "race__event__time_zone", *fields))
    point_ids = np.array([point[0] for point in points], dtype=np.intp)
    runner_ids, offsets_seconds, gun = _starts(race)
    no_times = np.full((len(runner_ids), len(point_ids)), np.nan, order="F")
    km, climb_m, altitude_m = (
        np.array([point[4:] for point in points], dtype=float).reshape(-1, len(fields)).T
    )
    hour = forecast.hour_of(gun.astimezone(ZoneInfo(points[0][3]))) if gun and points else np.nan
    course = forecast.Course(climb_m, altitude_m, *_cutoffs(points, point_ids), hour)
    arrays = forecast.Race(no_times, no_times, km, offsets_seconds, no_times > 0, course)
    empty = RaceArrays(arrays, runner_ids, point_ids, np.zeros_like(no_times, np.int8), gun)
    return _with_splits(empty, Split.objects.filter(point__in=point_ids.tolist()), [])


def kept_arrays(race: Race, stamp: TimingStamp | None = None) -> RaceArrays:
    """`race_arrays`, reading only the cut-offs, and the runners whose splits have changed.

    The arrays are shared with other threads, and must not be written to.
    """
    stamp = stamp or stamp_of(race)

    def read() -> RaceArrays:
        held = _kept.held(race.pk)
        if since := stamp.runners_changed_since(held):
            earlier, runner_ids = since
            changed = Split.objects.filter(runner__in=runner_ids)
            return _with_cutoffs(_with_splits(held[earlier], changed, list(runner_ids)), race)
        # The caller's race may have been read before its start was moved.
        return race_arrays(Race.objects.filter(pk=race.pk).first() or race)

    return _kept.get(race.pk, stamp.stamp.hex, read)


def keep_judged(race: Race, arrays: RaceArrays, doubts: Verdicts) -> None:
    """For the writer who has just stored these doubts and noted them, and so need not read them."""
    doubts = np.asfortranarray(doubts)
    doubts.flags.writeable = False
    _kept.get(race.pk, stamp_of(race).stamp.hex, lambda: replace(arrays, doubts=doubts))


def _cutoffs(
    rows: Iterable[tuple[Any, ...]], point_ids: Ints
) -> tuple[forecast.Floats, forecast.Mask]:
    """With whether each was given by the clock, and so is the same instant for every wave."""
    stored = {pk: (seconds, bool(wall)) for pk, seconds, wall, *_ in rows}
    own = [stored.get(pk, (None, False)) for pk in point_ids.tolist()]
    seconds, is_from_gun = np.array(own, dtype=float).reshape(-1, 2).T
    return seconds, is_from_gun > 0


def _with_cutoffs(old: RaceArrays, race: Race) -> RaceArrays:
    seconds, is_from_gun = _cutoffs(race.points.values_list(*_CUTOFF), old.point_ids)
    course = replace(old.race.course, cutoff_seconds=seconds, cutoff_is_from_gun=is_from_gun)
    return replace(old, race=replace(old.race, given_course=course))


def _with_splits(old: RaceArrays, stored: QuerySet[Split], cleared_ids: list[int]) -> RaceArrays:
    """A copy, with these splits in place of all that the cleared runners had."""
    fields = ("runner", "point", "in_seconds", "out_seconds", "confirmed", "doubt")
    # In parts, since no other thread runs during one conversion.
    parts = (np.array(batch, dtype=float) for batch in batches(plain_rows(stored, *fields)))
    splits = np.concatenate([np.empty((0, len(fields))), *parts])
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

"""All that the board needs of a race, read once and kept until its timing changes."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from django.db.models import Q

from ml.forecast import race as forecast
from ml.forecast.course import START_LINE_SECONDS
from ml.forecast.race import Floats, Ints, Mask, latest_point
from webapp.board.editions import is_in_course_order, matched_points
from webapp.board.models import TimingStamp
from webapp.races.arrays import race_arrays
from webapp.races.models import Race, RecordingPoint, Runner


class Entrant(NamedTuple):
    pk: int
    bib: str = ""
    name: str = ""
    status: str = Runner.Status.DNS
    drop_point_id: int | None = None
    drop_seconds: float | None = None


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Runners who did not start are left out."""

    points: list[RecordingPoint]
    runners: list[Entrant]
    arrays: forecast.Race
    doubted: Mask
    gun: datetime | None
    history: list[forecast.Race]

    @cached_property
    def seen_seconds_after_gun(self) -> Floats:
        arrays = self.arrays
        return np.fmax(arrays.in_seconds, arrays.out_seconds) + arrays.start_offset_seconds[:, None]

    @cached_property
    def cutoff_seconds_after_gun(self) -> Floats:
        cutoffs = np.array([point.cutoff_seconds for point in self.points], dtype=float)
        return cutoffs + self.arrays.start_offset_seconds[:, None]

    @cached_property
    def drop_seconds_after_gun(self) -> Floats:
        """NaN for no drop. One without a time is taken to follow the runner's last split."""
        stated = np.array([runner.drop_seconds for runner in self.runners], dtype=float)
        stated += self.arrays.start_offset_seconds
        seconds = np.where(np.isnan(stated), self._last_seen_seconds, stated)
        return np.where(self._has_status(Runner.Status.DNF, Runner.Status.DSQ), seconds, np.nan)

    @cached_property
    def drop_point(self) -> Ints:
        column = {point.pk: column for column, point in enumerate(self.points)}
        stated = np.array([column.get(runner.drop_point_id or 0, -1) for runner in self.runners])
        return np.where(stated >= 0, stated, latest_point(self.seen_seconds_after_gun)[:, -1])

    @cached_property
    def finish_seconds_after_gun(self) -> Floats:
        """For those whose status says so, who may have no time at the last point."""
        return np.where(self._has_status(Runner.Status.FINISHED), self._last_seen_seconds, np.nan)

    @cached_property
    def _last_seen_seconds(self) -> Floats:
        return np.nanmax(self.seen_seconds_after_gun, axis=1, initial=0)

    def _has_status(self, *statuses: str) -> Mask:
        return np.array([runner.status in statuses for runner in self.runners])


def snapshot_of(race: Race) -> Snapshot:
    """One query while nothing has changed in the race or its earlier editions."""
    editions = race.earlier_editions.values("pk")
    own_or_earlier = TimingStamp.objects.filter(Q(race=race) | Q(race__in=editions))
    stamps = dict(own_or_earlier.values_list("race", "stamp"))
    # Without a stamp of its own, nothing would tell when a race's snapshot is stale.
    stamps.setdefault(race.pk, uuid4())
    return _read(race, frozenset(stamps.items()))


@lru_cache(maxsize=4)
def _read(race: Race, stamps: frozenset[object]) -> Snapshot:
    stored = race_arrays(race)
    points = race.points.in_bulk()
    fields = ("pk", "bib", "name", "status", "drop_point", "drop_seconds")
    by_id = {row[0]: Entrant(*row) for row in race.runners.order_by().values_list(*fields)}
    # A runner who was deleted between the queries counts as one who did not start.
    runners = [by_id.get(pk) or Entrant(pk) for pk in stored.runner_ids.tolist()]
    is_dns = np.array([runner.status == Runner.Status.DNS for runner in runners], dtype=bool)
    was_seen = (stored.race.reached_seconds > START_LINE_SECONDS).any(axis=1)
    rows = np.flatnonzero(was_seen | ~is_dns)
    editions = race.earlier_editions.filter(event__team=race.event.team_id)
    history = [_on_this_course(race, edition, stored.race.km) for edition in editions]
    return Snapshot(
        points=[points[pk] for pk in stored.point_ids.tolist()],
        runners=[runners[row] for row in rows.tolist()],
        arrays=stored.race.runners(rows),
        doubted=stored.doubts[rows] > 0,
        gun=stored.gun,
        history=[edition for edition in history if edition],
    )


def _on_this_course(race: Race, edition: Race, km: Floats) -> forecast.Race | None:
    """An edition's times at this race's points. None if it has nothing to teach."""
    matches, stored = matched_points(race, edition), race_arrays(edition)
    if not any(matches) or not is_in_course_order(matches) or not len(stored.runner_ids):
        return None
    column = {pk: column for column, pk in enumerate(stored.point_ids.tolist())}
    columns = np.array([column[point.pk] if point else -1 for point in matches])
    times = stored.trusted
    return forecast.Race(
        times.in_seconds[:, columns],
        times.out_seconds[:, columns],
        km,
        times.start_offset_seconds,
        times.confirmed[:, columns],
    ).only(columns >= 0)

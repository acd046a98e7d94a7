"""All that the board needs of a race, read once and kept until its timing changes."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple
from uuid import UUID, uuid4

import numpy as np
from django.db.models import Q
from numpy.typing import NDArray

from ml.forecast import race as forecast
from ml.forecast.plausibility import trusted
from ml.forecast.race import Floats, Ints, Mask, last_point, rows_of
from webapp.base.cache import RaceCache
from webapp.board.editions import is_in_course_order, matched_points, saved_matches
from webapp.races.arrays import RaceArrays, kept_arrays
from webapp.races.bulk import plain_rows
from webapp.races.course import finish_of
from webapp.races.models import Race, RecordingPoint, Runner, TimingStamp
from webapp.races.search import folded


class Entrant(NamedTuple):
    pk: int
    bib: str = ""
    name: str = ""
    status: str = Runner.Status.DNS
    drop_point_id: int | None = None
    drop_seconds: float | None = None
    stated_status: str = ""


@dataclass(frozen=True)
class Edition:
    name: str
    # At this race's points, without the splits that its own field makes doubtful.
    times: forecast.Race | None  # None if it has nothing to teach
    identity: UUID = field(default_factory=uuid4)


@dataclass(frozen=True, eq=False)
class Entrants:
    """Every runner in order of id. It outlasts changes to splits, and so does what it works out."""

    points: list[RecordingPoint]
    runners: list[Entrant]

    @cached_property
    def statuses(self) -> NDArray[np.str_]:
        return np.array([runner.status for runner in self.runners], dtype=str)

    @cached_property
    def is_said_to_have_finished(self) -> Mask:
        return np.array([each.stated_status == Runner.Status.FINISHED for each in self.runners])

    @cached_property
    def drop_seconds(self) -> Floats:
        return np.array([runner.drop_seconds for runner in self.runners], dtype=float)

    @cached_property
    def drop_point(self) -> Ints:
        column = {point.pk: column for column, point in enumerate(self.points)}
        return np.array([column.get(each.drop_point_id or 0, -1) for each in self.runners], int)

    @cached_property
    def folded(self) -> list[tuple[str, str]]:
        """Each bib and name, for searching."""
        return [(folded(runner.bib), folded(runner.name)) for runner in self.runners]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Runners who did not start are left out."""

    race_id: int
    entrants: Entrants
    rows: Ints  # each runner's, among the entrants
    runner_ids: Ints  # rising
    arrays: forecast.Race
    doubted: Mask
    gun: datetime | None
    editions: list[Edition]
    # Tells it from every other snapshot, without keeping it alive.
    identity: UUID = field(default_factory=uuid4)

    @property
    def points(self) -> list[RecordingPoint]:
        return self.entrants.points

    @property
    def has_finish(self) -> bool:
        return finish_of(self.points) is not None

    @property
    def history(self) -> list[forecast.Race]:
        return [edition.times for edition in self.editions if edition.times]

    @cached_property
    def runners(self) -> list[Entrant]:
        everyone = self.entrants.runners
        if len(self.rows) == len(everyone):
            return everyone
        return [everyone[row] for row in self.rows.tolist()]

    def row_of(self, runner_id: int) -> int | None:
        row = int(self.runner_ids.searchsorted(runner_id))
        return row if row < len(self.rows) and self.runner_ids[row] == runner_id else None

    def has_status(self, *statuses: str) -> Mask:
        return np.isin(self.entrants.statuses, statuses)[self.rows]

    @cached_property
    def seen_seconds_after_gun(self) -> Floats:
        arrays = self.arrays
        return np.fmax(arrays.in_seconds, arrays.out_seconds) + arrays.start_offset_seconds[:, None]

    @cached_property
    def latest_seconds_after_gun(self) -> float:
        return float(self._last_seen_seconds.max(initial=0))

    def latest_until(self, now: float) -> float:
        """The latest time that does not lie in the future, or else 0."""
        if self.latest_seconds_after_gun <= now:
            return self.latest_seconds_after_gun
        seen = self.seen_seconds_after_gun
        return float(np.where(seen <= now, seen, 0).max(initial=0))

    @cached_property
    def cutoff_seconds_after_gun(self) -> Floats:
        course = self.arrays.course
        delays = np.outer(~course.cutoff_is_from_gun, self.arrays.start_offset_seconds)
        return (course.cutoff_seconds[:, None] + delays).T

    @cached_property
    def drop_seconds_after_gun(self) -> Floats:
        """NaN for no drop. One without a time is taken to follow the runner's last split."""
        stated = self.entrants.drop_seconds[self.rows] + self.arrays.start_offset_seconds
        seconds = np.where(np.isnan(stated), self._last_seen_seconds, stated)
        return np.where(self.has_status(*Runner.DROPPED), seconds, np.nan)

    @cached_property
    def drop_point(self) -> Ints:
        stated = self.entrants.drop_point[self.rows]
        return np.where(stated >= 0, stated, last_point(~np.isnan(self.seen_seconds_after_gun)))

    @cached_property
    def finish_seconds_after_gun(self) -> Floats:
        """For those whom a person or a file calls finished, who may have no time at the finish."""
        is_stated = self.entrants.is_said_to_have_finished[self.rows]
        return np.where(is_stated, self._last_seen_seconds, np.nan)

    @cached_property
    def unaccounted_count(self) -> int:
        """The starters who have neither finished nor dropped, by all that is known today."""
        is_at_end = ~np.isnan(self.seen_seconds_after_gun[:, -1]) & ~self.doubted[:, -1]
        has_status = ~np.isnan(np.fmin(self.finish_seconds_after_gun, self.drop_seconds_after_gun))
        return int((~(is_at_end & self.has_finish) & ~has_status).sum())

    @cached_property
    def _last_seen_seconds(self) -> Floats:
        return np.nanmax(self.seen_seconds_after_gun, axis=1, initial=0)


_snapshots, _entrants = RaceCache[Snapshot](), RaceCache[Entrants]()
_histories = RaceCache[list[Edition]]()


def snapshot_of(race: Race) -> Snapshot:
    """One query while nothing has changed in the race or its earlier editions."""
    editions = race.earlier_editions.values("pk")
    stamps = TimingStamp.objects.filter(Q(race=race) | Q(race__in=editions)).in_bulk()
    # Without a stamp of its own, nothing would tell when a race's snapshot is stale.
    own = stamps.pop(race.pk, None) or TimingStamp(race=race)
    earlier = frozenset(each.stamp for each in stamps.values())
    return _snapshots.get(race.pk, (own.stamp, earlier), lambda: _read(race, own, earlier))


def _read(race: Race, stamp: TimingStamp, earlier: frozenset[UUID]) -> Snapshot:
    stored = kept_arrays(race, stamp)
    lists = (stamp.base, stored.runner_ids.tobytes(), stored.point_ids.tobytes())
    entrants = _entrants.get(race.pk, lists, lambda: _read_entrants(race, stored))
    editions = _editions(race, entrants.points, earlier) if earlier else []
    # Files give non-starters 0:00 at the start. Any later time there is of someone who set off.
    has_started = entrants.statuses != Runner.Status.DNS
    absent = np.flatnonzero(~has_started)
    has_started[absent] = (stored.race.runners(absent).reached_seconds > 0).any(axis=1)
    rows = np.flatnonzero(has_started)
    return Snapshot(
        race_id=race.pk,
        entrants=entrants,
        rows=rows,
        runner_ids=stored.runner_ids[rows],
        arrays=stored.race.runners(rows),
        doubted=rows_of(stored.doubts, rows) > 0,
        gun=stored.gun,
        editions=editions,
    )


def _read_entrants(race: Race, stored: RaceArrays) -> Entrants:
    points = race.points.in_bulk()
    fields = ("pk", "bib", "name", "status", "drop_point", "drop_seconds", "stated_status")
    by_id = {row[0]: Entrant._make(row) for row in plain_rows(race.runners.order_by(), *fields)}
    # A runner who was deleted between the queries counts as one who did not start.
    runners = [by_id.get(pk) or Entrant(pk) for pk in stored.runner_ids.tolist()]
    return Entrants([points[pk] for pk in stored.point_ids.tolist()], runners)


def _editions(race: Race, points: list[RecordingPoint], stamps: frozenset[UUID]) -> list[Edition]:
    """They outlast changes to the runners, which every finisher makes."""

    def read() -> list[Edition]:
        editions = race.earlier_editions.filter(event__team=race.event.team_id)
        ordered = editions.order_by("name", "pk")
        return [Edition(each.name, _on_this_course(race, each)) for each in ordered]

    course = tuple((point.pk, point.name, point.km) for point in points)
    return _histories.get(race.pk, (course, frozenset(saved_matches(race)), stamps), read)


def _on_this_course(race: Race, edition: Race) -> forecast.Race | None:
    """An edition's times at this race's points. None if it has nothing to teach."""
    matches, stored = matched_points(race, edition), kept_arrays(edition)
    if not any(matches) or not is_in_course_order(matches) or not len(stored.runner_ids):
        return None
    column = {pk: column for column, pk in enumerate(stored.point_ids.tolist())}
    columns = np.array([column[point.pk] if point else -1 for point in matches])
    return trusted(stored.trusted.at_points(columns))

"""The order of a race: overall, by sex and by category, now or at one of its points.

Times count from each runner's own start. Arrays have a row per entrant.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy
from numpy.typing import NDArray

from ml.forecast.race import Floats, Ints, Mask, last_point
from webapp.base.cache import RaceCache
from webapp.board.profiles import Profiles, profiles_of
from webapp.board.rows import Rows
from webapp.board.snapshot import Snapshot, snapshot_of
from webapp.races.course import begins_with_start_line
from webapp.races.doubts import doubted_splits
from webapp.races.models import Race, RecordingPoint, Runner, Split
from webapp.races.search import folded

PODIUM_PLACES = 3


class Outcome(models.TextChoices):
    """In the order of the list. Overall, only `FINISHED` and `ON_COURSE` have a position."""

    FINISHED = "finished", gettext_lazy("Finished")
    ON_COURSE = "on_course", gettext_lazy("On course")
    UNTIMED = "finished_untimed", gettext_lazy("Finish time to be checked")
    OVER_CUTOFF = "over_cutoff", gettext_lazy("Over the cut-off")
    NOT_IN = "not_in", gettext_lazy("Not in by the cut-off")
    NO_TIME = "no_time", gettext_lazy("No time yet")
    DNF = "DNF", gettext_lazy("Did not finish")
    DSQ = "DSQ", gettext_lazy("Disqualified")
    DNS = "DNS", gettext_lazy("Did not start")


_OUTCOMES = list(Outcome)


class Result(NamedTuple):
    order: int  # in the whole list, from 0
    runner_id: int
    bib: str
    name: str
    sex: str
    category: str
    club: str
    country: str
    outcome: Outcome
    position: int | None
    sex_position: int | None
    category_position: int | None
    point: RecordingPoint | None  # the chosen one, or else their furthest
    seconds: float | None
    gap_seconds: float | None  # behind the fastest at that point, of the group that is listed
    pace_seconds_per_km: float | None

    @property
    def has_finished(self) -> bool:
        return self.outcome is Outcome.FINISHED

    @property
    def is_set_apart(self) -> bool:
        """Their outcome is worth naming."""
        return self.outcome not in (Outcome.FINISHED, Outcome.ON_COURSE, Outcome.NO_TIME)

    @property
    def sex_title(self) -> str:
        return str(SEX_TITLES[self.sex])


class Selection(NamedTuple):
    """Whom to list. The query is a bib, or words of a name."""

    sex: str = ""
    category: str = ""
    query: str = ""


class PodiumPlace(NamedTuple):
    place: int
    result: Result


class Podium(NamedTuple):
    """With neither a sex nor a category, it is everyone's. A tie can make more than three."""

    sex: str
    category: str
    places: list[PodiumPlace]

    @property
    def title(self) -> str:
        return self.category or str(SEX_TITLES[self.sex])


SEX_TITLES = {
    "": gettext_lazy("Overall"),
    "F": gettext_lazy("Women"),
    "M": gettext_lazy("Men"),
    "X": gettext_lazy("Non-binary"),
}


@dataclass(frozen=True, eq=False)
class _Field:
    """What every view of a race's order is made from."""

    snapshot: Snapshot
    profiles: Profiles
    outcomes: Ints  # indices into `Outcome`
    seconds: Floats  # entrants by points: the times that are believed
    placed_seconds: Floats  # those of them that earn a position at their point

    def has(self, *outcomes: Outcome) -> Mask:
        return np.isin(self.outcomes, [_OUTCOMES.index(each) for each in outcomes])


@dataclass(frozen=True, eq=False)
class Ranking:
    field: _Field
    chosen: RecordingPoint | None
    columns: Ints  # of the point by which each is ranked, or -1
    seconds: Floats
    order: Ints  # every row, as listed
    is_ranked: Mask

    @property
    def points(self) -> list[RecordingPoint]:
        """Those at which there is an order."""
        points = self.field.snapshot.points
        return points[begins_with_start_line(points) :]

    @cached_property
    def counts(self) -> dict[Outcome, int]:
        """Of the whole race, without the outcomes that nobody has."""
        found = np.bincount(self.field.outcomes).tolist()
        return {outcome: count for outcome, count in zip(Outcome, found, strict=False) if count}

    @cached_property
    def sexes(self) -> list[str]:
        return sorted(set(self.field.profiles.sexes.tolist()) - {""})

    @cached_property
    def categories(self) -> list[str]:
        return sorted(set(self.field.profiles.categories.tolist()) - {""}, key=folded)

    @cached_property
    def has_distances(self) -> bool:
        return any(point.km for point in self.points)

    @property
    def has_waves(self) -> bool:
        return bool(self.field.snapshot.arrays.start_offset_seconds.any())

    @property
    def has_times(self) -> bool:
        return bool((self.columns >= 0).any())

    @property
    def sex_titles(self) -> dict[str, str]:
        return {sex: str(SEX_TITLES[sex]) for sex in self.sexes}

    def selection(self, sex: str, category: str, query: str) -> Selection:
        """Without a sex or category that nobody has any more, as an old address may name."""
        return Selection(sex * (sex in self.sexes), category * (category in self.categories), query)

    def results(
        self,
        selection: Selection,
        *,
        by_name: bool = True,
        timed_only: bool = False,
        also: Collection[int] = (),
    ) -> Rows:
        """A `Result` for each who fits. Positions stay those of the whole race.

        At a chosen point it lists those with a time there, and the runners whose ids are `also`.
        """
        sex, category, query = selection
        is_listed = group = self._group(sex, category)
        if timed_only or self.chosen:
            is_listed = group & ((self.columns >= 0) | np.isin(self.runner_ids, list(also)))
        rows = self.order[is_listed[self.order]]
        if wanted := folded(query):
            texts, words = self.field.snapshot.entrants.folded, wanted.split()
            fits = [
                bib == wanted or (by_name and all(word in name for word in words))
                for bib, name in (texts[row] for row in rows.tolist())
            ]
            rows = rows[np.array(fits, dtype=bool)]
        best = self._best_seconds(group) if sex or category else self._best_of_all
        return Rows(rows, lambda row: self._result(int(row), best))

    def result_of(self, runner_id: int) -> Result | None:
        row = self._row_of(runner_id)
        return None if row is None else self._result(row, self._best_of_all)

    def positions_at_points(self, runner_id: int) -> dict[int, int]:
        """By the point's id, wherever they have one."""
        if (row := self._row_of(runner_id)) is None:
            return {}
        placed, points = self.field.placed_seconds, self.field.snapshot.points
        ahead = (placed < placed[row]).sum(axis=0)
        return {points[c].pk: int(ahead[c]) + 1 for c in np.flatnonzero(~np.isnan(placed[row]))}

    @cached_property
    def podiums(self) -> list[Podium]:
        """Of finishers: one for each sex, after everyone's if any finisher's sex is unknown."""
        sexes = self.field.profiles.sexes
        has_unknown = (self.field.has(Outcome.FINISHED) & (sexes == "")).any()
        groups = [*[""] * int(has_unknown), *self.sexes]
        return [podium for sex in groups if (podium := self._podium(sex, "")).places]

    @cached_property
    def category_podiums(self) -> list[Podium]:
        return [podium for each in self.categories if (podium := self._podium("", each)).places]

    @cached_property
    def runner_ids(self) -> Ints:
        """By row, and so rising."""
        return np.array([each.pk for each in self.field.snapshot.entrants.runners], dtype=np.intp)

    def _row_of(self, runner_id: int) -> int | None:
        rows = np.flatnonzero(self.runner_ids == runner_id)
        return int(rows[0]) if len(rows) else None

    def _podium(self, sex: str, category: str) -> Podium:
        positions = self._positions[2 if category else 1 if sex else 0]
        is_placed = self.is_ranked & (positions <= PODIUM_PLACES)
        is_placed &= self._group(sex, category) & self.field.has(Outcome.FINISHED)
        rows = self.order[is_placed[self.order]].tolist()
        best = self._best_of_all
        places = [PodiumPlace(positions.item(row), self._result(row, best)) for row in rows]
        return Podium(sex, category, places)

    def _group(self, sex: str, category: str) -> Mask:
        profiles, group = self.field.profiles, np.ones(len(self.columns), dtype=bool)
        if sex:
            group &= profiles.sexes == sex
        if category:
            group &= profiles.categories == category
        return group

    def _best_seconds(self, group: Mask) -> Floats:
        return np.fmin.reduce(self.field.placed_seconds[group], axis=0, initial=np.inf)

    @cached_property
    def _best_of_all(self) -> Floats:
        return self._best_seconds(self._group("", ""))

    @cached_property
    def _positions(self) -> Sequence[Ints]:
        """Overall, by sex and by category. 0 stands for none."""
        profiles = self.field.profiles
        everyone = np.full(len(self.columns), "all")
        return [self._within(each) for each in (everyone, profiles.sexes, profiles.categories)]

    def _within(self, groups: NDArray[np.str_]) -> Ints:
        """Those who tie share a position, and the next ones are skipped: 1, 2, 2, 4."""
        rows = self.order[(self.is_ranked & (groups != ""))[self.order]]
        rows = rows[np.argsort(groups[rows], kind="stable")]

        def first_of_its_run(*keys: NDArray[np.generic]) -> Ints:
            begins = np.zeros(len(rows), dtype=bool)
            for key in keys:
                begins[1:] |= key[rows[1:]] != key[rows[:-1]]
            return np.maximum.accumulate(np.where(begins, np.arange(len(rows)), 0))

        positions = np.zeros(len(groups), dtype=np.intp)
        tied_with = first_of_its_run(groups, self.columns, self.seconds)
        positions[rows] = 1 + tied_with - first_of_its_run(groups)
        return positions

    @cached_property
    def _place_in_list(self) -> Ints:
        return np.argsort(self.order)

    def _result(self, row: int, best_seconds: Floats) -> Result:
        snapshot, column = self.field.snapshot, self.columns.item(row)
        runner = snapshot.entrants.runners[row]
        point = snapshot.points[column] if column >= 0 else None
        seconds = self.seconds.item(row)
        position, sex_position, category_position = (p.item(row) or None for p in self._positions)
        return Result(
            self._place_in_list.item(row),
            runner.pk,
            runner.bib,
            runner.name,
            *self.field.profiles.rows[row],
            _OUTCOMES[self.field.outcomes.item(row)],
            position,
            sex_position,
            category_position,
            point,
            seconds if point else None,
            round(seconds - best_seconds.item(column), 3) if position else None,
            seconds / point.km if point and point.km else None,
        )


_fields, _rankings = RaceCache[_Field](), RaceCache[Ranking](per_race=8)


def ranking_of(race: Race, point_id: int | None = None) -> Ranking:
    """At one point, or else by how far each has come. One query while nothing has changed."""
    snapshot = snapshot_of(race)
    is_closed = _is_finish_closed(snapshot)
    key = (snapshot.identity, int(is_closed.sum()))
    field = _fields.get(race.pk, key, lambda: _field_of(race, snapshot, is_closed))
    chosen = next((point for point in snapshot.points if point.pk == point_id), None)
    return _rankings.get(race.pk, (key, chosen and chosen.pk), lambda: _ranked(field, chosen))


def _ranked(field: _Field, chosen: RecordingPoint | None) -> Ranking:
    count = len(field.outcomes)
    if chosen:
        column = field.snapshot.points.index(chosen)
        columns = np.where(np.isnan(field.seconds[:, column]), -1, column)
        # Someone who dropped later still passed this point in their place.
        is_ranked = ~np.isnan(field.placed_seconds[:, column])
        tiers = np.select([is_ranked, columns >= 0], [-1, field.outcomes], len(_OUTCOMES))
    else:
        columns, tiers = last_point(~np.isnan(field.seconds)), field.outcomes
        is_ranked = field.has(Outcome.FINISHED, Outcome.ON_COURSE) & (columns >= 0)
    seconds, timed = np.full(count, np.nan), np.flatnonzero(columns >= 0)
    seconds[timed] = field.seconds[timed, columns[timed]]
    order = np.lexsort((seconds, -columns, tiers))
    return Ranking(field, chosen, columns, seconds, order, is_ranked)


def _is_finish_closed(snapshot: Snapshot) -> Mask:
    """For each starter, whether the final cut-off has gone by."""
    if not snapshot.has_finish or snapshot.points[-1].cutoff_seconds is None:
        return np.zeros(len(snapshot.rows), dtype=bool)
    seen = snapshot.seen_seconds_after_gun
    # With nobody home, the times are more likely incomplete than everyone too slow.
    if np.isnan(seen[:, -1]).all():
        return np.zeros(len(snapshot.rows), dtype=bool)
    gun = snapshot.gun
    now = timezone.now().timestamp() - gun.timestamp() if gun else np.nanmax(seen[:, -1])
    return snapshot.cutoff_seconds_after_gun[:, -1] < now


def _believed_seconds(race: Race, snapshot: Snapshot) -> Floats:
    """For each starter. A time that is doubted as too slow counts, since it wins nothing."""
    is_believed = ~snapshot.doubted
    column_of = {point.pk: column for column, point in enumerate(snapshot.points)}
    slow = doubted_splits(race).filter(doubt=Split.Doubt.TOO_SLOW)
    for runner_id, point_id in slow.values_list("runner", "point"):
        if point_id in column_of and (row := snapshot.row_of(runner_id)) is not None:
            is_believed[row, column_of[point_id]] = True
    return np.where(is_believed, snapshot.arrays.reached_seconds.round(3), np.nan)


def _field_of(race: Race, snapshot: Snapshot, is_closed: Mask) -> _Field:
    entrants, starters = snapshot.entrants, snapshot.rows
    statuses, count = entrants.statuses, len(entrants.runners)
    seconds = np.full((count, len(snapshot.points)), np.nan, order="F")
    seconds[starters] = _believed_seconds(race, snapshot)
    has_started = ~np.isnan(seconds).all(axis=1)
    if begins_with_start_line(snapshot.points):
        seconds[:, 0] = np.nan
    is_home, is_late, is_shut_out = np.zeros((3, count), dtype=bool)
    if snapshot.has_finish:
        is_home = ~np.isnan(seconds[:, -1])
        after_gun = seconds[starters, -1] + snapshot.arrays.start_offset_seconds
        is_late[starters] = (after_gun - snapshot.cutoff_seconds_after_gun[:, -1]).round(3) > 0
        is_shut_out[starters] = is_closed
    # The first that holds is their outcome.
    cases = {
        Outcome.DSQ: statuses == Runner.Status.DSQ,
        Outcome.DNF: statuses == Runner.Status.DNF,
        Outcome.DNS: statuses == Runner.Status.DNS,
        Outcome.OVER_CUTOFF: is_late,
        Outcome.FINISHED: is_home,
        Outcome.UNTIMED: statuses == Runner.Status.FINISHED,
        Outcome.NO_TIME: ~has_started,
        Outcome.NOT_IN: is_shut_out,
    }
    indices = [_OUTCOMES.index(each) for each in cases]
    outcomes = np.select(list(cases.values()), indices, _OUTCOMES.index(Outcome.ON_COURSE))
    placed = seconds.copy(order="F")
    placed[cases[Outcome.DSQ] | cases[Outcome.DNS]] = np.nan
    if snapshot.has_finish:
        placed[outcomes != _OUTCOMES.index(Outcome.FINISHED), -1] = np.nan
    return _Field(snapshot, profiles_of(race, entrants), outcomes, seconds, placed)

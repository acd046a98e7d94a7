"""When each runner will reach each later point, with an 80% interval, and whether they will."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.forecast.features import (
    Setting,
    drop_features,
    dropped_share_of_alike,
    moving_seconds,
    runner_features,
    way_features,
)
from ml.forecast.field import Field, one_thread, so_far_of, study, walk_of
from ml.forecast.learnt import Features, Learnt, Linear, committed
from ml.forecast.plausibility import trusted
from ml.forecast.race import Floats, Ints, Race
from ml.forecast.walk import Walk

# The ends of the interval in the walk's standard deviations, before what was learnt moves them. A
# normal error would give 1.28 on each side, but runners lose time more easily than they gain it.
EARLY_SDS = 1.2
LATE_SDS = 1.5
LEAST_SDS = 0.5
# The share of starters who do not finish.
USUAL_DROP_CHANCE = 0.22
# Races differ in how many drop by more than the fit can tell from so few. So the chance moves this
# far towards the share that dropped in the race's own earlier editions.
EARLIER_DROP_WEIGHT = 0.4
# Tables of this many forecasts stay in the processor's cache.
_BATCH = 16_384


@dataclass(frozen=True)
class Forecast:
    """Arrays of runners by points, in seconds since each runner's own start.

    NaN up to the runner's last point, and at a point that has no distance and that nobody has
    reached in any edition. A forecast does not move just because the runner is late, so that
    `late_seconds` says when they are overdue.
    """

    last_point: Ints  # per runner: the last with a trusted split, or -1 for none
    seconds: Floats
    early_seconds: Floats
    late_seconds: Floats
    drop_chance: Floats  # per runner: of not reaching the finish, as of their last point

    def with_rows(self, rows: Ints, newer: "Forecast") -> "Forecast":
        """A copy in which these runners have the newer forecast."""
        tables = [each.copy(order="F") for each in vars(self).values()]
        for table, own in zip(tables, vars(newer).values(), strict=True):
            table[rows] = own
        return Forecast(*tables)


def forecast_arrivals(
    race: Race, seconds_after_gun: float, history: Sequence[Race] = ()
) -> Forecast:
    """Every runner's forecast from what was known at that instant; later times are ignored.

    History holds earlier editions with this race's points, NaN where one lacks a point, and
    with their own distances. Runners who have dropped get a forecast too: the caller knows who is
    on course.
    """
    return forecast_field(race, seconds_after_gun, [trusted(edition) for edition in history])[1]


def forecast_field(
    race: Race, seconds_after_gun: float, trusted_history: Sequence[Race]
) -> tuple[Field, Forecast]:
    """`forecast_arrivals`, for a caller that keeps the editions' trusted splits between calls."""
    field, so_far = study(race, seconds_after_gun, trusted_history)
    return field, corrected(field.setting, *walk_of(field, so_far), committed())


def study_field(race: Race, seconds_after_gun: float, trusted_history: Sequence[Race]) -> Field:
    return study(race, seconds_after_gun, trusted_history)[0]


def forecast_runners(field: Field, known: Race) -> Forecast:
    return corrected(field.setting, *walk_of(field, so_far_of(field, known)), committed())


@one_thread
def corrected(setting: Setting, last: Ints, walk: Walk, learnt: Learnt) -> Forecast:
    """The walk, moved and widened by what other races have taught."""
    runners = runner_features(setting, walk)
    runner_sums = learnt.arrival.sums(runners)
    tables = np.full((3, setting.point_count, len(last)), np.nan)
    all_targets, all_rows = np.nonzero(np.arange(len(setting.typical))[:, None] > walk.origin)
    for first in range(0, len(all_rows), _BATCH):
        rows, target = all_rows[first : first + _BATCH], all_targets[first : first + _BATCH]
        origin, to_go = walk.origin[rows], moving_seconds(walk, rows, target)
        way_sums = learnt.arrival.sums(way_features(setting, walk, rows, target))
        # Only runners who had a split were learnt from.
        shift, early, late = (runner_sums[:, rows] + way_sums) * (origin > 0)
        early, late = np.maximum([EARLY_SDS + early, LATE_SDS + late], LEAST_SDS)
        sds = np.array([shift, shift - early, shift + late])
        stretch = np.exp(np.clip(sds * walk.sd_seconds[rows, target] / to_go, -2, 2))
        began = walk.seconds[rows, origin] + walk.rest_seconds[rows]
        began = np.maximum(began, walk.seconds[rows, origin] - to_go * stretch + 1)
        tables[:, setting.points[target - 1], rows] = began + to_go * stretch
    # Each point is corrected by itself, and two close together could change places.
    order = np.arange(setting.point_count)[:, None]
    tables[:, order <= last] = np.nan
    tables = np.where(np.isnan(tables), np.nan, np.fmax.accumulate(tables - order, axis=1) + order)

    drop_chance = _drop_chance(setting, walk, runners, learnt.drop)
    drop_chance[last == setting.point_count - 1] = 0
    return Forecast(last, tables[0].T, tables[1].T, tables[2].T, drop_chance)


def _drop_chance(setting: Setting, walk: Walk, runners: Features, model: Linear) -> Floats:
    (log_odds,) = model.sums(drop_features(setting, walk, runners))
    chance, at_start = (1 + np.tanh(log_odds / 2)) / 2, USUAL_DROP_CHANCE
    if earlier := setting.evidence.earlier:
        chance += EARLIER_DROP_WEIGHT * np.nan_to_num(
            dropped_share_of_alike(earlier, walk) - chance
        )
        at_start += EARLIER_DROP_WEIGHT * (earlier.dropped_share[0, 0] - at_start)
    return np.where(walk.origin > 0, chance, at_start)

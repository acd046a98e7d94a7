"""Fitting the learnt corrections to replays of real races. Only the benchmarks import this."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from ml.forecast.arrivals import EARLY_SDS, LATE_SDS
from ml.forecast.backtest import Step, Target, splits_in_order
from ml.forecast.features import drop_features, moving_seconds, runner_features, way_features
from ml.forecast.learnt import Features, Learnt, Linear, stacked
from ml.forecast.race import Floats, Ints, Mask, Race

# Each replay gives this many examples of each kind, so that a large field does not outvote a small.
EXAMPLES = 2500
# There are many runners but few races. These ridge penalties keep a race itself from being learnt.
SHIFT_PENALTY = 0.2
END_PENALTY = 0.05
DROP_PENALTY = 0.002
# An input is held within this many of its standard deviations from its mean.
MOST_DEVIATIONS = 4.0
# An example counts as at most this many of the usual size.
MOST_WEIGHT = 4.0
# The pinball loss is rounded off within this many standard deviations of its corner.
ROUNDING_SDS = 0.2
ROUNDS = 8
# Where few errors lie near the fit, a full step of Newton's method would overshoot.
LEAST_DENSITY = 0.1
MOST_STEP_SDS = 0.4


@dataclass(frozen=True)
class Examples:
    inputs: list[str]
    table: NDArray[np.float32]  # rows by inputs
    answers: NDArray[np.float32]  # rows by whatever the fit takes


@dataclass(frozen=True)
class Lesson:
    """What one replay has to teach."""

    race_name: str  # shared by a race's editions
    arrival: Examples
    drop: Examples


def lesson_of(
    race_name: str, race: Race, steps: Sequence[Step], targets: dict[str, Target]
) -> Lesson:
    """Examples at the next point, at the finish, and at a later point drawn by lot."""
    random = np.random.default_rng(0)
    runner, point, _ = splits_in_order(race)
    finish = targets["finish"]
    anywhere = random.integers(np.minimum(point + 1, finish.point), finish.point + 1)

    def sample(marked: Mask) -> Mask:
        return marked & (random.random(len(marked)) * marked.sum() < EXAMPLES)

    def was_reached(end: Ints) -> Mask:
        return race.in_seconds[runner, end] > race.in_seconds[runner, point]

    ends = np.array([targets["next"].point, finish.point, anywhere])
    wanted = np.array([was_reached(end) for end in ends])
    wanted[1] &= ~np.isnan(finish.baseline_seconds)
    chosen = np.array([sample(each) for each in wanted])
    may_drop = sample(point < finish.point)
    has_dropped = np.isnan(race.in_seconds[runner, finish.point])

    arrivals, drops, first = [], [], 0
    for setting, last, walk in steps:
        span = slice(first, first := first + len(last))
        is_trusted = (last == point[span]) & (walk.origin > 0)
        own = runner_features(setting, walk)
        rows = np.flatnonzero(is_trusted & may_drop[span])
        features = _rows(drop_features(setting, walk, own), rows)
        drops.append(_examples(features, has_dropped[span][rows, None]))

        kind, rows = np.nonzero(
            chosen[:, span] & is_trusted & np.isin(ends[:, span], setting.points)
        )
        end = ends[:, span][kind, rows]
        target = np.searchsorted(setting.points, end) + 1
        to_go, sd = moving_seconds(walk, rows, target), walk.sd_seconds[rows, target]
        late_by = race.in_seconds[runner[span][rows], end] - walk.seconds[rows, target]
        sds = np.log(np.maximum(1 + late_by / to_go, 0.05)) * to_go / sd
        features = {**_rows(own, rows), **way_features(setting, walk, rows, target)}
        arrivals.append(_examples(features, np.c_[sds, sd, kind]))

    arrival = _joined(arrivals)
    # Errors are scored in minutes, so an example counts by its size among those of its kind.
    _, sd, kind = arrival.answers.T
    for each in np.unique(kind):
        sd[kind == each] /= sd[kind == each].mean()
    return Lesson(race_name, arrival, _joined(drops))


def _rows(features: Features, rows: Ints) -> Features:
    return {name: values[rows] for name, values in features.items()}


def _examples(features: Features, answers: Floats | Mask) -> Examples:
    return Examples(
        list(features), stacked(features).T.astype(np.float32), answers.astype(np.float32)
    )


def _joined(parts: Sequence[Examples]) -> Examples:
    return Examples(
        parts[0].inputs,
        np.vstack([part.table for part in parts]),
        np.vstack([part.answers for part in parts]),
    )


def learn(lessons: Sequence[Lesson]) -> Learnt:
    names = [lesson.race_name for lesson in lessons]
    # A race with many editions says more than one with a single edition, but not in proportion.
    votes = np.array([names.count(name) ** -0.5 for name in names])
    arrival = _Sample.of([each.arrival for each in lessons], votes)
    sds, sizes, _ = arrival.answers.T
    weights = arrival.weights * np.minimum(sizes, MOST_WEIGHT)
    shift = _quantile_fit(arrival.table, sds, weights / weights.sum(), 0.5, SHIFT_PENALTY)
    error = sds - arrival.table @ shift
    ends = [
        _quantile_fit(arrival.table, beyond, arrival.weights, 0.9, END_PENALTY)
        for beyond in (-error - EARLY_SDS, error - LATE_SDS)
    ]

    drop = _Sample.of([each.drop for each in lessons], votes)
    logistic = LogisticRegression(C=1 / DROP_PENALTY, solver="newton-cholesky")
    logistic.fit(drop.table[:, 1:], drop.answers[:, 0], drop.weights)
    odds = np.r_[logistic.intercept_, logistic.coef_[0]]
    return Learnt(arrival.linear(np.c_[shift, *ends]), drop.linear(odds[:, None]))


@dataclass(frozen=True)
class _Sample:
    """All examples, with standardised inputs. The first input is the constant, and stays 1."""

    inputs: list[str]
    table: NDArray[np.float32]
    answers: NDArray[np.float32]
    weights: Floats  # they add up to 1
    mean: Floats
    deviation: Floats

    @classmethod
    def of(cls, parts: Sequence[Examples], votes: Floats) -> "_Sample":
        joined = _joined(parts)
        # A small field has fewer examples, and each counts for more, though again not in full.
        sizes = np.array([len(part.table) for part in parts])
        weights = np.repeat(votes / np.sqrt(np.maximum(sizes, 1)), sizes)
        mean, deviation = joined.table.mean(axis=0), np.maximum(joined.table.std(axis=0), 1e-3)
        mean[0], deviation[0] = 0, 1
        table = np.clip((joined.table - mean) / deviation, -MOST_DEVIATIONS, MOST_DEVIATIONS)
        return cls(joined.inputs, table, joined.answers, weights / weights.sum(), mean, deviation)

    def linear(self, weights: Floats) -> Linear:
        """From weights on the standardised inputs, a column for each output."""
        raw, reach = weights / self.deviation[:, None], MOST_DEVIATIONS * self.deviation
        raw[0] -= self.mean @ raw
        numbers = np.c_[self.mean - reach, self.mean + reach, raw].astype(float).round(4)
        return Linear(dict(zip(self.inputs, numbers.tolist(), strict=True)))


def _quantile_fit(
    table: NDArray[np.float32], values: Floats, weights: Floats, quantile: float, penalty: float
) -> Floats:
    """Ridge quantile regression by Newton's method. scikit-learn's is too slow for so many rows.

    The errors are spread much alike everywhere, so one matrix serves for the curvature throughout.
    """
    ridge = np.diag(np.r_[0, np.full(table.shape[1] - 1, penalty)])
    gram = (table.T * weights.astype(np.float32)) @ table
    fitted = np.zeros(table.shape[1])
    for _ in range(ROUNDS):
        above = np.tanh((values - table @ fitted.astype(np.float32)) / ROUNDING_SDS)
        density = max(weights @ (1 - above**2) / (2 * ROUNDING_SDS), LEAST_DENSITY)
        slope = (weights * (quantile - (1 - above) / 2)).astype(np.float32) @ table
        step = np.linalg.solve(density * gram + ridge, slope - ridge @ fitted)
        fitted += step / max(1, np.sqrt(step @ gram @ step) / MOST_STEP_SDS)
    return fitted

"""How long one leg takes: a small Bayesian regression, robust and aware of who is still out.

Everything is the logarithm of a ratio to a typical runner. `slowness` is that of the time so far,
`pace` that of a single leg, and `form` is how far a runner's pace on each earlier leg lay from
that of others who began it at the same time.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ml.forecast.course import median
from ml.forecast.race import Floats, Ints, Mask

# Added to both sides of a ratio of times, since a leg written to the minute may take none.
PADDING_SECONDS = 60.0

# Pace is a curve over slowness. After a mass start slowness is also the time of day, so the curve
# bends with night and heat.
KNOT_STEP = 0.05
KNOTS = KNOT_STEP * np.arange(-12, 13)
FORM_LEGS = 12

# Errors are logistic, whose tails forgive the odd long stop. Scales are 0.55 standard deviations.
USUAL_SCALE = 0.05
# On the first leg nothing tells runners apart, so the error is the whole spread of the field.
FIRST_LEG_SCALE = 0.15
USUAL_SCALE_RUNNERS = 5
HISTORY_SCALE_RUNNERS = 50
# Among a few arrivals, two wrong times would make the scale so wide that all who are still out pull
# the pace up without limit. No real leg has come to this scale with so few.
FEW_ARRIVALS = 20
MOST_SCALE_OF_FEW = 0.35
LOGISTIC_MEDIAN_ERROR = float(np.log(3))
LOGISTIC_VARIANCE = np.pi**2 / 3

# The prior, as standard deviations on a leg of the usual scale. A noisier leg gets more freedom.
LEVEL_SD = 0.2
# A long climb draws the field together and a rough descent spreads it.
SLOPE_SD = 0.15
BEND_SD = 0.04
BEND_LENGTH = 0.3
EDITION_SD = 0.05
FORM_SD = 0.1
# Before any evidence, this much of the last leg's form carries over, and half as much per leg back.
FORM_CARRIED = 0.15
# Being fast is ability, while being slow is partly a rest or a mishap that will not recur.
REVERSION = 0.1

# The prior odds that a runner who has not arrived never will be seen to.
UNSEEN_ODDS = 0.3
FITTING_ROUNDS = 2
# More runners than this add time and no accuracy.
MOST_RUNNERS = 1500
FORM_CLIP_SCALES = 5.0


@dataclass(frozen=True)
class Entrants:
    """The runners who have begun a leg."""

    slowness: Floats
    form: Floats  # runners by earlier legs, latest last
    this_edition: Mask | None = None  # None without history
    shift_sd: float = 0.0  # added doubt about history, where the course may have changed
    scatter_votes: Floats | None = None  # each runner's say in the scale; by default 1

    def with_history(self, this_edition: Mask, interpolated: Mask, shift_sd: float) -> "Entrants":
        """However many ran the leg in earlier years, this year's arrivals soon set its scatter.

        A time that is `interpolated`, since its edition lacks the point, shows only the curve. It
        has no scatter of its own, and the form before it would seem to predict it exactly.
        """
        earlier = ~this_edition & ~interpolated
        votes = this_edition + earlier * min(1, HISTORY_SCALE_RUNNERS / max(earlier.sum(), 1))
        form = self.form * ~interpolated[:, None]
        return Entrants(self.slowness, form, this_edition, shift_sd, votes)

    def design(self) -> Floats:
        """Columns: the curve's knots, then this edition's own departure from it, then form."""
        below, share = _between_knots(self.slowness)
        rows, knots = np.arange(len(below)), np.zeros((len(below), len(KNOTS)))
        knots[rows, below], knots[rows, below + 1] = 1 - share, share
        editions = [] if self.this_edition is None else [knots * self.this_edition[:, None]]
        return np.hstack([knots, *editions, self.form[:, -FORM_LEGS:]])


@dataclass(frozen=True)
class LegModel:
    # For a runner of this edition: the curve's knots, then form.
    weights: Floats
    covariance: Floats
    scale: float
    # Few who have arrived were slower than this; infinite while nobody has.
    frontier_slowness: float
    # The pace against which form is measured, at each knot: in earlier editions, and in this one.
    par_before: Floats
    par_now: Floats

    def predict(self, slowness: Floats, form: Floats) -> tuple[Floats, Floats]:
        """Pace in this edition, and its standard deviation: large where nobody similar has passed.

        A row of the design touches two knots, so only those are multiplied out.
        """
        below, share = _between_knots(slowness)
        above, rest = below + 1, 1 - share
        weights, covariance, knots = self.weights, self.covariance, len(KNOTS)
        curve, curves = weights[:knots], covariance[:knots, :knots]
        form = form[:, -FORM_LEGS:]
        crossed = covariance[:knots, knots:]
        doubt = (
            rest**2 * curves.diagonal()[below]
            + 2 * rest * share * curves.diagonal(1)[below]
            + share**2 * curves.diagonal()[above]
        )
        by_form = form @ covariance[knots:, knots:]
        doubt += _row_sums(by_form, form) + 2 * (
            rest * _row_sums(crossed.take(below, axis=0), form)
            + share * _row_sums(crossed.take(above, axis=0), form)
        )
        pace = rest * curve[below] + share * curve[above] + form @ weights[knots:]
        return _prior_pace(slowness) + pace, np.sqrt(LOGISTIC_VARIANCE * self.scale**2 + doubt)

    def share_behind(self, slowness: Floats) -> Floats:
        """How long after the frontier each runner begins the leg, as a share of their time."""
        return 1 - np.exp(np.minimum(self.frontier_slowness - slowness, 0))

    def form(self, slowness: Floats, pace: Floats, this_edition: Mask | None = None) -> Floats:
        below, share = _between_knots(slowness)

        def along(curve: Floats) -> Floats:
            return curve[below] + share * np.diff(curve)[below]

        par = along(self.par_now)
        if this_edition is not None:
            par = np.where(this_edition, par, along(self.par_before))
        limit = FORM_CLIP_SCALES * self.scale
        # A leg that varies much, such as one with a meal in it, says little about the runner.
        weight = min(1.0, USUAL_SCALE / self.scale)
        return weight * np.clip(pace - _prior_pace(slowness) - par, -limit, limit)


def log_ratio(seconds: Floats, typical: float | Floats) -> Floats:
    return np.log((np.maximum(seconds, 0) + PADDING_SECONDS) / (typical + PADDING_SECONDS))


def fit_leg(entrants: Entrants, pace: Floats, arrived: Mask) -> LegModel:
    """Where a runner has not arrived, `pace` is the least that it can now turn out to be.

    Those who have arrived are the fast ones, so leaving out the rest would forecast too early.
    """
    design = entrants.design()
    target = pace - _prior_pace(entrants.slowness)
    earlier_legs = entrants.form.shape[1]
    own = entrants.this_edition
    edition_sd = None if own is None else round(float(np.hypot(EDITION_SD, entrants.shift_sd)), 2)
    prior, usual_precision = _prior(min(earlier_legs, FORM_LEGS), edition_sd)
    votes = np.ones(len(pace)) if entrants.scatter_votes is None else entrants.scatter_votes
    usual_scale = USUAL_SCALE if earlier_legs else FIRST_LEG_SCALE
    arrivals = int(arrived.sum())

    def pooled_scale(total: float, runners: float) -> float:
        scale = (total + USUAL_SCALE_RUNNERS * usual_scale) / (runners + USUAL_SCALE_RUNNERS)
        return min(scale, MOST_SCALE_OF_FEW) if arrivals < FEW_ARRIVALS else scale

    weights, scale, level, frontier = prior.copy(), usual_scale, 0.0, np.inf
    if arrivals:
        errors = (target - design @ prior)[arrived]
        level = median(errors)
        weights[: len(KNOTS)] = level
        frontier = np.sort(entrants.slowness[arrived])[arrivals * 9 // 10]
        spread = median(np.abs(errors - level)) / LOGISTIC_MEDIAN_ERROR
        scale = pooled_scale(arrivals * spread, arrivals)
    for _ in range(FITTING_ROUNDS):
        precision = usual_precision * (USUAL_SCALE / scale) ** 2
        pull, stiffness = _pull((target - design @ weights) / scale, arrived)
        weighted = design * (np.sqrt(stiffness) / scale)[:, None]
        covariance = np.linalg.inv(weighted.T @ weighted + precision).astype(float)
        weights = weights + covariance @ (design.T @ pull / scale - precision @ (weights - prior))
        errors = target - design @ weights
        pull, _ = _pull(errors / scale, arrived)
        fitted_parameters = len(weights) - np.sum(covariance * precision)
        total = votes @ np.maximum(pull * np.clip(errors, -8 * scale, 8 * scale), 0)
        free_share = max(1 - fitted_parameters / max(arrivals, 1), 0)
        scale = pooled_scale(total, votes[arrived].sum() * free_share)

    # Halfway to a flat par: part of what slowed a runner's companions lasts into the next leg.
    par_before = (weights[: len(KNOTS)] + level) / 2
    departure = 0 if own is None else weights[len(KNOTS) : 2 * len(KNOTS)]
    if own is not None:
        # This edition's curve is the shared one plus its departure from that.
        summed = np.eye(len(weights))[len(KNOTS) :]
        summed[: len(KNOTS), : len(KNOTS)] = np.eye(len(KNOTS))
        weights, covariance = summed @ weights, summed @ covariance @ summed.T
    return LegModel(weights, covariance, scale, frontier, par_before, par_before + departure / 2)


def _pull(errors: Floats, arrived: Mask) -> tuple[Floats, Floats]:
    """The slope of each runner's log likelihood, and a curvature that makes the steps stable.

    A runner still out pulls the estimate later, until so late as to have more likely dropped.
    """
    slope = np.tanh(errors / 2)
    later_than = (1 + slope) / 2
    still_running = (1 - later_than) / (1 - later_than + UNSEEN_ODDS)
    pull = np.where(arrived, slope, later_than * still_running)
    if_arrived = np.divide(slope, errors, out=np.full(len(errors), 0.5), where=errors != 0)
    return pull, np.where(arrived, if_arrived, pull * np.maximum(1 - later_than, 0.25))


def _prior_pace(slowness: Floats) -> Floats:
    return slowness - REVERSION * np.abs(slowness)


def _between_knots(slowness: Floats) -> tuple[Ints, Floats]:
    """The knot below each value, and the share of the way to the next. NaN stays in the share."""
    position = np.minimum(np.maximum((slowness - KNOTS[0]) / KNOT_STEP, 0), len(KNOTS) - 1)
    below = np.fmin(position, len(KNOTS) - 2).astype(np.intp)
    return below, position - below


def _row_sums(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


@cache
def _prior(form_legs: int, edition_sd: float | None) -> tuple[Floats, Floats]:
    """The mean and the precision of the weights, in the order of the design's columns."""
    curve = BEND_SD**2 * np.exp(-np.abs(KNOTS[:, None] - KNOTS) / BEND_LENGTH)
    curve += SLOPE_SD**2 * np.outer(KNOTS, KNOTS)
    recency = 0.5 ** np.arange(form_legs)[::-1]
    blocks = [
        curve + LEVEL_SD**2,
        *([curve + edition_sd**2] if edition_sd else []),
        FORM_SD**2 * (np.diag((0.5 + recency) ** 2) + np.outer(recency, recency)),
    ]
    size = sum(len(block) for block in blocks)
    precision, corner = np.zeros((size, size)), 0
    for block in blocks:
        span = slice(corner, corner + len(block))
        precision[span, span], corner = np.linalg.inv(block), span.stop
    return np.r_[np.zeros(size - form_legs), FORM_CARRIED * recency], precision

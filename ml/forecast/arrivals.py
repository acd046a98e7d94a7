"""When each runner will reach each later point, with an 80% interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from threadpoolctl import ThreadpoolController

from ml.forecast.course import median, typical_seconds
from ml.forecast.editions import FittedEdition, fit_edition
from ml.forecast.leg_model import FORM_LEGS, LEVEL_SD, MOST_RUNNERS, Entrants, LegModel, fit_leg
from ml.forecast.plausibility import Standard, field_standard, trusted
from ml.forecast.race import (
    Floats,
    Ints,
    Mask,
    Race,
    after_start,
    last_point,
    latest_point,
    missed_points,
    rows_of,
)

# Added to both sides of a ratio of times, since a leg written to the minute may take none.
PADDING_SECONDS = 60.0
# The ends of the interval in standard deviations. A normal error would give 1.28 on each side, but
# runners lose time more easily than they gain it, and the model is less sure than it believes.
EARLY_SDS = 1.2
LATE_SDS = 1.5
# Between the error on a leg and that built up before it: a bad patch or a hot day lasts.
ERROR_CORRELATION = 0.3
# A runner who begins a leg hours after those who have run it meets another light and heat. That
# holds on leg after leg, so these errors in pace add up in full. Past half a day they grow no more.
PACE_SD_PER_HOUR_BEHIND = 0.02
MOST_HOURS_BEHIND = 12.0
# A point that has sent no time for this long may have stopped reporting.
QUIET_SECONDS = 20 * 60.0
# The doubt in a leg's pace where earlier editions timed only a longer stretch around it.
UNTIMED_LEG_SD = 0.1

# The matrices are small, and on a busy machine BLAS threads make them ten times slower.
_THREAD_POOLS = ThreadpoolController()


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


@dataclass(frozen=True)
class Field:
    """What the whole field has shown about the course."""

    standard: Standard
    stop_seconds: Floats  # per point: the usual time from in to out
    points: Ints  # those that can be forecast; each ends a leg
    typical_seconds: Floats  # at the start, then at each of `points`
    legs: list[LegModel]
    changed: list[Mask]  # per earlier edition and point: the way there is not what it was then


@dataclass(frozen=True)
class _SoFar:
    """The runners' trusted times."""

    arrival_seconds: Floats
    out_seconds: Floats
    filled_seconds: Floats  # at the start and the field's points; see `_filled`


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
    field, so_far = _study(race, seconds_after_gun, trusted_history)
    return field, _forecast(field, so_far)


def study_field(race: Race, seconds_after_gun: float, trusted_history: Sequence[Race]) -> Field:
    return _study(race, seconds_after_gun, trusted_history)[0]


def forecast_runners(field: Field, known: Race) -> Forecast:
    known = trusted(known, field.standard)
    arrivals = _arrival_seconds(known, field.stop_seconds)
    times = _filled(arrivals[:, field.points], field.typical_seconds)
    return _forecast(field, _SoFar(arrivals, known.out_seconds, times))


@_THREAD_POOLS.wrap(limits=1, user_api="blas")
def _study(
    race: Race, seconds_after_gun: float, trusted_history: Sequence[Race]
) -> tuple[Field, _SoFar]:
    known = race.known_at(seconds_after_gun)
    fitted = [fit_edition(edition, known) for edition in trusted_history]
    trusted_history = [each.race for each in fitted]
    reached = _stacked([edition.reached_seconds for edition in (known, *trusted_history)])
    standard = field_standard(reached, race.km)
    editions = [trusted(known, standard), *trusted_history]
    stop_seconds = _usual_stop_seconds(editions)
    arrivals = _stacked([_arrival_seconds(edition, stop_seconds) for edition in editions])

    typical = typical_seconds(arrivals, race.km, least_runners=1)
    points = np.flatnonzero(~np.isnan(typical))
    typical = np.r_[0.0, typical[points]]
    # Nobody is still out on the course of an earlier edition.
    elapsed_now = np.full(len(arrivals), np.nan)
    elapsed_now[: len(race.in_seconds)] = seconds_after_gun - race.start_offset_seconds
    times = _filled(arrivals[:, points], typical)
    legs = _fit_legs(times, typical, elapsed_now, points, fitted)
    own = slice(len(race.in_seconds))
    so_far = _SoFar(arrivals[own], editions[0].out_seconds, times[own])
    changed = [each.changed for each in fitted]
    return Field(standard, stop_seconds, points, typical, legs, changed), so_far


@_THREAD_POOLS.wrap(limits=1, user_api="blas")
def _forecast(field: Field, so_far: _SoFar) -> Forecast:
    """Walk each runner down the rest of the course; each forecast leg feeds the next."""
    arrivals, typical = so_far.arrival_seconds, field.typical_seconds
    times = so_far.filled_seconds.copy(order="F")
    last_seconds, last = np.nanmax(times, axis=1), last_point(~np.isnan(arrivals))
    form = np.zeros((len(times), len(field.legs)), order="F")
    # Built up over the legs so far, and 0 until the first that is forecast.
    sd_seconds, conditions_sd_seconds = np.zeros((2, len(times)))
    expected, early, late = (np.full(arrivals.shape, np.nan, order="F") for _ in range(3))

    for leg, (point, model) in enumerate(zip(field.points, field.legs, strict=True)):
        typical_leg, began = typical[leg + 1] - typical[leg], times[:, leg]
        slowness = _log_ratio(began, typical[leg])
        pace = _log_ratio(times[:, leg + 1] - began, typical_leg)
        due = np.flatnonzero(np.isnan(pace))
        if len(due):
            recent_form = rows_of(form[:, max(leg - FORM_LEGS, 0) : leg], due)
            pace[due], pace_sd = model.predict(slowness[due], recent_form)
        form[:, leg] = model.form(slowness, pace)
        if not len(due):
            continue

        began = began[due]
        seconds = np.exp(pace[due]) * (typical_leg + PADDING_SECONDS)
        own_sd = seconds * pace_sd
        hours_behind = began * model.share_behind(slowness[due]) / 3600
        conditions_sd_seconds[due] += (
            seconds * PACE_SD_PER_HOUR_BEHIND * np.minimum(hours_behind, MOST_HOURS_BEHIND)
        )
        seconds = np.maximum(seconds - PADDING_SECONDS, 1)
        if leg:
            before = field.points[leg - 1]
            stops = so_far.out_seconds[due, before] - arrivals[due, before]
            seconds = _after_known_stop(seconds, stops, field.stop_seconds[before])
        times[due, leg + 1] = ended = began + seconds
        # An error in the time so far is an error in slowness too, so it grows with the time.
        carried = sd_seconds[due] * ended / np.maximum(began, 1)
        sd_seconds[due] = sd = np.sqrt(
            carried**2 + own_sd**2 + 2 * ERROR_CORRELATION * carried * own_sd
        )

        to_go = np.where(point > last[due], ended - last_seconds[due], np.nan)
        relative_sd = np.sqrt(sd**2 + conditions_sd_seconds[due] ** 2) / to_go
        for table, sds in ((expected, 0), (early, -EARLY_SDS), (late, LATE_SDS)):
            stretch = np.exp(np.minimum(np.maximum(sds * relative_sd, -2), 2))
            table[due, point] = last_seconds[due] + to_go * stretch
    return Forecast(last, expected, early, late, _drop_chance(so_far.filled_seconds, typical))


def _drop_chance(times: Floats, typical: Floats) -> Floats:
    """Higher for those who are slow, who are slowing, and who have far to go."""
    rows, last = np.arange(len(times)), last_point(~np.isnan(times))
    slowness, before = (
        np.log((times[rows, point] + PADDING_SECONDS) / (typical[point] + PADDING_SECONDS))
        for point in (last, np.maximum(last - 2, np.minimum(last, 1)))
    )
    share_to_go = 1 - typical[last] / max(typical[-1], 1)
    odds = 0.3 * share_to_go * np.exp(np.clip(3 * slowness + 12 * (slowness - before), -4, 4))
    return odds / (1 + odds)


def _fit_legs(
    times: Floats, typical: Floats, elapsed_now: Floats, points: Ints, fitted: list[FittedEdition]
) -> list[LegModel]:
    this_edition = ~np.isnan(elapsed_now)
    sizes = [int(this_edition.sum()), *(len(each.race.in_seconds) for each in fitted)]
    form = np.zeros((len(times), len(typical) - 1), order="F")
    models = []
    for leg, typical_leg in enumerate(np.diff(typical)):
        arrived = ~np.isnan(times[:, leg + 1])
        slowness = _log_ratio(times[:, leg], typical[leg])
        # Else a silent station, or a file that is not fresh, would make the whole field look slow,
        # and every range would recede with the clock.
        quiet_seconds = np.fmin.reduce(elapsed_now - times[:, leg + 1], initial=np.nan)
        if np.isnan(quiet_seconds):
            due_by = times[:, leg] + typical_leg * np.exp(slowness + LATE_SDS * LEVEL_SD)
            quiet_seconds = np.fmax.reduce(elapsed_now - due_by, initial=np.nan)
        unheard_seconds = np.fmax(quiet_seconds - QUIET_SECONDS, 0)
        taken = np.where(arrived, times[:, leg + 1], elapsed_now - unheard_seconds) - times[:, leg]
        pace = _log_ratio(taken, typical_leg)
        usable = arrived | (taken > 0)
        rows = np.r_[_sample(usable & this_edition), _sample(usable & ~this_edition)]
        entrants = Entrants(slowness[rows], form[rows, :leg])
        if fitted:
            ends = points[max(leg - 1, 0) : leg + 1]
            timed_it = [each.has_point[ends].all() for each in fitted]
            shift_sds = [each.shift_sd[ends[-1]] for each in compress(fitted, timed_it)]
            entrants = entrants.with_history(
                this_edition[rows],
                interpolated=~np.repeat([True, *timed_it], sizes)[rows],
                shift_sd=min(shift_sds, default=UNTIMED_LEG_SD),
            )
        model = fit_leg(entrants, pace[rows], arrived[rows])
        form[:, leg] = model.form(slowness, pace, this_edition if fitted else None)
        models.append(model)
    return models


def _sample(marked: Mask) -> Ints:
    rows = np.flatnonzero(marked)
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MOST_RUNNERS)).astype(int)]


def _stacked(tables: list[Floats]) -> Floats:
    return np.vstack(tables) if tables[1:] else tables[0]


def _log_ratio(seconds: Floats, typical: float) -> Floats:
    return np.log((np.maximum(seconds, 0) + PADDING_SECONDS) / (typical + PADDING_SECONDS))


def _filled(arrivals: Floats, typical: Floats) -> Floats:
    """With the start as column 0, and each missed point placed between the times around it."""
    filled = after_start(arrivals, 0)
    gapped = np.flatnonzero(missed_points(filled).any(axis=1))
    times, width = filled[gapped], filled.shape[1]
    following = width - 1 - latest_point(times[:, ::-1])[:, ::-1]
    rows, missed = np.nonzero(np.isnan(times) & (following < width))
    before, after = latest_point(times)[rows, missed], following[rows, missed]
    share = (typical[missed] - typical[before]) / (typical[after] - typical[before])
    gap_seconds = times[rows, after] - times[rows, before]
    filled[gapped[rows], missed] = times[rows, before] + share * gap_seconds
    return filled


def _usual_stop_seconds(editions: Sequence[Race]) -> Floats:
    stops = _stacked([edition.out_seconds - edition.in_seconds for edition in editions])
    timed = [column[column >= 0] for column in stops.T]
    return np.array([median(column) if len(column) else 0.0 for column in timed])


def _arrival_seconds(race: Race, stop_seconds: Floats) -> Floats:
    return np.where(np.isnan(race.in_seconds), race.out_seconds - stop_seconds, race.in_seconds)


def _after_known_stop(leg_seconds: Floats, stop_seconds: Floats, usual_stop: float) -> Floats:
    """Legs run from in to in, so each holds a usual stop, which an out time replaces."""
    moving = np.maximum(leg_seconds - usual_stop, leg_seconds / 2)
    return np.where(stop_seconds >= 0, stop_seconds + moving, leg_seconds)

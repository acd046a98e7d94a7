"""When each runner will reach each later point, with an 80% interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

from ml.forecast.course import median, typical_seconds
from ml.forecast.leg_model import MOST_RUNNERS, Entrants, LegModel, fit_leg
from ml.forecast.plausibility import Standard, field_standard, trusted
from ml.forecast.race import Floats, Ints, Race, latest_point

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


@dataclass(frozen=True)
class Field:
    """What the whole field has shown about the course."""

    standard: Standard
    stop_seconds: Floats  # per point: the usual time from in to out
    points: Ints  # those that can be forecast; each ends a leg
    typical_seconds: Floats  # at the start, then at each of `points`
    legs: list[LegModel]
    with_history: bool


def forecast_arrivals(
    race: Race, seconds_after_gun: float, history: Sequence[Race] = ()
) -> Forecast:
    """Every runner's forecast from what was known at that instant; later times are ignored.

    History holds earlier editions with this race's points, NaN where one lacks a point. Runners who
    have dropped get a forecast too: the caller knows who is on course.
    """
    field = study_field(race, seconds_after_gun, [trusted(edition) for edition in history])
    return forecast_runners(field, race.known_at(seconds_after_gun))


@_THREAD_POOLS.wrap(limits=1, user_api="blas")
def study_field(race: Race, seconds_after_gun: float, trusted_history: Sequence[Race]) -> Field:
    known = race.known_at(seconds_after_gun)
    reached = np.vstack([edition.reached_seconds for edition in (known, *trusted_history)])
    standard = field_standard(reached, race.km)
    editions = [trusted(known, standard), *trusted_history]
    stop_seconds = _usual_stop_seconds(editions)
    arrivals = np.vstack([_arrival_seconds(edition, stop_seconds) for edition in editions])

    typical = typical_seconds(arrivals, race.km, least_runners=1)
    points = np.flatnonzero(~np.isnan(typical))
    typical = np.r_[0.0, typical[points]]
    # Nobody is still out on the course of an earlier edition.
    elapsed_now = np.full(len(arrivals), np.nan)
    elapsed_now[: len(race.in_seconds)] = seconds_after_gun - race.start_offset_seconds
    times = _filled(arrivals[:, points], typical)
    legs = _fit_legs(times, typical, elapsed_now, bool(trusted_history))
    return Field(standard, stop_seconds, points, typical, legs, bool(trusted_history))


@_THREAD_POOLS.wrap(limits=1, user_api="blas")
def forecast_runners(field: Field, known: Race) -> Forecast:
    """Walk each runner down the rest of the course; each forecast leg feeds the next."""
    known = trusted(known, field.standard)
    arrivals = _arrival_seconds(known, field.stop_seconds)
    typical = field.typical_seconds
    times = _filled(arrivals[:, field.points], typical)
    last_seconds = np.nanmax(times, axis=1)
    stops = (known.out_seconds - arrivals)[:, field.points]
    form = np.zeros((len(times), len(field.legs)))
    sd_seconds, conditions_sd_seconds = np.zeros((2, *times.shape))

    for leg, model in enumerate(field.legs):
        typical_leg = typical[leg + 1] - typical[leg]
        slowness = _log_ratio(times[:, leg], typical[leg])
        pace = _log_ratio(times[:, leg + 1] - times[:, leg], typical_leg)
        due = np.flatnonzero(np.isnan(pace))
        this_edition = np.ones(len(due), dtype=bool) if field.with_history else None
        pace[due], pace_sd = model.predict(Entrants(slowness[due], form[due, :leg], this_edition))
        form[:, leg] = model.form(slowness, pace)

        seconds = np.exp(pace[due]) * (typical_leg + PADDING_SECONDS)
        own_sd = seconds * pace_sd
        hours_behind = times[due, leg] * model.share_behind(slowness[due]) / 3600
        conditions_sd = (
            seconds * PACE_SD_PER_HOUR_BEHIND * np.minimum(hours_behind, MOST_HOURS_BEHIND)
        )
        conditions_sd_seconds[due, leg + 1] = conditions_sd_seconds[due, leg] + conditions_sd
        seconds = np.maximum(seconds - PADDING_SECONDS, 1)
        if leg:
            usual_stop = field.stop_seconds[field.points[leg - 1]]
            seconds = _after_known_stop(seconds, stops[due, leg - 1], usual_stop)
        times[due, leg + 1] = times[due, leg] + seconds
        # An error in the time so far is an error in slowness too, so it grows with the time.
        carried = sd_seconds[due, leg] * times[due, leg + 1] / np.maximum(times[due, leg], 1)
        sd_seconds[due, leg + 1] = np.sqrt(
            carried**2 + own_sd**2 + 2 * ERROR_CORRELATION * carried * own_sd
        )

    sd_seconds = np.hypot(sd_seconds, conditions_sd_seconds)
    last_point = latest_point(arrivals)[:, -1]
    to_go = np.where(
        field.points > last_point[:, None], times[:, 1:] - last_seconds[:, None], np.nan
    )

    def at(sds: float) -> Floats:
        stretch = np.exp(np.clip(sds * sd_seconds[:, 1:] / to_go, -2, 2))
        seconds = np.full(arrivals.shape, np.nan)
        seconds[:, field.points] = last_seconds[:, None] + to_go * stretch
        return seconds

    return Forecast(last_point, at(0), at(-EARLY_SDS), at(LATE_SDS))


def _fit_legs(
    times: Floats, typical: Floats, elapsed_now: Floats, with_history: bool
) -> list[LegModel]:
    this_edition = ~np.isnan(elapsed_now)
    form = np.zeros((len(times), len(typical) - 1))
    models = []
    for leg, typical_leg in enumerate(np.diff(typical)):
        arrived = ~np.isnan(times[:, leg + 1])
        # Else a silent station, or a file that is not fresh, would make the whole field look slow.
        since_last_arrival = np.fmin.reduce(elapsed_now - times[:, leg + 1], initial=np.nan)
        unheard_seconds = np.fmax(since_last_arrival - QUIET_SECONDS, 0)
        taken = np.where(arrived, times[:, leg + 1], elapsed_now - unheard_seconds) - times[:, leg]
        slowness, pace = _log_ratio(times[:, leg], typical[leg]), _log_ratio(taken, typical_leg)
        rows = np.flatnonzero(arrived | (taken > 0))
        if len(rows) > MOST_RUNNERS:
            rows = rows[np.linspace(0, len(rows) - 1, MOST_RUNNERS).astype(int)]
        entrants = Entrants(
            slowness[rows], form[rows, :leg], this_edition[rows] if with_history else None
        )
        model = fit_leg(entrants, pace[rows], arrived[rows])
        form[:, leg] = model.form(slowness, pace, this_edition if with_history else None)
        models.append(model)
    return models


def _log_ratio(seconds: Floats, typical: float) -> Floats:
    return np.log((np.maximum(seconds, 0) + PADDING_SECONDS) / (typical + PADDING_SECONDS))


def _filled(arrivals: Floats, typical: Floats) -> Floats:
    """With the start as column 0, and each missed point placed between the times around it."""
    times = np.hstack([np.zeros((len(arrivals), 1)), arrivals])
    width = times.shape[1]
    following = width - 1 - latest_point(times[:, ::-1])[:, ::-1]
    rows, missed = np.nonzero(np.isnan(times) & (following < width))
    before, after = latest_point(times)[rows, missed], following[rows, missed]
    share = (typical[missed] - typical[before]) / (typical[after] - typical[before])
    times[rows, missed] = times[rows, before] + share * (times[rows, after] - times[rows, before])
    return times


def _usual_stop_seconds(editions: Sequence[Race]) -> Floats:
    stops = np.vstack([edition.out_seconds - edition.in_seconds for edition in editions])
    timed = [column[column >= 0] for column in stops.T]
    return np.array([median(column) if len(column) else 0.0 for column in timed])


def _arrival_seconds(race: Race, stop_seconds: Floats) -> Floats:
    return np.where(np.isnan(race.in_seconds), race.out_seconds - stop_seconds, race.in_seconds)


def _after_known_stop(leg_seconds: Floats, stop_seconds: Floats, usual_stop: float) -> Floats:
    """Legs run from in to in, so each holds a usual stop, which an out time replaces."""
    moving = np.maximum(leg_seconds - usual_stop, leg_seconds / 2)
    return np.where(stop_seconds >= 0, stop_seconds + moving, leg_seconds)

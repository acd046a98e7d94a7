"""Studying the whole field at an instant, and walking its runners on from there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from threadpoolctl import ThreadpoolController

from ml.forecast.course import median, typical_seconds
from ml.forecast.editions import FittedEdition, fit_edition
from ml.forecast.effort import effort_km, without_slips
from ml.forecast.evidence import gather
from ml.forecast.features import Setting, setting_of
from ml.forecast.leg_model import LEVEL_SD, MOST_RUNNERS, Entrants, LegModel, fit_leg, log_ratio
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
)
from ml.forecast.walk import Walk, walk_on

# A point that has sent no time for this long may have stopped reporting.
QUIET_SECONDS = 20 * 60.0
# The first runner should have come once a leg has taken this much longer than was thought.
FIRST_ARRIVAL_SDS = 1.5
# The doubt in a leg's pace where earlier editions timed only a longer stretch around it.
UNTIMED_LEG_SD = 0.1

# The matrices are small, and on a busy machine BLAS threads make them ten times slower.
one_thread = ThreadpoolController().wrap(limits=1, user_api="blas")


@dataclass(frozen=True)
class Field:
    """What the whole field has shown about the course."""

    km: Floats  # per point, without those that are out of order
    standard: Standard
    stop_seconds: Floats  # per point: the usual time from in to out
    legs: list[LegModel]  # each ends at one of `setting.points`
    setting: Setting
    changed: list[Mask]  # per earlier edition and point: the way there is not what it was then


@dataclass(frozen=True)
class SoFar:
    """The runners' trusted times."""

    race: Race
    arrival_seconds: Floats
    filled_seconds: Floats  # at the start and the field's points; see `_filled`


@one_thread
def study(
    race: Race, seconds_after_gun: float, trusted_history: Sequence[Race]
) -> tuple[Field, SoFar]:
    known = without_slips(race).known_at(seconds_after_gun)
    fitted = [fit_edition(without_slips(edition), known) for edition in trusted_history]
    trusted_history = [each.race for each in fitted]
    reached = _stacked([edition.reached_seconds for edition in (known, *trusted_history)])
    standard = field_standard(reached, known.km)
    editions = [trusted(known, standard), *trusted_history]
    stop_seconds = _usual_stop_seconds(editions)
    arrivals = _stacked([_arrival_seconds(edition, stop_seconds) for edition in editions])

    typical = typical_seconds(arrivals, effort_km(known.km, known.course), least_runners=1)
    points = np.flatnonzero(~np.isnan(typical))
    typical = np.r_[0.0, typical[points]]
    # Nobody is still out on the course of an earlier edition.
    own, elapsed_now = slice(len(race.in_seconds)), np.full(len(arrivals), np.nan)
    elapsed_now[own] = seconds_after_gun - race.start_offset_seconds
    times = _filled(arrivals[:, points], typical)
    legs = _fit_legs(times, typical, elapsed_now, points, fitted)
    evidence = gather(times[own], times[own.stop :], typical, elapsed_now[own])
    setting = setting_of(known, points, typical, legs, evidence)
    field = Field(known.km, standard, stop_seconds, legs, setting, [e.changed for e in fitted])
    return field, SoFar(editions[0], arrivals[own], times[own])


def so_far_of(field: Field, known: Race) -> SoFar:
    """For runners who have times that the field's study had not."""
    known = trusted(replace(known, km=field.km), field.standard)
    arrivals = _arrival_seconds(known, field.stop_seconds)
    return SoFar(known, arrivals, _filled(arrivals[:, field.setting.points], field.setting.typical))


@one_thread
def walk_of(field: Field, so_far: SoFar) -> tuple[Ints, Walk]:
    """With each runner's last point that has a trusted split, or -1 for none."""
    last, setting = last_point(~np.isnan(so_far.arrival_seconds)), field.setting
    cells = np.arange(len(last)), last
    return last, walk_on(
        field.legs,
        setting.typical,
        so_far.filled_seconds,
        np.where(
            np.isin(last, setting.points),
            so_far.race.out_seconds[cells] - so_far.arrival_seconds[cells],
            np.nan,
        ),
        np.r_[0, field.stop_seconds[setting.points]],
        so_far.race.start_offset_seconds,
    )


def _fit_legs(
    times: Floats, typical: Floats, elapsed_now: Floats, points: Ints, fitted: list[FittedEdition]
) -> list[LegModel]:
    this_edition = ~np.isnan(elapsed_now)
    sizes = [int(this_edition.sum()), *(len(each.race.in_seconds) for each in fitted)]
    form = np.zeros((len(times), len(typical) - 1), order="F")
    models = []
    for leg, typical_leg in enumerate(np.diff(typical)):
        arrived = ~np.isnan(times[:, leg + 1])
        slowness = log_ratio(times[:, leg], typical[leg])
        # Else a silent station, or a file that is not fresh, would make the whole field look slow,
        # and every range would recede with the clock.
        quiet_seconds = np.fmin.reduce(elapsed_now - times[:, leg + 1], initial=np.nan)
        if np.isnan(quiet_seconds):
            due_by = times[:, leg] + typical_leg * np.exp(slowness + FIRST_ARRIVAL_SDS * LEVEL_SD)
            quiet_seconds = np.fmax.reduce(elapsed_now - due_by, initial=np.nan)
        unheard_seconds = np.fmax(quiet_seconds - QUIET_SECONDS, 0)
        taken = np.where(arrived, times[:, leg + 1], elapsed_now - unheard_seconds) - times[:, leg]
        pace = log_ratio(taken, typical_leg)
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

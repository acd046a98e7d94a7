"""Replays a race in time order, and scores our forecasts beside OpenSplitTime's rule."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.errors import InputError
from ml.forecast import baseline
from ml.forecast.arrivals import Forecast, forecast_runners, study_field
from ml.forecast.plausibility import trusted
from ml.forecast.race import Floats, Ints, Race

# The field is studied again once the race clock has grown by this share, and when one of these
# arrivals at a point makes a large difference to what is known of it.
RESTUDY_CLOCK_GROWTH = 0.02
RESTUDY_AT_ARRIVALS = (1, 3, 10)


@dataclass(frozen=True)
class Replay:
    """One row for each split in time order: the forecast made as the runner reached that point."""

    runner: Ints
    point: Ints
    seconds_after_gun: Floats
    forecast: Forecast


@dataclass(frozen=True)
class Score:
    """All but the count are None where no forecast could be scored."""

    mae_minutes: float | None
    baseline_mae_minutes: float | None
    coverage_80: float | None
    forecasts: int


def backtest(race: Race, history: Sequence[Race] = ()) -> dict[str, Score]:
    """Scores at the next point and at the finish. History is aligned, with the latest first."""
    timed = race.in_seconds > 0
    if not (timed.sum(axis=1) > 1).any():
        raise InputError(
            "No runner has times at two points after the start, so there is nothing to forecast; "
            "use a file with intermediate splits."
        )
    made = replay(race, history)
    timed_later = timed[made.runner] & (np.arange(timed.shape[1]) > made.point[:, None])
    next_point = np.where(timed_later.any(axis=1), timed_later.argmax(axis=1), made.point)
    finish = np.full_like(next_point, np.flatnonzero(timed.any(axis=0))[-1])
    editions = [trusted(edition) for edition in history[: baseline.EDITIONS]]
    return {
        "next": _score(race, editions, made, next_point),
        "finish": _score(race, editions, made, finish),
    }


def replay(race: Race, history: Sequence[Race] = ()) -> Replay:
    """A runner's own splits are known to the second; the field's, as of the last study of it."""
    clock = np.where(race.in_seconds > 0, race.in_seconds, np.nan)
    clock += race.start_offset_seconds[:, None]
    runner, point = np.nonzero(~np.isnan(clock))
    order = np.argsort(clock[runner, point], kind="stable")
    runner, point = runner[order], point[order]
    now = clock[runner, point]

    studies = study_rows(now, clock)
    editions = [trusted(edition) for edition in history]
    parts = [
        forecast_runners(
            study_field(race, now[first], editions),
            race.runners(runner[first:end]).known_at(now[first:end]),
        )
        for first, end in zip(studies, [*studies[1:], len(now)], strict=True)
    ]
    forecast = Forecast(
        np.concatenate([part.last_point for part in parts]),
        np.vstack([part.seconds for part in parts]),
        np.vstack([part.early_seconds for part in parts]),
        np.vstack([part.late_seconds for part in parts]),
        np.concatenate([part.drop_chance for part in parts]),
    )
    return Replay(runner, point, now, forecast)


def study_rows(now: Floats, clock: Floats) -> list[int]:
    """The rows before which the field is studied. No later split may move one of them."""
    period = np.floor(np.log(np.maximum(now, 1)) / np.log1p(RESTUDY_CLOCK_GROWTH))
    ranks = [count - 1 for count in RESTUDY_AT_ARRIVALS if count <= len(clock)]
    due = (np.diff(period, prepend=-1) > 0) | np.isin(now, np.sort(clock, axis=0)[ranks])
    return np.unique(np.searchsorted(now, now[due])).tolist()


def _score(race: Race, editions: Sequence[Race], made: Replay, end: Ints) -> Score:
    rows = np.arange(len(end))
    actual = race.in_seconds[made.runner, end]
    ours = made.forecast.seconds[rows, end]
    theirs = _baseline_seconds(race, editions, made, end)
    scored = (
        (actual > race.in_seconds[made.runner, made.point])
        & (made.forecast.last_point == made.point)  # else the split was doubted as it came in
        & ~np.isnan(ours + theirs)
    )
    if not scored.any():
        return Score(None, None, None, 0)
    early, late = made.forecast.early_seconds[rows, end], made.forecast.late_seconds[rows, end]
    return Score(
        mae_minutes=float(np.abs(ours - actual)[scored].mean() / 60),
        baseline_mae_minutes=float(np.abs(theirs - actual)[scored].mean() / 60),
        coverage_80=float(((early <= actual) & (actual <= late))[scored].mean()),
        forecasts=int(scored.sum()),
    )


def _baseline_seconds(race: Race, editions: Sequence[Race], made: Replay, end: Ints) -> Floats:
    """From earlier editions, and from this race where they hold no similar runner."""
    sources = [(race.in_seconds, race.in_seconds + race.start_offset_seconds[:, None])]
    if editions:
        earlier = np.vstack([edition.in_seconds for edition in editions])
        sources.insert(0, (earlier, np.full_like(earlier, -np.inf)))
    projected = np.full(len(end), np.nan)
    for origin, target in np.unique(np.c_[made.point, end][end > made.point], axis=0):
        for seconds, known_seconds in sources:
            rows = (made.point == origin) & (end == target) & np.isnan(projected)
            projected[rows] = baseline.project_seconds(
                race.in_seconds[made.runner[rows], origin],
                made.seconds_after_gun[rows],
                seconds[:, origin],
                seconds[:, target],
                known_seconds[:, target],
            )
    return projected

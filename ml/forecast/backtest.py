"""Replays a race in time order, and scores our forecasts beside OpenSplitTime's rule."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ml.errors import InputError
from ml.forecast import baseline
from ml.forecast.arrivals import Forecast, corrected, study_field
from ml.forecast.features import Setting
from ml.forecast.field import so_far_of, walk_of
from ml.forecast.learnt import Learnt, committed
from ml.forecast.plausibility import trusted
from ml.forecast.race import Floats, Ints, Race, first_point
from ml.forecast.walk import Walk

# The field is studied again once the race clock has grown by this share, and when one of these
# arrivals at a point makes a large difference to what is known of it.
RESTUDY_CLOCK_GROWTH = 0.02
RESTUDY_AT_ARRIVALS = (1, 3, 10)
# A point counts towards the AUC if this many who reached it dropped, and this many finished.
LEAST_FOR_AUC = 10

# What one study of the field gave for the splits up to the next: the arguments of `corrected`.
Step = tuple[Setting, Ints, Walk]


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


@dataclass(frozen=True)
class DropScore:
    """Over every split short of the finish. A runner with no time at the finish has dropped."""

    auc: float | None  # the mean over points; None if none has enough of both kinds of runner
    mean_chance: float
    dropped_share: float


@dataclass(frozen=True)
class Target:
    """A point to score for each row of a replay, and the rule's forecast there."""

    point: Ints
    baseline_seconds: Floats


def backtest(race: Race, history: Sequence[Race] = ()) -> dict[str, Score]:
    """Scores at the next point and at the finish. History is aligned, with the latest first."""
    return scores_of(race, targets_of(race, history), replay(race, history))


def targets_of(race: Race, history: Sequence[Race]) -> dict[str, Target]:
    timed = race.in_seconds > 0
    if not (timed.sum(axis=1) > 1).any():
        raise InputError(
            "No runner has times at two points after the start, so there is nothing to forecast; "
            "use a file with intermediate splits."
        )
    runner, point, _ = splits = splits_in_order(race)
    following = first_point(timed[runner] & (np.arange(timed.shape[1]) > point[:, None]))
    ends = {
        "next": np.maximum(following, point),
        "finish": np.full_like(point, np.flatnonzero(timed.any(axis=0))[-1]),
    }
    editions = [trusted(edition) for edition in history[: baseline.EDITIONS]]
    return {
        name: Target(end, _baseline_seconds(race, editions, *splits, end))
        for name, end in ends.items()
    }


def scores_of(race: Race, targets: dict[str, Target], made: Replay) -> dict[str, Score]:
    return {name: _score(race, made, target) for name, target in targets.items()}


def drop_score(race: Race, made: Replay) -> DropScore:
    finish = np.flatnonzero((race.in_seconds > 0).any(axis=0))[-1]
    rows = made.point < finish
    chance, point = made.forecast.drop_chance[rows], made.point[rows]
    dropped = np.isnan(race.in_seconds[made.runner[rows], finish])
    aucs = []
    for each in np.unique(point):
        stopped, went_on = (np.sort(chance[(point == each) & kind]) for kind in (dropped, ~dropped))
        if min(len(stopped), len(went_on)) >= LEAST_FOR_AUC:
            below = went_on.searchsorted(stopped) + went_on.searchsorted(stopped, "right")
            aucs.append(below.mean() / 2 / len(went_on))
    auc = float(np.mean(aucs)) if aucs else None
    return DropScore(auc, float(chance.mean()), float(dropped.mean()))


def splits_in_order(race: Race) -> tuple[Ints, Ints, Floats]:
    """The runner, the point and the seconds after the gun of each."""
    clock = _clock(race)
    runner, point = np.nonzero(~np.isnan(clock))
    order = np.argsort(clock[runner, point], kind="stable")
    return runner[order], point[order], clock[runner, point][order]


def _clock(race: Race) -> Floats:
    return (
        np.where(race.in_seconds > 0, race.in_seconds, np.nan) + race.start_offset_seconds[:, None]
    )


def replay(race: Race, history: Sequence[Race] = ()) -> Replay:
    return replay_of(race, steps_of(race, history), committed())


def steps_of(race: Race, history: Sequence[Race]) -> Iterator[Step]:
    """A runner's own splits are known to the second; the field's, as of the last study of it."""
    runner, _, now = splits_in_order(race)
    studies = study_rows(now, _clock(race))
    editions = [trusted(edition) for edition in history]
    for first, end in zip(studies, [*studies[1:], len(now)], strict=True):
        field = study_field(race, now[first], editions)
        known = race.runners(runner[first:end]).known_at(now[first:end])
        last, walk = walk_of(field, so_far_of(field, known))
        yield field.setting, last, walk


def replay_of(race: Race, steps: Iterable[Step], learnt: Learnt) -> Replay:
    parts = [vars(corrected(*step, learnt)).values() for step in steps]
    return Replay(*splits_in_order(race), Forecast(*map(np.concatenate, zip(*parts, strict=True))))


def study_rows(now: Floats, clock: Floats) -> list[int]:
    """The rows before which the field is studied. No later split may move one of them."""
    period = np.floor(np.log(np.maximum(now, 1)) / np.log1p(RESTUDY_CLOCK_GROWTH))
    ranks = [count - 1 for count in RESTUDY_AT_ARRIVALS if count <= len(clock)]
    due = (np.diff(period, prepend=-1) > 0) | np.isin(now, np.sort(clock, axis=0)[ranks])
    return np.unique(np.searchsorted(now, now[due])).tolist()


def _score(race: Race, made: Replay, target: Target) -> Score:
    end, theirs = target.point, target.baseline_seconds
    rows = np.arange(len(end))
    actual = race.in_seconds[made.runner, end]
    ours = made.forecast.seconds[rows, end]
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


def _baseline_seconds(
    race: Race, editions: Sequence[Race], runner: Ints, point: Ints, now: Floats, end: Ints
) -> Floats:
    """From earlier editions, and from this race where they hold no similar runner."""
    sources = [(race.in_seconds, race.in_seconds + race.start_offset_seconds[:, None])]
    if editions:
        earlier = np.vstack([edition.in_seconds for edition in editions])
        sources.insert(0, (earlier, np.full_like(earlier, -np.inf)))
    projected = np.full(len(end), np.nan)
    for origin, target in np.unique(np.c_[point, end][end > point], axis=0):
        for seconds, known_seconds in sources:
            rows = (point == origin) & (end == target) & np.isnan(projected)
            projected[rows] = baseline.project_seconds(
                race.in_seconds[runner[rows], origin],
                now[rows],
                seconds[:, origin],
                seconds[:, target],
                known_seconds[:, target],
            )
    return projected

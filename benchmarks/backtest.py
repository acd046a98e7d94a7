"""The `backtest` command's replay, beside the same replay with scikit-learn's Bayesian ridge.

Both study the field at the same instants, and are scored on the same forecasts. Ours covers every
later point, and the ridge only the two that are scored. The races are simulated.
"""

import time
from typing import Any

import numpy as np
from sklearn.linear_model import BayesianRidge
from threadpoolctl import threadpool_limits

from benchmarks.support.stored_race import LEG_KM, simulated_seconds
from ml.forecast.backtest import replay, study_rows
from ml.forecast.course import FATIGUE_EXPONENT
from ml.forecast.race import Floats, Ints, Race

_RUNNER_COUNTS = (250, 2_500)
_LEAST_RUNNERS = 5


def run() -> dict[str, Any]:
    return {
        f"{runners} runners": _compared(simulated_seconds(runners)) for runners in _RUNNER_COUNTS
    }


def _compared(seconds: Floats) -> dict[str, Any]:
    finish = seconds.shape[1] - 1
    began = time.perf_counter()
    made = replay(Race.of(seconds, km=LEG_KM * np.arange(1.0, finish + 2)))
    our_seconds = time.perf_counter() - began
    rows = np.arange(len(made.point))
    ends = np.c_[np.minimum(made.point + 1, finish), np.full(len(rows), finish)]
    began = time.perf_counter()
    theirs = _by_ridge(seconds, made.runner, made.point, ends)
    their_seconds = time.perf_counter() - began

    ours, actual = made.forecast.seconds[rows[:, None], ends], seconds[made.runner[:, None], ends]
    scored = ~np.isnan(ours + theirs + actual) & (made.forecast.last_point == made.point)[:, None]

    def figures(forecasts: Floats, taken_seconds: float) -> dict[str, float]:
        to_next, to_finish = np.abs(forecasts - actual).mean(axis=0, where=scored) / 60
        errors = {"next_mae_minutes": to_next, "finish_mae_minutes": to_finish}
        return {
            name: round(float(n), 2) for name, n in ({"seconds": taken_seconds} | errors).items()
        }

    return {"ours": figures(ours, our_seconds), "ridge": figures(theirs, their_seconds)}


@threadpool_limits.wrap(limits=1)
def _by_ridge(seconds: Floats, runner: Ints, point: Ints, ends: Ints) -> Floats:
    """One fit for each stretch and study. By distance while too few have run that stretch."""
    now = seconds[runner, point]
    forecasts = now[:, None] * ((ends + 1) / (point[:, None] + 1)) ** FATIGUE_EXPONENT
    logs, studies = np.log(seconds), study_rows(now, seconds)
    for first, last in zip(studies, [*studies[1:], len(now)], strict=True):
        for origin in np.unique(point[first:last]):
            rows = first + np.flatnonzero(point[first:last] == origin)
            for column, end in enumerate(ends[rows[0]]):
                gain = logs[:, end] - logs[:, origin]
                known = (seconds[:, end] <= now[first]) & (gain > 0)
                if known.sum() >= _LEAST_RUNNERS:
                    ridge = BayesianRidge().fit(logs[known, origin, None], gain[known])
                    predicted = ridge.predict(np.log(now[rows, None]))
                    forecasts[rows, column] = now[rows] * np.exp(predicted)
    return forecasts

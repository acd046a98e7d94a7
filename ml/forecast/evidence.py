"""What this year's field and earlier ones have shown, as small tables for `features`.

A column is the start or a point that can be forecast. Times are filled in at missed points.
"""

from dataclasses import dataclass

import numpy as np

from ml.forecast.race import Floats, Ints, last_point

# Earlier runners are grouped by their time at a point, into this many groups of one size.
GROUPS = 12
MOST_EARLIER_RUNNERS = 1200
LATEST_ARRIVALS = 25
PLACE_STEPS = 40
# A runner has very likely stopped once the next leg has taken this many times too long, and more.
GONE_MULTIPLE = 1.6
GONE_SECONDS = 1800.0


@dataclass(frozen=True)
class Earlier:
    """Earlier editions. NaN at a column where too few of their runners have a time."""

    # Origins by groups by columns: the mean log time of finishers, grouped at the origin.
    finisher_logs: Floats
    # Origins by groups: the mean log time of all who got there, and the share who did not finish.
    entrant_logs: Floats
    dropped_share: Floats
    slowest_seconds: Floats  # per column: where a cut-off, or the back of the field, lay
    gone_share: float  # as `Evidence.gone_share`, at the same time after their start


@dataclass(frozen=True)
class Evidence:
    starters: int
    arrivals: Ints  # per column, this year
    arrival_seconds: Floats  # columns by evenly spaced places among those arrivals
    # Targets by columns: the mean log time there of those who have just reached the target.
    latest_logs: Floats
    gone_share: float  # of those seen so far, who should long since have been seen again
    earlier: Earlier | None


def gather(times: Floats, earlier_times: Floats, typical: Floats, elapsed_now: Floats) -> Evidence:
    """`elapsed_now` has an entry for each of this year's runners."""
    columns = len(typical)
    arrivals = (~np.isnan(times)).sum(axis=0)
    arrival_seconds = np.full((columns, PLACE_STEPS), np.nan)
    latest_logs = np.full((columns, columns), np.nan)
    for column in np.flatnonzero(arrivals):
        order = np.argsort(times[:, column])[: arrivals[column]]
        arrival_seconds[column] = times[order[_evenly(len(order), PLACE_STEPS)], column]
        latest_logs[column] = log_seconds(times[order[-LATEST_ARRIVALS:]]).mean(axis=0)
    now = float(np.max(elapsed_now, initial=0))
    return Evidence(
        len(times),
        arrivals,
        arrival_seconds,
        latest_logs,
        _gone_share(times, typical, elapsed_now),
        _earlier(earlier_times, typical, now),
    )


def log_seconds(seconds: Floats) -> Floats:
    return np.log(np.maximum(seconds, 1))


def _evenly(count: int, steps: int) -> Ints:
    return np.arange(steps) * (count - 1) // max(steps - 1, 1)


def _earlier(times: Floats, typical: Floats, now: float) -> Earlier | None:
    times = times[~np.isnan(times[:, 1:]).all(axis=1)]
    # Files are often in finishing order, and an even sample keeps each part of the field.
    times = times[_evenly(len(times), min(len(times), MOST_EARLIER_RUNNERS))]
    end = int(((~np.isnan(times)).sum(axis=0) >= GROUPS).sum()) - 1
    if end < 1:
        return None
    columns, logs = len(typical), log_seconds(times)
    finished = ~np.isnan(times[:, end])
    finisher_logs = np.full((columns, GROUPS, columns), np.nan)
    entrant_logs, dropped_share = np.full((2, columns, GROUPS), np.nan)
    slowest_seconds = np.full(columns, np.nan)
    for origin in range(end + 1):
        order = np.argsort(times[:, origin], kind="stable")
        order = order[~np.isnan(times[order, origin])]
        finishers = order[finished[order]]
        finisher_logs[origin, :, : end + 1] = _group_means(logs[finishers, : end + 1])
        entrant_logs[origin], dropped_share[origin] = _group_means(
            np.c_[logs[order, origin], ~finished[order]]
        ).T
        slowest_seconds[origin] = times[finishers[len(finishers) * 98 // 100], origin]
    dropped_share[0] = 1 - finished.mean()
    then = np.where(times <= now, times, np.nan)[:, : end + 1]
    gone_share = _gone_share(then, typical[: end + 1], np.full(len(times), now))
    return Earlier(finisher_logs, entrant_logs, dropped_share, slowest_seconds, gone_share)


def _group_means(rows: Floats) -> Floats:
    edges = np.arange(GROUPS + 1) * len(rows) // GROUPS
    return np.add.reduceat(rows, edges[:-1]) / np.diff(edges)[:, None]


def _gone_share(times: Floats, typical: Floats, elapsed_now: Floats) -> float:
    last = last_point(~np.isnan(times))
    seen = np.flatnonzero(last > 0)
    last = last[seen]
    seconds = np.maximum(times[seen, last], 1)
    following = np.r_[typical[1:], np.inf][last]
    gone_by = seconds * (1 + GONE_MULTIPLE * (following / typical[last] - 1)) + GONE_SECONDS
    # Nobody is gone from a leg that nobody has been seen to finish: its station may be silent.
    is_gone = (gone_by < elapsed_now[seen]) & (last < last.max(initial=0))
    return float(is_gone.sum() / max(len(seen), 1))

"""At any instant of any race, the board has everyone in one state and hides nobody."""

import re
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.forecast.arrivals import forecast_arrivals
from ml.forecast.plausibility import judge_splits
from ml.forecast.race import Race, last_point
from tests.ml.forecast.races import HOUR, KM, simulated_seconds
from webapp.board import rows
from webapp.board.flags import URGENT, Flags
from webapp.board.judging import standing_at
from webapp.board.reasons import reason_row
from webapp.board.snapshot import Entrant, Entrants, Snapshot
from webapp.races.models import RecordingPoint
from webapp.stations.models import TOKEN_PATTERN


@st.composite
def races(draw):
    """With lost runners, wrong times, stations that miss bibs or fall silent, waves and drops."""
    random = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    runners, width = draw(st.sampled_from([1, 2, 5, 60])), draw(st.integers(1, 8))
    seconds, km = simulated_seconds(runners, random.integers(99))[:, :width], KM[:width].copy()

    def some(shape=runners):
        return random.random(shape) < draw(st.sampled_from([0, 0.05, 0.5, 1]))

    if width > 1 and draw(st.booleans()):
        seconds[:, 0], km[0] = 5, 0
    seconds *= np.where(some(seconds.shape) & some()[:, None], random.uniform(0.1, 5, width), 1)
    seconds[some(seconds.shape) & some(width)] = np.nan
    seconds[some(width) & (seconds > random.uniform(0, 15 * HOUR, width))] = np.nan
    lost_at = np.where(some(), random.integers(width, size=runners), width)
    seconds[np.arange(width) >= lost_at[:, None]] = np.nan
    km[some(width)] = np.nan
    arrays = Race.of(seconds, km=km, start_offset_seconds=some() * 2 * HOUR)
    cutoffs = np.where(some(width), random.uniform(0, 20 * HOUR, width), None)
    points = [
        RecordingPoint(pk=pk, place_id=pk, name="Hut", km=km[pk - 1], cutoff_seconds=cutoff)
        for pk, cutoff in enumerate(cutoffs, start=1)
    ]
    statuses = np.where(np.isnan(seconds[:, -1]), "", "finished")  # as the site derives it
    statuses = np.where(some() & some(), random.choice(["DNF", "DSQ"], runners), statuses)
    entrants = [
        Entrant(pk, str(pk), "", status, int(random.integers(width)) + 1)
        for pk, status in enumerate(statuses)
    ]
    everyone, doubted = np.arange(runners), judge_splits(arrays) > 0
    snapshot = Snapshot(
        0, Entrants(points, entrants), everyone, everyone, arrays, doubted, None, []
    )
    return snapshot, np.where(some(width), random.uniform(0, 20 * HOUR, width), np.nan)


@settings(max_examples=400)
@given(races(), st.integers(-60, 30 * 60) | st.just(10**6), st.booleans())
def test_everyone_is_in_one_state_and_nobody_missing_looks_safe(race, minutes, is_live):
    (snapshot, contact), now = race, minutes * 60.0
    state = standing_at(snapshot, now, contact, live=is_live)
    shown = [rows.runner_row(state, row) for row in snapshot.rows]
    counts, points = Counter(row["state"] for row in shown), rows.point_rows(state)

    for row in shown:
        marks = {
            "finished": row["has_finished"],
            "dropped": row["has_dropped"],
            "overdue": row["overdue_seconds"] is not None,
            "unreported": row["is_unreported"],
        }
        assert [name for name in marks if marks[name]] == [row["state"]] * (row["state"] in marks)
        assert row["overdue_seconds"] is None or row["overdue_seconds"] > 0
    for name in ("due", "unreported", "overdue", "dropped"):
        assert sum(point[name] for point in points) == counts[name]
    assert len(rows.overdue_rows(state)) == counts["overdue"]

    # Worked out again from the times and the library's forecast, without the board's rules.
    arrays = snapshot.arrays.only(~snapshot.doubted) if is_live else snapshot.arrays
    forecast, offsets = forecast_arrivals(arrays, max(now, 0)), arrays.start_offset_seconds
    known = snapshot.arrays.known_at(now).in_seconds
    furthest, finish = last_point(~np.isnan(known)), len(points) - 1
    overdue = {row["runner"].pk for row in rows.overdue_rows(state)[:]}
    flags = Flags(state, [], [], 0)
    of_concern = {row for kind in URGENT for row in np.flatnonzero(flags.by_kind[kind].is_listed)}
    for kind, flag in flags.by_kind.items():
        for row in np.flatnonzero(flag.has)[:2]:
            assert re.fullmatch(TOKEN_PATTERN, reason_row(flags, kind, row)["token"])
    for runner, row in enumerate(shown):
        status, last = row["runner"].status, forecast.last_point[runner]
        assert not row["has_dropped"] or status in ("DNF", "DSQ")
        assert not row["has_finished"] or furthest[runner] == finish
        if row["has_dropped"] or last == finish:
            continue
        ranges = forecast.late_seconds[runner][~np.isnan(forecast.late_seconds[runner])]
        range_end = ranges[0] if len(ranges) else known[runner, last] if last >= 0 else 0
        is_not_seen_to_start = row["state"] == "not_started" and not len(ranges)
        if now > offsets[runner] + range_end + HOUR + 3 * HOUR * is_not_seen_to_start:
            assert runner in of_concern
        if minutes == 10**6 and not row["has_finished"]:
            assert runner in overdue

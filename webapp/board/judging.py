"""Deciding each runner's state at an instant: due, overdue, finished and so on.

All times here count from the gun. Arrays have a row per runner and a column per point.
"""

import numpy as np

from ml.forecast.arrivals import Forecast
from ml.forecast.race import Floats, Ints, Mask, first_point, last_point
from ml.timing.wording import is_start
from webapp.board.forecasts import forecast_at
from webapp.board.silence import judge_silence
from webapp.board.snapshot import Snapshot
from webapp.board.standing import MOST_EXCUSED_SECONDS, NOWHERE, Reason, Standing, State, at_points
from webapp.races.models import Runner
from webapp.races.splits import AGREEMENT_SECONDS

# One runner in ten comes after the end of the 80% interval, so that alone is no cause for alarm.
GRACE_SECONDS = 15 * 60
LEAST_OVERDUE_SECONDS = 30 * 60
# Without a forecast nothing says how long a leg takes, and few take the leaders longer than this.
UNFORECAST_OVERDUE_SECONDS = 4 * 3600


def standing_at(
    snapshot: Snapshot,
    now: float,
    page_contact: Floats,
    *,
    live: bool,
    closed_at: Floats | float = np.nan,
) -> Standing:
    """Per point, or NaN: when a volunteer's page was last heard, and when its station closed."""
    arrays = snapshot.arrays
    closures = np.where((closed_at <= now) | live, closed_at, np.full_like(page_contact, np.nan))
    known = arrays if snapshot.latest_seconds_after_gun <= now else arrays.known_at(now)
    offsets = arrays.start_offset_seconds[:, None]
    reached_seconds = known.reached_seconds
    reached, left = reached_seconds + offsets, known.out_seconds + offsets
    seen = np.fmax(reached, left)
    # Comparing with this and transposing gives a table that is stored by column, like the rest.
    columns = np.arange(len(snapshot.points))[:, None]
    field, forecast = forecast_at(snapshot, now, live=live)
    last = _last_point(reached_seconds, forecast)
    last_seen = np.fmax(at_points(seen, last), arrays.start_offset_seconds)
    # A runner who turns up so late that the split is doubted will be that much later everywhere.
    delay = np.fmax(last_seen - (at_points(forecast.seconds, last) + offsets[:, 0]), 0)[:, None]
    expected, early, late = (
        each + (offsets + delay)
        for each in (forecast.seconds, forecast.early_seconds, forecast.late_seconds)
    )

    # A live board knows every status, whatever time was given with it.
    known_until = np.inf if live else now
    has_dropped = snapshot.drop_seconds_after_gun <= known_until
    is_at_end = last == len(snapshot.points) - 1
    is_home = is_at_end & snapshot.has_finish
    seen_after_drop = _seen_after_drop(snapshot, seen, has_dropped)
    dropped = has_dropped & (is_home | ~seen_after_drop)
    finished = ~dropped & (is_home | (snapshot.finish_seconds_after_gun <= known_until))
    is_out = ~dropped & ~finished
    started = is_out & _has_started(snapshot, reached, now)
    ahead = (columns > last).T & is_out[:, None]
    for times in (expected, early, late):
        np.copyto(times, np.nan, where=~ahead)
    next_point = first_point(~np.isnan(expected))
    has_forecast = next_point != NOWHERE
    after_last = np.maximum(last + 1, _begins_with_start_line(snapshot))
    next_point = np.where(has_forecast | ~is_out | is_at_end, next_point, after_last)

    deadline = np.maximum(late + GRACE_SECONDS, expected + LEAST_OVERDUE_SECONDS)
    to_come = ~np.isnan(expected) & started[:, None]
    is_next = (columns == next_point).T & to_come
    past_due = to_come & (deadline < now)
    missing = is_next & past_due
    due_at = np.where(to_come, expected, np.nan)
    is_closed = ~np.isnan(closures)
    silence = judge_silence(snapshot, now, seen, due_at, past_due, missing, page_contact, is_closed)
    # A few missing at the back of the field look like a silent station, at one point after another.
    witness = first_point(to_come & ~silence.unrecorded & ~(silence.unheard & is_next))
    is_missed = at_points(deadline, witness) < now
    missed_point = first_point(to_come & ~silence.unrecorded)

    closed_at = np.maximum(at_points(snapshot.cutoff_seconds_after_gun, next_point), last_seen)
    is_past_range = at_points(late, next_point) + MOST_EXCUSED_SECONDS < now
    is_past_cutoff = closed_at + MOST_EXCUSED_SECONDS < now
    is_long_unseen = is_out & ~has_forecast & (last_seen + UNFORECAST_OVERDUE_SECONDS < now)
    alarms = [is_missed, is_past_range, is_past_cutoff, is_long_unseen]
    since = [
        at_points(expected, missed_point),
        at_points(expected, next_point),
        closed_at,
        last_seen,
    ]
    reasons = np.select(alarms, list(Reason)[: len(alarms)], NOWHERE)
    overdue = reasons != NOWHERE
    states = np.select(
        [dropped, finished, overdue, missing.any(axis=1), started],
        [State.DROPPED, State.FINISHED, State.OVERDUE, State.UNREPORTED, State.DUE],
        State.NOT_STARTED,
    )
    return Standing(
        snapshot=snapshot,
        now=float(now),
        is_live=live,
        reached=reached,
        left=left,
        expected=expected,
        early=early,
        late=late,
        drop_chance=forecast.drop_chance,
        last_point=last,
        last_is_doubted=last != forecast.last_point,
        last_seen=last_seen,
        next_point=np.where(started | overdue, next_point, NOWHERE),
        states=states,
        seen_after_drop=seen_after_drop,
        overdue_point=np.select([is_missed, overdue], [missed_point, next_point], NOWHERE),
        overdue_seconds=now - np.select(alarms, since, np.nan),
        overdue_reasons=np.where(overdue & ~started, Reason.NOT_SEEN_TO_START, reasons),
        contact=silence.contact,
        silent=silence.silent & (to_come & ~is_missed[:, None]).any(axis=0),
        closed_at=closures,
        changed=field.changed,
    )


def _last_point(reached_seconds: Floats, forecast: Forecast) -> Ints:
    """A doubted split shows where a runner is if it is late. An early one may be another's bib."""
    late_enough = reached_seconds >= forecast.early_seconds
    return np.maximum(forecast.last_point, last_point(late_enough))


def _seen_after_drop(snapshot: Snapshot, seen: Floats, among: Mask) -> Mask:
    """A doubted time counts too: looking for someone who is safe is the lesser mistake."""
    rows = np.flatnonzero(among)
    entrants, times = snapshot.rows[rows], seen[rows]
    point = snapshot.entrants.drop_point[entrants, None]
    seconds = snapshot.entrants.drop_seconds[entrants] + snapshot.arrays.start_offset_seconds[rows]
    seconds = seconds[:, None] + AGREEMENT_SECONDS
    columns = np.arange(len(snapshot.points))
    is_later = np.where(np.isnan(seconds), (point != NOWHERE) & ~np.isnan(times), times > seconds)
    # Coming in to the drop's own point is how many drop. Leaving it afterwards is carrying on.
    has_left = (times > seconds) & ~np.isnan(snapshot.arrays.out_seconds[rows])
    is_beyond = (columns > point) | ((columns == point) & has_left)
    found = np.zeros_like(among)
    # "Did not finish" and a finish cannot both be right, whenever the drop is said to have been.
    is_at_finish = ~np.isnan(times[:, -1]) & (point[:, 0] != columns[-1]) & snapshot.has_finish
    did_not_finish = snapshot.entrants.statuses[entrants] == Runner.Status.DNF
    found[rows] = (is_later & is_beyond).any(axis=1) | (is_at_finish & did_not_finish)
    return found


def _has_started(snapshot: Snapshot, reached: Floats, now: float) -> Mask:
    """Where the start line is timed, only those seen somewhere; elsewhere, all whose gun went."""
    released = snapshot.arrays.start_offset_seconds <= now
    is_timed = 2 * np.sum(~np.isnan(reached[:, 0])) > released.sum()
    seen = last_point(~np.isnan(reached)) != NOWHERE
    return seen if is_timed and _begins_with_start_line(snapshot) else seen | released


def _begins_with_start_line(snapshot: Snapshot) -> bool:
    first, *others = snapshot.points
    return bool(others) and (first.km == 0 or is_start(first.name))

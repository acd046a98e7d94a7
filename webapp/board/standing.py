"""Where every runner stands at an instant.

All times here count from the gun. Arrays have a row per runner and a column per point.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ml.forecast.arrivals import Forecast, forecast_field
from ml.forecast.race import Floats, Ints, Mask, Race, first_point, last_point
from ml.timing.wording import is_start
from webapp.base.cache import RaceCache
from webapp.board.silence import CROWD_RUNNERS, judge_silence
from webapp.board.snapshot import Snapshot
from webapp.races.splits import AGREEMENT_SECONDS

# One runner in ten comes after the end of the 80% interval, so that alone is no cause for alarm.
GRACE_SECONDS = 15 * 60
LEAST_OVERDUE_SECONDS = 30 * 60
# Time to call a silent station, where no working one lies ahead to miss the runner.
SILENT_END_WAIT_SECONDS = 3600
NOWHERE = -1


@dataclass(frozen=True)
class Standing:
    snapshot: Snapshot
    now: float
    reached: Floats
    left: Floats
    expected: Floats  # with `early` and `late`, its 80% interval; NaN unless still to come
    early: Floats
    late: Floats
    last_point: Ints  # NOWHERE for a runner not seen yet
    last_is_doubted: Mask
    next_point: Ints  # the first with a forecast, or NOWHERE
    on_course: Mask
    finished: Mask
    dropped: Mask
    seen_after_drop: Mask  # so they count as on course, whatever their status says
    overdue_point: Ints  # where they should have been seen, or NOWHERE
    overdue_seconds: Floats  # since they were expected there
    unreported: Mask  # past due at a station that may be at fault, and overdue nowhere
    contact: Floats  # per point; -inf if it was never heard from
    silent: Mask  # per point

    @cached_property
    def overdue(self) -> Mask:
        return self.overdue_point != NOWHERE

    @cached_property
    def times_departures(self) -> Mask:
        """Per point, whether most who came have an out time."""
        return 2 * (~np.isnan(self.left)).sum(axis=0) > (~np.isnan(self.reached)).sum(axis=0)


def standing_at(snapshot: Snapshot, now: float, page_contact: Floats, *, live: bool) -> Standing:
    """`page_contact` is when a volunteer's page was last heard at each point, or NaN."""
    arrays = snapshot.arrays
    known, offsets = arrays.known_at(now), arrays.start_offset_seconds[:, None]
    reached, left = known.reached_seconds + offsets, known.out_seconds + offsets
    seen = np.fmax(reached, left)
    # Comparing with this and transposing gives a table that is stored by column, like the rest.
    columns = np.arange(len(snapshot.points))[:, None]
    # A forecast changes with each new time and little between, so one serves for a minute.
    forecast = _forecast(snapshot, max(np.nanmax(seen, initial=0), now // 60 * 60), live)
    last = _last_point(known, forecast)
    expected, early, late = (
        each + offsets for each in (forecast.seconds, forecast.early_seconds, forecast.late_seconds)
    )

    # A live board knows every status, whatever time was given with it.
    known_until = np.inf if live else now
    dropped = snapshot.drop_seconds_after_gun <= known_until
    finished = last == len(snapshot.points) - 1
    seen_after_drop = _seen_after_drop(snapshot, seen, dropped & ~finished)
    dropped &= ~seen_after_drop
    finished = ~dropped & (finished | (snapshot.finish_seconds_after_gun <= known_until))
    on_course = ~dropped & ~finished & _has_started(snapshot, reached, now)
    ahead = (columns > last).T & ~(dropped | finished)[:, None]
    # A runner who turns up so late that the split is doubted is not overdue again at once.
    delay = np.fmax(at_points(seen, last) - at_points(expected, last), 0)[:, None]
    for times in (expected, early, late):
        np.copyto(times, np.nan, where=~ahead)
    deadline = np.maximum(late + GRACE_SECONDS, expected + LEAST_OVERDUE_SECONDS) + delay
    to_come = ~np.isnan(expected) & on_course[:, None]
    next_point = first_point(to_come)

    is_next = (columns == next_point).T
    missing = is_next & (deadline < now)
    due_at = np.where(to_come, expected + delay, np.nan)
    silence = judge_silence(snapshot, now, seen, due_at, missing, page_contact)
    # A few missing at the back of the field look like a silent station, at one point after another.
    witness = first_point(to_come & ~silence.unrecorded & ~(silence.unheard & is_next))
    overdue = at_points(deadline, witness) < now
    # The last few on course are not excused for ever. A crowd is still the stations' fault.
    affected = ~overdue & (to_come & (silence.unheard | silence.unrecorded)).any(axis=1)
    has_waited = at_points(deadline, next_point) + SILENT_END_WAIT_SECONDS < now
    waited_out = (witness == NOWHERE) & has_waited & (affected.sum() < CROWD_RUNNERS)
    overdue |= waited_out
    missed_point = np.where(waited_out, next_point, first_point(to_come & ~silence.unrecorded))
    return Standing(
        snapshot=snapshot,
        now=now,
        reached=reached,
        left=left,
        expected=expected,
        early=early,
        late=late,
        last_point=last,
        last_is_doubted=last != forecast.last_point,
        next_point=next_point,
        on_course=on_course,
        finished=finished,
        dropped=dropped,
        seen_after_drop=seen_after_drop,
        overdue_point=np.where(overdue, missed_point, NOWHERE),
        overdue_seconds=np.where(overdue, now - at_points(due_at, missed_point), np.nan),
        unreported=~overdue & missing.any(axis=1),
        contact=silence.contact,
        silent=silence.silent & to_come[~overdue | waited_out].any(axis=0),
    )


def cutoff_risks(standing: Standing) -> tuple[Ints, Mask]:
    """Per runner the first cut-off they may miss, or NOWHERE, and whether they likely will."""
    cutoffs = standing.snapshot.cutoff_seconds_after_gun
    racing = (standing.on_course & ~standing.overdue)[:, None]
    likely = first_point(racing & (standing.expected > cutoffs))
    possible = first_point(racing & (standing.late > cutoffs))
    return np.where(likely != NOWHERE, likely, possible), likely != NOWHERE


def at_points(times: Floats, points: Ints) -> Floats:
    """Each runner's time at a point of their own; NaN for NOWHERE."""
    return np.where(points == NOWHERE, np.nan, times[np.arange(len(times)), points])


# The live forecast, and a few of replays.
_forecasts = RaceCache[Forecast](per_race=3)


def _forecast(snapshot: Snapshot, seconds_after_gun: float, live: bool) -> Forecast:
    def make() -> Forecast:
        # Stored doubts draw on the whole race. A replay has only the forecast's own, made then.
        arrays = snapshot.arrays.only(~snapshot.doubted) if live else snapshot.arrays
        return forecast_field(arrays, seconds_after_gun, snapshot.history)

    return _forecasts.get(snapshot.race_id, (snapshot.identity, seconds_after_gun, live), make)


def _last_point(known: Race, forecast: Forecast) -> Ints:
    """A doubted split shows where a runner is if it is late. An early one may be another's bib."""
    late_enough = known.reached_seconds >= forecast.early_seconds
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
    found[rows] = (is_later & is_beyond).any(axis=1)
    return found


def _has_started(snapshot: Snapshot, reached: Floats, now: float) -> Mask:
    """Where the start line is timed, only those seen somewhere; elsewhere, all whose gun went."""
    first, released = snapshot.points[0], snapshot.arrays.start_offset_seconds <= now
    is_timed = 2 * np.sum(~np.isnan(reached[:, 0])) > released.sum()
    seen = last_point(~np.isnan(reached)) != NOWHERE
    return seen if is_timed and (first.km == 0 or is_start(first.name)) else seen | released

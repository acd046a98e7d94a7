"""Where every runner stands at an instant, and which stations have gone silent.

All times here count from the gun. Arrays have a row per runner and a column per point.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ml.forecast.arrivals import Forecast, forecast_arrivals
from ml.forecast.race import Floats, Ints, Mask, Race, latest_point
from ml.timing.wording import is_start
from webapp.board.snapshot import Snapshot

# One runner in ten comes after the end of the 80% interval, so that alone is no cause for alarm.
GRACE_SECONDS = 15 * 60
LEAST_OVERDUE_SECONDS = 30 * 60
QUIET_SECONDS = 20 * 60
# Fewer missing than this are a matter of those runners, not of the station.
SILENT_RUNNERS = 3
SURELY_SILENT_RUNNERS = 20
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
    overdue_point: Ints  # where they should have been seen, or NOWHERE
    overdue_seconds: Floats  # since they were expected there
    unreported: Mask  # past due at a silent station, and overdue nowhere
    contact: Floats  # per point; -inf if it was never heard from
    silent: Mask  # per point

    @property
    def overdue(self) -> Mask:
        return self.overdue_point != NOWHERE


def standing_at(snapshot: Snapshot, now: float, page_contact: Floats, *, live: bool) -> Standing:
    """`page_contact` is when a volunteer's page was last heard at each point, or NaN."""
    arrays = snapshot.arrays
    known, offsets = arrays.known_at(now), arrays.start_offset_seconds[:, None]
    reached, left = known.reached_seconds + offsets, known.out_seconds + offsets
    seen = np.fmax(reached, left)
    # A forecast changes with each new time and little between, so one serves for a minute.
    forecast = _forecast(snapshot, max(np.nanmax(seen, initial=0), now // 60 * 60), live)
    last_point = _last_point(known, forecast)
    expected, early, late = (
        each + offsets for each in (forecast.seconds, forecast.early_seconds, forecast.late_seconds)
    )

    # A live board knows every status, whatever time was given with it.
    known_until = np.inf if live else now
    dropped = snapshot.drop_seconds_after_gun <= known_until
    finished = last_point == len(snapshot.points) - 1
    finished = ~dropped & (finished | (snapshot.finish_seconds_after_gun <= known_until))
    on_course = ~dropped & ~finished & _has_started(snapshot, reached, now)
    ahead = (np.arange(len(snapshot.points)) > last_point[:, None]) & ~(dropped | finished)[:, None]
    # A runner who turns up so late that the split is doubted is not overdue again at once.
    delay = np.fmax(at_points(seen, last_point) - at_points(expected, last_point), 0)[:, None]
    for times in (expected, early, late):
        times[~ahead] = np.nan
    deadline = np.maximum(late + GRACE_SECONDS, expected + LEAST_OVERDUE_SECONDS) + delay
    to_come = ~np.isnan(expected) & on_course[:, None]
    next_point = first_point(to_come)

    contact = _last_contact(snapshot, seen, page_contact, now)
    is_next = np.arange(len(snapshot.points)) == next_point[:, None]
    # Those expected before a station fell quiet would have been reported, had they come.
    unheard = to_come & (expected + delay > contact)
    missing = (unheard & is_next & (deadline < now)).sum(axis=0)
    skipped = (_unseen_passages(seen, offsets) > contact).sum(axis=0)
    # An open page reports every few seconds, so its silence needs no runners to prove it.
    page_lost = (page_contact <= now) & (page_contact >= contact)
    proven = page_lost | (skipped >= SILENT_RUNNERS) | (missing >= SURELY_SILENT_RUNNERS)
    silent = (proven | (missing >= SILENT_RUNNERS)) & (now - contact > QUIET_SECONDS)
    # A few missing at the back of the field look like a silent station, at one point after another.
    excused = unheard & silent & (proven | is_next)
    overdue = at_points(deadline, first_point(to_come & ~excused)) < now
    missed_point = first_point(to_come & ~(excused & proven))
    return Standing(
        snapshot=snapshot,
        now=now,
        reached=reached,
        left=left,
        expected=expected,
        early=early,
        late=late,
        last_point=last_point,
        last_is_doubted=last_point != forecast.last_point,
        next_point=next_point,
        on_course=on_course,
        finished=finished,
        dropped=dropped,
        overdue_point=np.where(overdue, missed_point, NOWHERE),
        overdue_seconds=np.where(overdue, now - at_points(expected + delay, missed_point), np.nan),
        unreported=~overdue & (at_points(deadline, next_point) < now),
        contact=contact,
        silent=silent & to_come[~overdue].any(axis=0),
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


def first_point(marked: Mask) -> Ints:
    return np.where(marked.any(axis=1), marked.argmax(axis=1), NOWHERE)


@lru_cache(maxsize=8)
def _forecast(snapshot: Snapshot, seconds_after_gun: float, live: bool) -> Forecast:
    # Stored doubts draw on the whole race. A replay has only the forecast's own, of that instant.
    arrays = snapshot.arrays.only(~snapshot.doubted) if live else snapshot.arrays
    return forecast_arrivals(arrays, seconds_after_gun, snapshot.history)


def _last_point(known: Race, forecast: Forecast) -> Ints:
    """A doubted split shows where a runner is if it is late. An early one may be another's bib."""
    late_enough = known.reached_seconds >= forecast.early_seconds
    return np.maximum(forecast.last_point, latest_point(np.where(late_enough, 0.0, np.nan))[:, -1])


def _has_started(snapshot: Snapshot, reached: Floats, now: float) -> Mask:
    """Where the start line is timed, only those seen somewhere; elsewhere, all whose gun went."""
    first, released = snapshot.points[0], snapshot.arrays.start_offset_seconds <= now
    is_timed = 2 * np.sum(~np.isnan(reached[:, 0])) > released.sum()
    seen = np.count_nonzero(~np.isnan(reached), axis=1) > 0
    return seen if is_timed and (first.km == 0 or is_start(first.name)) else seen | released


def _unseen_passages(seen: Floats, offsets: Floats) -> Floats:
    """Roughly when runners passed a point with no time there, as a later time proves they did."""
    before = np.fmax(np.fmax.accumulate(seen, axis=1), offsets)
    after = np.fmin.accumulate(seen[:, ::-1], axis=1)[:, ::-1]
    return np.where(np.isnan(seen), (before + after) / 2, np.nan)


def _last_contact(snapshot: Snapshot, seen: Floats, page_contact: Floats, now: float) -> Floats:
    contact = np.fmax(
        np.nanmax(seen, axis=0, initial=-np.inf),
        np.where(page_contact <= now, page_contact, np.nan),
    )
    # On a loop, the same people staff every lap's point.
    places = np.array([point.place_id for point in snapshot.points])
    return np.where(places == places[:, None], contact, -np.inf).max(axis=1)

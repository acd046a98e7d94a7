"""Where every runner stands at an instant.

All times here count from the gun. Arrays have a row per runner and a column per point.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ml.forecast.race import Floats, Ints, Mask, first_point, last_point
from webapp.board.snapshot import Snapshot

# No excuse lasts longer than this past the end of a runner's range, or past a cut-off.
MOST_EXCUSED_SECONDS = 3600
# A station that timed this share of those who passed it seldom misses anyone.
WATCHFUL_SHARE = 0.9
NOWHERE = -1


class State(IntEnum):
    """Every starter is in exactly one."""

    NOT_STARTED = 0
    DUE = 1
    UNREPORTED = 2
    OVERDUE = 3
    FINISHED = 4
    DROPPED = 5


class Reason(IntEnum):
    """Why a runner is overdue, the surest alarm first."""

    MISSED = 0  # by a station that is reporting
    STATION_IN_DOUBT = 1  # it is silent or misses runners, and an hour has gone
    PAST_CUTOFF = 2
    NO_FORECAST = 3
    NOT_SEEN_TO_START = 4


@dataclass(frozen=True)
class Standing:
    snapshot: Snapshot
    now: float
    is_live: bool
    reached: Floats
    left: Floats
    expected: Floats  # with `early` and `late`, its 80% interval; NaN unless still to come
    early: Floats
    late: Floats
    drop_chance: Floats  # per runner, as the forecast gave it; read it through `drop_chances`
    last_point: Ints  # NOWHERE for a runner not seen yet
    last_is_doubted: Mask
    last_seen: Floats  # at that point, or else the runner's start
    next_point: Ints  # the first with a forecast, or else the next; NOWHERE unless on course
    states: Ints
    seen_after_drop: Mask  # short of the finish they count as on course, whatever their status
    overdue_point: Ints  # where they should have been seen, or NOWHERE
    overdue_seconds: Floats  # since they were expected there
    overdue_reasons: Ints
    contact: Floats  # per point; -inf if it was never heard from
    silent: Mask  # per point
    closed_at: Floats  # per point: when its station closed, or NaN while it is open
    changed: list[Mask]  # per edition in use and point: the way there is not what it was then

    # These two are stored by column like the times, since mixing the two orders is slow.
    @cached_property
    def _is_ahead(self) -> Mask:
        return (np.arange(len(self.silent))[:, None] > self.last_point).T

    @cached_property
    def _is_last(self) -> Mask:
        return (np.arange(len(self.silent))[:, None] == self.last_point).T

    @cached_property
    def overdue(self) -> Mask:
        return self.states == State.OVERDUE

    @cached_property
    def unreported(self) -> Mask:
        """Past due at a station that may be at fault, and not overdue yet."""
        return self.states == State.UNREPORTED

    @cached_property
    def finished(self) -> Mask:
        return self.states == State.FINISHED

    @cached_property
    def dropped(self) -> Mask:
        return self.states == State.DROPPED

    @cached_property
    def on_course(self) -> Mask:
        return (self.states == State.DUE) | self.unreported | self.overdue

    @cached_property
    def may_have_passed(self) -> Mask:
        """Their next station is in doubt, whether or not they are overdue yet."""
        return self.unreported | (self.overdue & (self.overdue_reasons == Reason.STATION_IN_DOUBT))

    @cached_property
    def unforecast(self) -> Mask:
        """Unseen for an hour, with no range by which to judge that."""
        has_no_range = np.isnan(at_points(self.late, self.next_point))
        is_unseen = self.last_seen + MOST_EXCUSED_SECONDS < self.now
        return (self.states == State.DUE) & has_no_range & is_unseen

    @cached_property
    def skipped_stations(self) -> Mask:
        """Their latest time follows two watchful stations in a row that did not see them.

        A mistyped bib looks like that, and would clear the alarm for a runner who is still lost.
        """
        snapshot, last = self.snapshot, self.last_point
        passed = ~(self._is_ahead | self._is_last)
        timed = passed & ~np.isnan(self.reached)
        is_watchful = timed.sum(axis=0) >= WATCHFUL_SHARE * passed.sum(axis=0)
        watchful_before = np.r_[0, np.cumsum(is_watchful)]
        skipped = watchful_before[np.maximum(last, 0)] - watchful_before[last_point(timed) + 1]
        is_confirmed = snapshot.arrays.confirmed[np.arange(len(last)), last]
        is_said_to_be_home = self.finished & ~np.isnan(snapshot.finish_seconds_after_gun)
        return (skipped >= 2) & ~is_confirmed & ~is_said_to_be_home & ~self.dropped

    @cached_property
    def times_departures(self) -> Mask:
        """Per point, whether most who came have an out time."""
        return 2 * (~np.isnan(self.left)).sum(axis=0) > (~np.isnan(self.reached)).sum(axis=0)

    @cached_property
    def awaited(self) -> Mask:
        """Per runner and point: still to come there, or in and not seen to leave as others were."""
        may_be_in = self._is_last & self.times_departures & np.isnan(self.left)
        return (self._is_ahead | may_be_in) & ~(self.finished | self.dropped)[:, None]

    @cached_property
    def unaccounted_point(self) -> Ints:
        """The first point that closed while it still awaited the runner, or NOWHERE."""
        return first_point(self.awaited & ~np.isnan(self.closed_at))

    def may_still_be_at(self, runner: int, place_id: int) -> bool:
        """Whether the runner was last seen at that place, or has yet to reach it."""
        ahead = self.snapshot.points[max(self.last_point[runner], 0) :]
        is_out = self.finished[runner] or self.dropped[runner]
        return any(point.place_id == place_id for point in (ahead[:1] if is_out else ahead))

    @cached_property
    def lost_seconds(self) -> Floats:
        """How far each runner is behind their forecast already, by not having come."""
        behind = np.fmax(self.now - at_points(self.expected, self.next_point), 0)
        return np.where(self.may_have_passed, 0, behind)

    @cached_property
    def closed_point(self) -> Ints:
        """The first point ahead whose cut-off has gone by, or NOWHERE. It needs no forecast."""
        is_closed = self.snapshot.cutoff_seconds_after_gun < self.now
        return first_point(is_closed & self._is_ahead & self.on_course[:, None])

    @cached_property
    def missed_cutoff_point(self) -> Ints:
        """That point, or else the latest that the runner reached after its cut-off, or NOWHERE."""
        is_believed = ~self._is_ahead & ~self.dropped[:, None]
        if self.is_live:
            is_believed &= ~self.snapshot.doubted | self._is_last
        came_late = is_believed & (self.reached > self.snapshot.cutoff_seconds_after_gun)
        return np.where(self.closed_point != NOWHERE, self.closed_point, last_point(came_late))

    @cached_property
    def cutoff_risks(self) -> tuple[Ints, Mask]:
        """Per runner the first cut-off they may miss, or NOWHERE, and whether they likely will.

        It leaves out those who are overdue, and those for whom a cut-off ahead has gone by already.
        """
        limits = self.snapshot.cutoff_seconds_after_gun - self.lost_seconds[:, None]
        racing = (self.on_course & ~self.overdue & (self.closed_point == NOWHERE))[:, None]
        likely = first_point(racing & (self.expected > limits))
        possible = first_point(racing & (self.late > limits))
        return np.where(likely != NOWHERE, likely, possible), likely != NOWHERE


def at_points(times: Floats, points: Ints) -> Floats:
    """Each runner's time at a point of their own; NaN for NOWHERE."""
    return np.where(points == NOWHERE, np.nan, times[np.arange(len(times)), points])

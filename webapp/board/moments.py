"""Which instant of an event's races to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from django.utils import timezone

from ml.forecast.race import Floats
from webapp.board.judging import standing_at
from webapp.board.snapshot import Snapshot, snapshot_of
from webapp.board.standing import Standing
from webapp.races.models import Race
from webapp.stations.models import Closure, Contact

# This long after its latest time and its last cut-off, a race opens as a replay.
OVER_AFTER_SECONDS = 24 * 3600
# A finished race's file leaves a few due for ever: those stopped by the last cut-offs.
STRAGGLERS_SHARE = 0.05


@dataclass(frozen=True)
class Moment:
    """One race at an instant. Its seconds count from that race's gun."""

    race: Race
    standing: Standing
    is_live: bool  # follows the clock, or without a start the latest time
    start_seconds: float  # as far back as a replay can go: the first gun of the races shown
    end_seconds: float  # as far as a replay can go
    ends_live: bool  # a replay that gets there has caught up with the race


class _Timeline:
    """How far a race has got."""

    def __init__(
        self,
        race: Race,
        snapshot: Snapshot,
        heard: dict[int, datetime],
        closed: dict[int, datetime],
    ) -> None:
        self.race, self.snapshot, self.gun = race, snapshot, snapshot.gun
        self.contact = _page_contact(snapshot, heard)
        latest = snapshot.latest_seconds_after_gun
        self.now = _since(self.gun, timezone.now()) if self.gun else latest
        # Without a start, a closure cannot be placed in the race, and a replay leaves it out.
        since = {pk: _since(self.gun, at) if self.gun else np.inf for pk, at in closed.items()}
        self.closed_at = np.array([since.get(point.pk, np.nan) for point in snapshot.points])
        self.latest = snapshot.latest_until(self.now)
        last_closes = np.nanmax(snapshot.cutoff_seconds_after_gun, initial=0)
        self.is_recent = bool(self.now - max(self.latest, last_closes) < OVER_AFTER_SECONDS)
        self.end = self.now if self.is_recent else self.latest

    @cached_property
    def live(self) -> Standing:
        return standing_at(
            self.snapshot, self.now, self.contact, live=True, closed_at=self.closed_at
        )

    @property
    def opens_live(self) -> bool:
        """By the clock it stays live to the end: a jump to a replay would look like news."""
        return self.is_recent and (self.gun is not None or _many_are_due(self.live))

    def replay(self, seconds: float) -> Standing:
        seconds = seconds if self.gun else min(max(seconds, 0), self.end)
        return standing_at(
            self.snapshot, seconds, self.contact, live=False, closed_at=self.closed_at
        )


def moment_of(race: Race, seconds: float | None = None, *, live: bool = False) -> Moment | None:
    """`event_moments` for one race. None if it has no points or no runners."""
    return next(iter(event_moments([race], seconds, live=live)), None)


def event_moments(
    races: Sequence[Race],
    seconds: float | None = None,
    *,
    live: bool = False,
    counted_from: Race | None = None,
) -> list[Moment]:
    """Those of an event's races that have points and runners, all at one instant.

    `seconds` count from the gun of `counted_from`, or else of the first. With neither `seconds` nor
    `live`, the races are live while any is under way, and afterwards replayed at a busy instant.
    """
    if not (timelines := _timelines(races)):
        return []
    lead = next((each for each in timelines if each.race == counted_from), timelines[0])
    if live or (seconds is None and any(each.opens_live for each in timelines)):
        return _moments(timelines, lead, None)
    return _moments(timelines, lead, _busy_instant(lead) if seconds is None else seconds)


def live_moments(races: Sequence[Race]) -> list[Moment]:
    """As `event_moments`, but empty once all the races are over."""
    timelines = _timelines(races)
    is_live = any(each.opens_live for each in timelines)
    return _moments(timelines, timelines[0], None) if is_live else []


def _timelines(races: Sequence[Race]) -> list[_Timeline]:
    snapshots = [(race, snapshot_of(race)) for race in races]
    shown = [(race, each) for race, each in snapshots if each.points and each.runners]
    contacts = Contact.objects.filter(place__event__in={race.event_id for race, _ in shown})
    heard = dict(contacts.values_list("place", "at"))
    closures = Closure.objects.filter(point__race__in=[race for race, _ in shown], is_closed=True)
    closed = dict(closures.values_list("point", "at"))
    return [_Timeline(race, snapshot, heard, closed) for race, snapshot in shown]


def _moments(timelines: list[_Timeline], lead: _Timeline, seconds: float | None) -> list[Moment]:
    """Live where `seconds` is None. A race without a start is taken to start with `lead`."""
    guns = {each: _since(lead.gun, each.gun) if lead.gun and each.gun else 0 for each in timelines}
    start = min(guns.values())
    end = max(start, *(each.end + gun for each, gun in guns.items()))
    ends_live = any(each.is_recent for each in timelines)
    return [
        Moment(
            each.race,
            each.live if seconds is None else each.replay(min(max(seconds, start), end) - gun),
            is_live=seconds is None,
            start_seconds=start - gun,
            end_seconds=end - gun,
            ends_live=ends_live,
        )
        for each, gun in guns.items()
    ]


def _since(gun: datetime | None, instant: datetime) -> float:
    return instant.timestamp() - gun.timestamp() if gun else np.nan


def _page_contact(snapshot: Snapshot, heard: dict[int, datetime]) -> Floats:
    seconds = {place: _since(snapshot.gun, at) for place, at in heard.items()}
    contact = np.array([seconds.get(point.place_id, np.nan) for point in snapshot.points])
    # A page that was tried out before the race is not a station that has gone silent.
    return np.where(contact >= 0, contact, np.nan)


def _many_are_due(standing: Standing) -> bool:
    due = standing.on_course & ~standing.overdue & ~standing.unreported
    return bool(due.sum() > STRAGGLERS_SHARE * standing.finished.sum())


def _busy_instant(timeline: _Timeline) -> float:
    """With a quarter of the finishers home, the field is spread out and cut-offs tell."""
    finishes, latest = timeline.snapshot.seen_seconds_after_gun[:, -1], timeline.latest
    finishes = finishes[finishes <= latest]
    return float(np.quantile(finishes, 0.25) if len(finishes) else latest) // 300 * 300

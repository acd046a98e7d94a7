"""Which instant of a race to show."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.utils import timezone

from ml.forecast.race import Floats
from webapp.board.judging import standing_at
from webapp.board.snapshot import Snapshot, snapshot_of
from webapp.board.standing import Standing
from webapp.races.models import Race
from webapp.stations.models import Contact

# This long after its latest time and its last cut-off, a race opens as a replay.
OVER_AFTER_SECONDS = 24 * 3600
# A finished race's file leaves a few due for ever: those stopped by the last cut-offs.
STRAGGLERS_SHARE = 0.05


@dataclass(frozen=True)
class Moment:
    standing: Standing
    is_live: bool  # follows the clock, or without a start the latest time
    end_seconds: float  # as far as a replay can go
    ends_live: bool  # a replay that gets there has caught up with the race


def moment_of(race: Race, seconds: float | None = None, *, live: bool = False) -> Moment | None:
    """The race at `seconds` after the gun, or live. None if it has no points or no runners.

    With neither, a race under way is live, and one that is over is replayed at a busy instant.
    """
    snapshot = snapshot_of(race)
    if not snapshot.points or not snapshot.runners:
        return None
    contact = _page_contact(race, snapshot)
    times = snapshot.seen_seconds_after_gun
    now = _since(snapshot.gun, timezone.now()) if snapshot.gun else np.nanmax(times, initial=0)
    latest = float(np.max(times, where=times <= now, initial=0))
    last_closes = np.nanmax(snapshot.cutoff_seconds_after_gun, initial=0)
    is_recent = now - max(latest, last_closes) < OVER_AFTER_SECONDS
    end = max(now, 0) if is_recent else latest

    if live or (seconds is None and is_recent):
        standing = standing_at(snapshot, now, contact, live=True)
        # By the clock it stays live to the end: a jump to a replay would look like news.
        if live or snapshot.gun or _many_are_due(standing):
            return Moment(standing, True, end, is_recent)
    seconds = _busy_instant(snapshot, latest) if seconds is None else min(seconds, end)
    return Moment(standing_at(snapshot, seconds, contact, live=False), False, end, is_recent)


def _since(gun: datetime | None, instant: datetime) -> float:
    return instant.timestamp() - gun.timestamp() if gun else np.nan


def _page_contact(race: Race, snapshot: Snapshot) -> Floats:
    heard = dict(Contact.objects.filter(place__event=race.event_id).values_list("place", "at"))
    seconds = {place: _since(snapshot.gun, at) for place, at in heard.items()}
    contact = np.array([seconds.get(point.place_id, np.nan) for point in snapshot.points])
    # A page that was tried out before the race is not a station that has gone silent.
    return np.where(contact >= 0, contact, np.nan)


def _many_are_due(standing: Standing) -> bool:
    due = standing.on_course & ~standing.overdue & ~standing.unreported
    return bool(due.sum() > STRAGGLERS_SHARE * standing.finished.sum())


def _busy_instant(snapshot: Snapshot, latest: float) -> float:
    """With a quarter of the finishers home, the field is spread out and cut-offs tell."""
    finishes = snapshot.seen_seconds_after_gun[:, -1]
    finishes = finishes[finishes <= latest]
    return float(np.quantile(finishes, 0.25) if len(finishes) else latest) // 300 * 300

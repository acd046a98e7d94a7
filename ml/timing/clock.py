"""Places times of day on the right day, and in the right hour when the clocks change.

Wall seconds count from 1970 to what the clock showed. True seconds count from 1970 in UTC.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from itertools import accumulate
from statistics import median_low

from ml.timing.time_cells import DAY, HOUR, Time

_NAIVE_EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001
_EPOCH = _NAIVE_EPOCH.replace(tzinfo=UTC)
_OFFSET_STEP_SECONDS = 15 * 60  # clocks change on a quarter of an hour


class Clock:
    """The wall clock of one zone. With no zone, it never changes and its instants are naive."""

    def __init__(self, zone: tzinfo | None) -> None:
        self.zone = zone
        self._offsets = cache(self._offsets_in_step)

    def _offsets_in_step(self, step: int) -> list[float]:
        shown = _NAIVE_EPOCH + timedelta(seconds=step * _OFFSET_STEP_SECONDS)
        offsets = (shown.replace(tzinfo=self.zone, fold=fold).utcoffset() for fold in (0, 1))
        before, after = (offset.total_seconds() if offset else 0.0 for offset in offsets)
        return [before, after] if before > after else [before]

    def true_seconds(self, wall_seconds: float, utc_offset_seconds: int | None) -> list[float]:
        """Two moments, earlier first, in the hour that is repeated when the clocks go back."""
        if utc_offset_seconds is not None:
            return [wall_seconds - utc_offset_seconds]
        offsets = self._offsets(int(wall_seconds // _OFFSET_STEP_SECONDS))
        if len(offsets) == 1:
            return [wall_seconds - offsets[0]]
        return [wall_seconds - offset for offset in offsets]

    def moment(self, instant: datetime) -> tuple[float, float]:
        """The wall seconds and true seconds of an instant."""
        shown = (
            instant.astimezone(self.zone) if instant.tzinfo else instant.replace(tzinfo=self.zone)
        )
        wall_seconds = (shown.replace(tzinfo=None) - _NAIVE_EPOCH).total_seconds()
        return wall_seconds, shown.timestamp() if self.zone else wall_seconds

    def dated_moment(self, time: Time) -> tuple[float, float]:
        return time.seconds, self.true_seconds(time.seconds, time.utc_offset_seconds)[0]

    def instant(self, true_seconds: float) -> datetime:
        """In UTC, since Python subtracts two times of one zone as if its clocks never changed."""
        return (_EPOCH if self.zone else _NAIVE_EPOCH) + timedelta(0, true_seconds)


def first_after(time_of_day: float, earliest: float, dial_seconds: int = DAY) -> float:
    """The first moment from `earliest` on at which the clock shows this time."""
    return earliest + (time_of_day - earliest) % dial_seconds


def on_weekday(wall_seconds: float, weekdays: tuple[int, ...]) -> float:
    """The same time of day on the nearest of these weekdays, from the day before onwards."""
    weekday = int(wall_seconds // DAY) + _EPOCH.weekday()
    days = (each for each in (0, 1, -1, 2, 3, 4, 5) if (weekday + each) % 7 in weekdays)
    return wall_seconds + next(days, 0) * DAY


def shortest_likely_leg(usual_seconds: float, dial_seconds: int) -> float:
    """Where the turn of the dial begins in which a leg is looked for.

    It is negative for a short leg: a time a little before the last one is a mistake to be
    flagged, and not a leg of nearly a day that would move every later time too.
    """
    return 0.75 * usual_seconds - (dial_seconds / 2 - HOUR)


class Dial:
    """Gives each of one runner's times of day its day, going by their last believable time."""

    def __init__(self, start_seconds: float, dial_seconds: int) -> None:
        self.dial_seconds = dial_seconds
        self.anchor = (start_seconds, 0.0)  # a time, and the usual seconds from the start to there
        self.stray: tuple[float, float] | None = None

    def earliest(self, usual_seconds: float) -> float:
        seconds, usual = self.anchor
        return seconds + shortest_likely_leg(usual_seconds - usual, self.dial_seconds)

    def passed(self, seconds: float, usual_seconds: float) -> None:
        """A time far from the usual leg may be mistyped, so it counts once the next one agrees."""
        for before in (self.anchor, self.stray):
            if before:
                usual_leg = usual_seconds - before[1]
                if abs(seconds - before[0] - usual_leg) <= 3 * HOUR + usual_leg / 2:
                    self.anchor, self.stray = (seconds, usual_seconds), None
                    return
        self.stray = (seconds, usual_seconds)


def usual_progress(
    rows: Iterable[list[float | None]], length: int, dial_seconds: int
) -> list[float]:
    """The usual seconds from a row's first entry to each entry, given times of day."""
    legs: list[list[float]] = [[] for _ in range(length)]
    for row in rows:
        last = None
        for position, seconds in enumerate(row):
            if seconds is None:
                continue
            if last is not None:
                legs[position].append((seconds - last) % dial_seconds)
            last = seconds
    usual = (median_low(each) if each else 0.0 for each in legs)
    # A column that is mostly a little behind the one before it adds no time.
    return list(accumulate(leg if leg < dial_seconds - HOUR else 0.0 for leg in usual))

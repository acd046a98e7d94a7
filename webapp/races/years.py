"""An event from one year to the next."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import count

from django.utils import timezone

from ml.timing.wording import fold
from webapp.races.models import Event

_YEAR = re.compile(r"\b20\d\d\b")


def first_day(event: Event) -> date | None:
    """On the event's clocks. None while none of its races has a start."""
    starts = (race.local_start for race in event.distances)
    return min((start.date() for start in starts if start), default=None)


def usual_next_day(event: Event) -> date | None:
    """The same weekday nearest the same date, in the first year in which that is still to come."""
    if (last := first_day(event)) is None:
        return None
    today = timezone.localdate(timezone=event.zone)
    days = (_same_weekend(last, years) for years in count(1))
    return next(day for day in days if day >= today)


def _same_weekend(day: date, years_later: int) -> date:
    nearest = day + timedelta(weeks=round(years_later * 365.25 / 7))
    # Around New Year, the nearest may be in the year before or after.
    return nearest + timedelta(weeks=day.year + years_later - nearest.year)


def in_next_year(name: str, last: date | None, day: date | None) -> str:
    """Sierra 2025 becomes Sierra 2026. Another number, as in Vertical 2000, stays."""
    if last is None or day is None:
        return name
    return re.sub(rf"\b{last.year}\b", str(day.year), name)


def without_year(event: Event) -> str:
    """Its name, less the year in which it is run."""
    day = first_day(event)
    name = _YEAR.sub(lambda year: "" if day and int(year[0]) == day.year else year[0], event.name)
    return " ".join(name.replace("()", "").split()).strip(" ·,-–") or event.name


def by_series(events: Iterable[Event]) -> list[list[Event]]:
    """The years of each event: its copies, and those of its team with its name, latest first.

    The event that is run nearest to today comes first.
    """
    keys: dict[int, tuple[int, str]] = {}
    series = defaultdict(list)
    for event in sorted(events, key=lambda event: event.pk):
        own_key = (event.team_id, fold(without_year(event)))
        keys[event.pk] = keys.get(event.copied_from_id or 0, own_key)
        series[keys[event.pk]].append(event)

    def recency(event: Event) -> tuple[date, int]:
        # An event without a start is most likely the one that is being set up.
        return first_day(event) or date.max, event.pk

    def time_from_today(years: list[Event]) -> tuple[timedelta, int]:
        days = filter(None, map(first_day, years))
        nearest = min((abs(day - timezone.localdate()) for day in days), default=timedelta.max)
        return nearest, -years[0].pk

    latest_first = (sorted(years, key=recency, reverse=True) for years in series.values())
    return sorted(latest_first, key=time_from_today)

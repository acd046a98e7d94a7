"""Times that were given as a clock on the wall showed them, with no offset from UTC.

Such a time is kept as text, and the instant beside it is derived from the event's time zone.
Correcting the zone therefore moves the instant, and leaves what the clock showed.
"""

from datetime import UTC, datetime, tzinfo
from typing import Any

# For each field of instants, the field that has the text.
WALL_FIELDS = {"start": "wall_start", "own_start": "wall_own_start", "clock_time": "wall_time"}
# Marks the second pass through the hour that is repeated when the clocks go back.
_AGAIN = " again"


def wall_text(time: datetime, zone: tzinfo) -> str:
    shown = on_the_wall(time, zone)
    return shown.isoformat() + _AGAIN * shown.fold


def on_the_wall(time: datetime, zone: tzinfo) -> datetime:
    return time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time


def instant_of(text: str, zone: tzinfo) -> datetime:
    shown = datetime.fromisoformat(text.removesuffix(_AGAIN))
    return shown.replace(tzinfo=zone, fold=text.endswith(_AGAIN)).astimezone(UTC)


def as_given(name: str, time: datetime | None, zone: tzinfo) -> dict[str, Any]:
    """The values of a field and of its text. A time with no zone is one on the event's clocks."""
    text = wall_text(time, zone) if time and not time.tzinfo else ""
    return {name: instant_of(text, zone) if text else time, WALL_FIELDS[name]: text}

"""How the board writes instants, which it holds as seconds after the gun."""

from datetime import UTC, datetime, timedelta

from django.template import Library
from django.utils import dateformat, timezone

register = Library()

# Three centuries. Absurd distances can put a forecast past the last date that there is.
_MOST_SECONDS = 1e10


@register.filter
def elapsed(seconds: float) -> str:
    """27:12"""
    hours, minutes = divmod(int(max(seconds, 0) // 60), 60)
    return f"{hours}:{minutes:02}"


@register.filter
def clock(seconds: float, gun: datetime | None, pattern: str = "H:i") -> str:
    """03:12 in the race's zone, or the elapsed time while the start is unknown."""
    if not abs(seconds) < _MOST_SECONDS:
        return ""
    if gun is None:
        return elapsed(seconds)
    # Adding in UTC keeps a change of daylight saving from shifting the time.
    instant = gun.astimezone(UTC) + timedelta(seconds=seconds)
    return dateformat.format(timezone.localtime(instant), pattern)


@register.filter
def day_clock(seconds: float, gun: datetime | None) -> str:
    """Sat 03:12"""
    return clock(seconds, gun, "D H:i")

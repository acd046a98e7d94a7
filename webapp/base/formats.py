"""How times read, on pages and in exports alike. These are filters in every template."""

from django.template import Library

from ml.timing.time_cells import format_duration

register = Library()


@register.filter
def duration(seconds: float | None) -> str:
    """26:03:09"""
    return "" if seconds is None or seconds == "" else format_duration(round(seconds))


@register.filter
def signed_minutes(seconds: float | None) -> str:
    """+12 min"""
    if seconds is None:
        return ""
    minutes = round(seconds / 60)
    return f"{minutes:+} min".replace("-", "−") if minutes else "0 min"


@register.filter
def roughly(seconds: float) -> str:
    """40 s, 12 min or 2 h 05 min"""
    if seconds < 57.5:
        return f"{max(5, 5 * round(seconds / 5))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"

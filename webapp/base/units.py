"""Distances, heights and paces in an event's units. These are filters in every template.

Everything is stored, exported and given to the API in km and metres.
"""

from django.db import models
from django.template import Library
from django.utils.translation import gettext, gettext_lazy

from ml.timing.wording import KM_PER_UNIT, METRES_PER_FOOT

register = Library()


class Units(models.TextChoices):
    METRIC = "metric", gettext_lazy("Kilometres and metres")
    IMPERIAL = "imperial", gettext_lazy("Miles and feet")


def km_per_unit(units: str) -> float:
    return KM_PER_UNIT["miles" if units == Units.IMPERIAL else "km"]


def metres_per_unit(units: str) -> float:
    return METRES_PER_FOOT if units == Units.IMPERIAL else 1.0


@register.filter
def distance_unit(units: str) -> str:
    return "mi" if units == Units.IMPERIAL else "km"


@register.filter
def height_unit(units: str) -> str:
    return "ft" if units == Units.IMPERIAL else "m"


def _tenths(km: float, units: str) -> str:
    return f"{km / km_per_unit(units):.1f}".removesuffix(".0")


@register.filter
def distance(km: float | None, units: str) -> str:
    """A length: 12.4 km, or 7.7 mi."""
    return "" if km is None else f"{_tenths(km, units)} {distance_unit(units)}"


@register.filter
def milepost(km: float | None, units: str) -> str:
    """A place along the course: km 84, or mile 52.2."""
    if km is None:
        return ""
    number = _tenths(km, units)
    is_metric = units != Units.IMPERIAL
    return f"km {number}" if is_metric else gettext("mile {number}").format(number=number)


@register.filter
def height(metres: float | None, units: str) -> str:
    """1325 m, or 4347 ft."""
    if metres is None:
        return ""
    return f"{round(metres / metres_per_unit(units))} {height_unit(units)}".replace("-", "−")


@register.filter
def pace(seconds_per_km: float | None, units: str) -> str:
    """7:30/km, or 12:04/mi."""
    if seconds_per_km is None:
        return ""
    minutes, seconds = divmod(round(seconds_per_km * km_per_unit(units)), 60)
    return f"{minutes}:{seconds:02}/{distance_unit(units)}"

"""What is left to set up in the races of an event that have no times yet."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext_lazy

from webapp.races.models import Event, Race, RecordingPoint, Route, Runner, Split
from webapp.sharing.station_links import station_links


class Step(NamedTuple):
    title: Any
    reason: Any
    page: str
    action: Any
    is_optional: bool = False


_STEPS = {
    "runners": Step(
        gettext_lazy("Start list"),
        gettext_lazy("One file can hold every distance, and its course and times too."),
        "timing",
        gettext_lazy("Import a timing file or entrant list"),
    ),
    "course": Step(
        gettext_lazy("Course"),
        gettext_lazy("Each station in order, as far as the finish."),
        "course",
        gettext_lazy("Type the course"),
    ),
    "start": Step(
        gettext_lazy("Start time"),
        gettext_lazy("The board needs it to follow the clock."),
        "race_settings",
        gettext_lazy("Set the start"),
    ),
    "km": Step(
        gettext_lazy("Distance to each station"),
        gettext_lazy("With it, the first runners have a forecast too."),
        "course",
        gettext_lazy("Add distances"),
        is_optional=True,
    ),
    "cutoffs": Step(
        gettext_lazy("Cut-offs"),
        gettext_lazy("The board then warns of who may miss one."),
        "course",
        gettext_lazy("Add cut-offs"),
        is_optional=True,
    ),
    "route": Step(
        gettext_lazy("Route"),
        gettext_lazy("A GPX file gives the profile, the map and the climb."),
        "course",
        gettext_lazy("Add a GPX file"),
        is_optional=True,
    ),
    "history": Step(
        gettext_lazy("Earlier editions"),
        gettext_lazy("Last year's times make the forecasts better."),
        "editions",
        gettext_lazy("Link an earlier year"),
        is_optional=True,
    ),
}


class SetUp(NamedTuple):
    needed: list[tuple[Step, list[Race]]]
    optional: list[tuple[Step, list[Race]]]
    has_stations: bool
    lacks_station_codes: bool


def left_to_set_up(event: Event, under_way: Sequence[Race]) -> SetUp | None:
    """Each step with the races that lack it. None once every race is under way or has a time."""
    race = OuterRef("pk")
    points = RecordingPoint.objects.filter(race=race)
    later = RecordingPoint.objects.filter(race=OuterRef("race"), order__gt=OuterRef("order"))
    others = Race.objects.filter(event__team=event.team_id).exclude(event=event)
    lacks: dict[str, Any] = {
        "runners": ~Exists(Runner.objects.filter(race=race)),
        "course": ~Exists(points.filter(~Exists(later), course_goes_on=False)),
        "start": Q(start=None),
        "km": Exists(points.filter(km=None)),
        "cutoffs": Exists(points) & ~Exists(points.exclude(cutoff_seconds=None)),
        "route": ~Exists(Route.objects.filter(race=race)),
        "history": Exists(others) & ~Exists(Race.objects.filter(later_editions=race)),
    }
    untimed = event.races.filter(~Exists(Split.objects.filter(point__race=race)))
    untimed = untimed.exclude(pk__in=[each.pk for each in under_way])
    flagged = untimed.annotate(**{f"lacks_{name}": test for name, test in lacks.items()})
    if not (found := list(flagged.order_by("pk"))):
        return None
    left = [
        (step, lacking)
        for name, step in _STEPS.items()
        if (lacking := [each for each in found if getattr(each, f"lacks_{name}")])
    ]
    stations = RecordingPoint.objects.filter(race__in=found)
    return SetUp(
        needed=[each for each in left if not each[0].is_optional],
        optional=[each for each in left if each[0].is_optional],
        has_stations=stations.exists(),
        lacks_station_codes=stations.exclude(place__in=station_links(event)).exists(),
    )

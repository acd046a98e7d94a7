"""How runners are doing, as parts that any page of a race can hold."""

from typing import Any

from django.template import Context, Library

from ml.regression.next_leg import LEAST_LEGS
from webapp.analysis import gait_words
from webapp.analysis.watching import doing_in, race_gaits
from webapp.footage.models import Clip
from webapp.races.models import Race, Runner

register = Library()

register.filter("speed", gait_words.speed)
register.filter("step", gait_words.step)
register.filter("way_of_moving", gait_words.way_of_moving)
register.filter("gait_in_words", gait_words.in_words)
register.filter("gait_reasons", gait_words.reasons)


def _part(race: Race, **context: Any) -> dict[str, Any]:
    return {"race": race, "units": race.event.units, **context}


@register.inclusion_tag("analysis/gait_of_clip.html", takes_context=True)
def gait_of_clip(context: Context, clip: Clip) -> dict[str, Any]:
    return _part(context["race"], doing=doing_in(context["race"], clip.pk))


@register.inclusion_tag("analysis/gait_of_runner.html", takes_context=True)
def gait_of_runner(context: Context, runner: Runner) -> dict[str, Any]:
    race = context["race"]
    clips = race_gaits(race).of_runner(runner.pk)
    points = {point.pk: point for point in race.points.all()} if clips else {}
    return _part(race, rows=[(points.get(doing.point_id), doing) for doing in clips])


@register.inclusion_tag("analysis/gait_of_race.html")
def gait_of_race(race: Race) -> dict[str, Any]:
    gaits = race_gaits(race)
    points = race.points.in_bulk() if gaits.rows else {}
    rows = [(points[row.point_id], row) for row in gaits.by_point if row.point_id in points]
    return _part(race, gaits=gaits, rows=rows, least_legs=LEAST_LEGS)

"""How a file's points join the course."""

import math

from django.utils.translation import gettext

from ml.timing import Problem
from webapp.races.course import cutoff_warnings, distances_out_of_order, out_of_order_sentence
from webapp.races.models import RecordingPoint
from webapp.timing.differences import may_change
from webapp.timing.finish import is_named_finish, shown_finish
from webapp.timing.plan import Consent, Plan
from webapp.timing.reading import Part


def plan_course(plan: Plan, part: Part, consent: Consent) -> list[RecordingPoint]:
    """Returns the course as it will be."""
    in_file = [(part.points[p.name], p) for p in part.timing.points if p.name in part.points]
    for point, given in in_file:
        if given.km is not None:
            # From here on the distance is the file's, even if the route gave the same one.
            plan.change(point, "km_by_route", None)
        for name in ("km", "cutoff_seconds", "listed_climb_m", "listed_altitude_m"):
            old, new = getattr(point, name), getattr(given, name.removeprefix("listed_"))
            differs = new is not None and (old is None or not math.isclose(old, new, abs_tol=1e-3))
            if differs and may_change(plan, consent, point, name, new):
                plan.change(point, name, new)
                if name == "cutoff_seconds":
                    plan.change(point, "wall_cutoff", "")
    plan.new_points = [point for point, _ in in_file if not point.pk]
    course = _merged(part.course, [point for point, _ in in_file])
    for order, point in enumerate(course, start=1) if plan.new_points else ():
        plan.change(point, "order", order)
    if plan.new_points or any(edit.field == "km" for edit in plan.edits):
        for pair in distances_out_of_order(course):
            sentence = out_of_order_sentence(*pair, plan.race.event.units)
            plan.problems.append(Problem(None, None, sentence))
    if plan.new_points or any(edit.field == "cutoff_seconds" for edit in plan.edits):
        plan.problems += [Problem(None, None, each) for each in cutoff_warnings(course)]
    _plan_finish(plan, part, course, consent)
    return course


def _plan_finish(plan: Plan, part: Part, course: list[RecordingPoint], consent: Consent) -> None:
    finish = shown_finish(part)
    for point in plan.new_points:
        point.course_goes_on = point is not finish
    is_news = finish and finish is course[-1] and finish.course_goes_on
    if finish and is_news and may_change(plan, consent, finish, "course_goes_on", False):
        plan.change(finish, "course_goes_on", False)
    if course and not course[-1].pk and course[-1].course_goes_on:
        sentence = gettext(
            "Nothing shows that {point} is the finish, so runners seen there stay on course. If it"
            " is the finish, say so under Course."
        )
        plan.problems.append(Problem(None, None, sentence.format(point=course[-1])))


def _merged(course: list[RecordingPoint], in_file: list[RecordingPoint]) -> list[RecordingPoint]:
    """A new point goes before the file's next known one, or earlier if its distance says so."""
    merged, position = list(course), len(course)
    # A late station's file must not put its point beyond the finish.
    if course and in_file and course[-1] not in in_file and is_named_finish(course[-1].name):
        position -= not (_is_further(in_file[-1], course[-1]) or is_named_finish(in_file[-1].name))
    for point in reversed(in_file):
        if point.pk:
            position = merged.index(point)
            continue
        while position and _is_further(merged[position - 1], point):
            position -= 1
        merged.insert(position, point)
    return merged


def _is_further(point: RecordingPoint, other: RecordingPoint) -> bool:
    return point.km is not None and other.km is not None and point.km > other.km

"""How a file's points join the course."""

import math

from django.utils.translation import gettext

from ml.timing import Problem, Status
from webapp.races.course import distances_out_of_order, out_of_order_sentence
from webapp.races.models import RecordingPoint
from webapp.timing.differences import may_change
from webapp.timing.plan import Consent, Plan
from webapp.timing.reading import Part


def plan_course(plan: Plan, part: Part, consent: Consent) -> list[RecordingPoint]:
    """Returns the course as it will be."""
    in_file = [(part.points[p.name], p) for p in part.timing.points if p.name in part.points]
    for point, given in in_file:
        for name in ("km", "cutoff_seconds"):
            old, new = getattr(point, name), getattr(given, name)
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
        pairs = distances_out_of_order(course)
        plan.problems += [Problem(None, None, out_of_order_sentence(*pair)) for pair in pairs]
    if course and not course[-1].pk and _has_unmarked_finishers(part, course[-1]):
        sentence = gettext(
            "{point} becomes the course's last point, so a time there finishes a runner. If the"
            " race goes on, add the rest of it under Course."
        )
        plan.problems.append(Problem(None, None, sentence.format(point=course[-1])))
    return course


def _has_unmarked_finishers(part: Part, last: RecordingPoint) -> bool:
    """The file has times there, and gives no sign that it is the finish."""
    rows = part.timing.runners
    there = [row for row in rows if row.splits and part.points.get(row.splits[-1].point) is last]
    return bool(there) and all(row.status is not Status.FINISHED for row in there)


def _merged(course: list[RecordingPoint], in_file: list[RecordingPoint]) -> list[RecordingPoint]:
    """A new point goes before the file's next known one, or earlier if its distance says so."""
    merged, position = list(course), len(course)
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

"""How a file's points join the course."""

import math

from webapp.races.models import RecordingPoint
from webapp.timing.plan import Plan
from webapp.timing.reading import Part


def plan_course(plan: Plan, part: Part) -> None:
    in_file = [(part.points[p.name], p) for p in part.timing.points if p.name in part.points]
    for point, given in in_file:
        for name in ("km", "cutoff_seconds"):
            old, new = getattr(point, name), getattr(given, name)
            if new is not None and (old is None or not math.isclose(old, new, abs_tol=1e-3)):
                plan.change(point, name, new)
    plan.new_points = [point for point, _ in in_file if not point.pk]
    if plan.new_points:
        for order, point in enumerate(_merged(part.course, [p for p, _ in in_file]), start=1):
            plan.change(point, "order", order)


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

"""A plan in words: what would be added, and each stored value that would change."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Model
from django.utils import dateformat, timezone

from webapp.formats import duration
from webapp.races.models import RecordingPoint, Runner, Side
from webapp.timing.plan import Action, Plan

_FIELD_LABELS = {
    "km": "Distance (km)",
    "cutoff_seconds": "Cut-off",
    "drop_point": "Dropped at (point)",
    "drop_seconds": "Dropped at (race time)",
    "own_start": "Start",
    "start_offset_seconds": "Start, after the gun",
}


class Difference(NamedTuple):
    whose: str
    subject: str
    stored: str
    in_file: str
    note: str = ""


def field_label(name: str) -> str:
    return _FIELD_LABELS.get(name, name.capitalize())


def time_label(point: RecordingPoint, side: str) -> str:
    return point.name if side == Side.IN else f"{point.name}, out"


def shown(thing: Model, name: str, value: Any) -> str:
    if value is None or value == "":
        return "None"
    if isinstance(value, datetime):
        return dateformat.format(timezone.localtime(value), "j M Y, H:i:s")
    if isinstance(thing, Runner) and name == "status":
        return str(Runner.Status(value).label)
    if name.endswith("_seconds"):
        return duration(value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def differences(plan: Plan) -> Iterator[Difference]:
    for change in plan.times:
        if change.action not in (Action.ADD, Action.SET_ASIDE):
            yield Difference(
                str(change.runner),
                time_label(change.point, change.side),
                duration(change.old_seconds) or "None",
                duration(change.seconds) or "None",
                "Both are kept" if change.action is Action.BESIDE else "",
            )
    for thing, name, old, new in plan.edits:
        if name != "order":
            texts = (shown(thing, name, old), shown(thing, name, new))
            yield Difference(str(thing), field_label(name), *texts)


def summary(plans: list[Plan]) -> list[str]:
    """Phrases such as "12 new runners", for whatever is not zero."""
    actions = Counter(change.action for plan in plans for change in plan.times)
    details = sum(edit.field != "order" for plan in plans for edit in plan.edits)
    counts = [
        (sum(not plan.race.pk for plan in plans), "new race{s}"),
        (sum(len(plan.new_points) for plan in plans), "new point{s}"),
        (sum(len(plan.new_waves) for plan in plans), "new wave{s}"),
        (sum(len(plan.new_runners) for plan in plans), "new runner{s}"),
        (actions[Action.ADD], "new time{s}"),
        (actions[Action.REPLACE], "time{s} changed"),
        (actions[Action.REMOVE], "time{s} removed"),
        (actions[Action.BESIDE], "time{s} kept beside another source's"),
        (actions[Action.SET_ASIDE], "time{s} set aside for a correction"),
        (details, "detail{s} changed"),
    ]
    return [
        f"{count:,} {words.format(s='' if count == 1 else 's')}" for count, words in counts if count
    ]

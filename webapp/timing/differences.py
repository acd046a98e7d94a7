"""A plan in words: what would be added, and each stored value that would change."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Model
from django.utils import dateformat, timezone
from django.utils.translation import gettext

from ml.language import ngettext
from ml.timing.details import HIDDEN
from webapp.base.codes import in_words
from webapp.base.formats import duration
from webapp.races.codes import FIELDS
from webapp.races.models import PHONE, RecordingPoint, Runner, Side
from webapp.timing.plan import Action, Conflict, Consent, Edit, Plan, public_name

# These only follow from other edits.
_UNLISTED = (
    "order",
    "last_point_at_drop",
    "wall_start",
    "wall_own_start",
    "wall_cutoff",
    "km_by_route",
)


class Difference(NamedTuple):
    whose: str
    subject: str
    stored: str
    in_file: str
    note: str = ""


def field_label(name: str) -> str:
    return in_words(FIELDS[name]())


def time_label(point: RecordingPoint, side: str) -> str:
    return point.name if side == Side.IN else gettext("{point}, out").format(point=point.name)


def shown(thing: Model, name: str, value: Any) -> str:
    if value is None or value == "":
        return gettext("None")
    if name == PHONE:
        return HIDDEN
    if isinstance(value, bool):
        return gettext("Yes") if value else gettext("No")
    if isinstance(value, datetime):
        return dateformat.format(timezone.localtime(value), "j M Y, H:i:s")
    if isinstance(thing, Runner) and name == "status":
        return str(Runner.Status(value).label)
    if name.endswith("_seconds"):
        return duration(value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def may_change(
    plan: Plan, consent: Consent, thing: Runner | RecordingPoint, name: str, new: Any
) -> bool:
    """What a person typed gives way only with consent, and the plan lists it either way."""
    if name not in thing.corrected_fields:
        return True
    key = f"{thing.pk}:{name}"
    texts = (shown(thing, name, getattr(thing, name)), shown(thing, name, new))
    plan.conflicts.append(Conflict(key, thing, field_label(name), *texts, consent.allows(key)))
    if consent.allows(key):
        plan.overwritten.append((thing, name))
    return consent.allows(key)


def _listed_edits(plan: Plan) -> list[Edit]:
    return [each for each in plan.edits if each.field not in (*_UNLISTED, PHONE)]


def differences(plan: Plan) -> Iterator[Difference]:
    for change in plan.times:
        if change.action not in (Action.ADD, Action.SET_ASIDE):
            yield Difference(
                str(change.runner),
                time_label(change.point, change.side),
                duration(change.old_seconds) or gettext("None"),
                duration(change.seconds) or gettext("None"),
                gettext("Both are kept") if change.action is Action.BESIDE else "",
            )
    for thing, stored_name, old, new in _listed_edits(plan):
        name = public_name(stored_name)
        texts = (shown(thing, name, old), shown(thing, name, new))
        yield Difference(str(thing), field_label(name), *texts)


def summary(plans: list[Plan]) -> list[str]:
    """Phrases such as "12 new runners", for whatever is not zero. They can be stored as codes."""
    actions = Counter(change.action for plan in plans for change in plan.times)
    details = sum(len(_listed_edits(plan)) for plan in plans)
    races = sum(not plan.race.pk for plan in plans)
    points = sum(len(plan.new_points) for plan in plans)
    waves = sum(len(plan.new_waves) for plan in plans)
    runners = sum(len(plan.new_runners) for plan in plans)
    phones = sum(plan.taken_phones for plan in plans)
    added, changed, removed = actions[Action.ADD], actions[Action.REPLACE], actions[Action.REMOVE]
    beside, aside = actions[Action.BESIDE], actions[Action.SET_ASIDE]
    phrases = [
        (races, ngettext("{count:,} new race", "{count:,} new races", races)),
        (points, ngettext("{count:,} new point", "{count:,} new points", points)),
        (waves, ngettext("{count:,} new wave", "{count:,} new waves", waves)),
        (runners, ngettext("{count:,} new runner", "{count:,} new runners", runners)),
        (added, ngettext("{count:,} new time", "{count:,} new times", added)),
        (changed, ngettext("{count:,} time changed", "{count:,} times changed", changed)),
        (removed, ngettext("{count:,} time removed", "{count:,} times removed", removed)),
        (
            beside,
            ngettext(
                "{count:,} time kept beside another source's",
                "{count:,} times kept beside another source's",
                beside,
            ),
        ),
        (
            aside,
            ngettext(
                "{count:,} time set aside for a correction",
                "{count:,} times set aside for a correction",
                aside,
            ),
        ),
        (details, ngettext("{count:,} detail changed", "{count:,} details changed", details)),
        (phones, ngettext("{count:,} emergency phone", "{count:,} emergency phones", phones)),
    ]
    return [phrase.format(count=count) for count, phrase in phrases if count]

"""Adding, changing, reordering and removing a race's recording points."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from django.utils.translation import gettext

from ml.errors import InputError
from ml.timing.limits import MAX_POINTS
from ml.timing.wording import tidy
from webapp.actions.core import BadField, BasedOn, Stale, Versions, differing, event_action, fresh
from webapp.actions.places import (
    follow_point,
    hand_on_links,
    place_after_edit,
    stays_when_renamed,
)
from webapp.audit import codes as common
from webapp.audit.trail import Kind, record
from webapp.races import codes
from webapp.races.audit import record_edits
from webapp.races.course import distances_out_of_order, out_of_order_sentence
from webapp.races.models import Place, Race, RecordingPoint
from webapp.races.wall_time import instant_of, on_the_wall, wall_text

_CUTOFFS = {"cutoff_seconds", "cutoff_time"}
_CUTOFF_COLUMNS = ["cutoff_seconds", "wall_cutoff", "corrected_fields"]


class TimeOfDay(NamedTuple):
    """A cut-off without its date. Monday is 0, and no weekday means any."""

    time: time
    weekdays: tuple[int, ...] = ()


class PointEdit(NamedTuple):
    """`wanted` names some of the fields of `shown_point`, and is None to remove the point.

    A `cutoff_time` is a time on the event's clocks, or a `TimeOfDay`.
    """

    point_id: int | None  # None for a new one
    wanted: Mapping[str, Any] | None
    based_on: BasedOn | None = None


class StalePoint(Stale):
    def __init__(self, point_id: int | None, error: Stale) -> None:
        super().__init__(error.conflicts)
        self.point_id = point_id


def shown_point(race: Race, point: RecordingPoint) -> dict[str, Any]:
    """The place is named only where its name is not the point's own."""
    zone, closes = race.event.zone, None
    if point.wall_cutoff:
        closes = instant_of(point.wall_cutoff, zone)
    elif race.start and point.cutoff_seconds is not None:
        closes = race.start + timedelta(seconds=point.cutoff_seconds)
    return {
        "order": point.order,
        "name": point.name,
        "km": point.km,
        "course_goes_on": point.course_goes_on,
        "cutoff_seconds": point.cutoff_seconds,
        "cutoff_time": closes and on_the_wall(closes, zone),
        "place_name": point.place.name if point.pk and point.place.name != point.name else "",
    }


def edit_course(
    race: Race, edits: Sequence[PointEdit], *, is_new: bool = False
) -> list[RecordingPoint]:
    """All or nothing. Other points and fields stay as they are. Returns those that were edited."""
    with event_action(race.event_id) as touched:
        race = fresh(race)
        stored = {point.pk: point for point in race.points.select_related("place")}
        before = {pk: shown_point(race, point) for pk, point in stored.items()}
        places = {pk: point.place for pk, point in stored.items()}
        edited = [_compared(race, stored, edit) for edit in edits if edit.wanted]
        removed = [stored.pop(pk) for pk, wanted, _ in edits if wanted is None and pk in stored]
        for point in removed:
            _remove(race, point)
        changed = [(point, changes) for point, changes in edited if changes]
        if not (changed or removed):
            return [point for point, _ in edited]
        for point, changes in changed:
            _apply(point, changes)
        course = _in_order(list(stored.values()), changed)
        moved = [point for point, changes in changed if changes.keys() & {"km", "order"}]
        _check(course, moved, race.event.units)
        _set_clock_cutoffs(race, course, changed)
        names = {name for _, changes in changed for name in changes}
        names |= {"order" for order, each in enumerate(course, start=1) if each.order != order}
        for order, point in enumerate(course, start=1):
            changes = next((own for each, own in changed if each is point), {})
            if changes or point.order != order:
                point.order = order
                if changes.keys() & {"name", "place_name"}:
                    shown = before[point.pk]["place_name"] if point.pk else ""
                    point.place = _place(race, point, shown, changes)
                point.save(update_fields=_CUTOFF_COLUMNS if names <= _CUTOFFS else None)
        for pk, point in stored.items():
            if point.place != places[pk]:
                follow_point(race, places[pk], point.place)
        hand_on_links(race.volunteer_links.exclude(place__in=race.points.values("place")))
        for point, changes in () if is_new else changed:
            _record(race, point, before.get(point.pk), changes)
        # Which lap a reported bib is of turns on the rest, but on none of these.
        if removed or names - {*_CUTOFFS, "course_goes_on"}:
            touched.course(race.pk)
        elif "course_goes_on" in names:
            touched.entries(race.pk)
        else:
            touched.cutoffs(race.pk)
        return [point for point, _ in edited]


def _compared(
    race: Race, stored: dict[int, RecordingPoint], edit: PointEdit
) -> tuple[RecordingPoint, dict[str, Versions]]:
    if edit.point_id and edit.point_id not in stored:
        raise Stale({}, gettext("Someone has removed a point that you changed; reload the page."))
    point = stored[edit.point_id] if edit.point_id else RecordingPoint(race=race)
    wanted = {name: tidy(v) if isinstance(v, str) else v for name, v in (edit.wanted or {}).items()}
    if not wanted.get("name", point.name):
        raise BadField("name", gettext("Give each point a name."))
    try:
        changes = differing(shown_point(race, point), wanted, edit.based_on if point.pk else None)
    except Stale as error:
        raise StalePoint(edit.point_id, error) from error
    cutoffs = [changes[name].new for name in ("cutoff_seconds", "cutoff_time") if name in changes]
    if len(cutoffs) == 2 and None not in cutoffs:
        sentence = gettext("Give the cut-off as a race time or by the clock, and not both.")
        raise BadField("cutoff_seconds", f"{wanted.get('name', point.name)}: {sentence}")
    return point, changes


def _remove(race: Race, point: RecordingPoint) -> None:
    """Its sightings and drops stay, and count again if the course comes back to its place."""
    if point.splits.exists():
        raise InputError(
            gettext("{point} has splits; undo their import or clear them first.").format(
                point=point
            )
        )
    point.sightings.update(point=None, point_is_inferred=True)
    # A drop there still came after every earlier point.
    earlier = race.points.filter(order__lt=point.order).last()
    point.stated_drops.update(last_point_at_drop=earlier)
    race.runners.filter(last_point_at_drop=point).update(last_point_at_drop=earlier)
    record(race, Kind.DELETION, codes.POINT(name=point.name), new=common.DELETED())
    point.delete()


def _apply(point: RecordingPoint, changes: Mapping[str, Versions]) -> None:
    typed = set(point.corrected_fields)
    if "name" in changes:
        old, point.name = changes["name"]
        point.former_names = [n for n in (*point.former_names, old) if n and n != point.name]
    for name in changes.keys() & {"km", "course_goes_on"}:
        setattr(point, name, changes[name].new)
        typed.add(name)
    if changes.keys() & _CUTOFFS:
        elapsed = changes.get("cutoff_seconds")
        point.cutoff_seconds, point.wall_cutoff = elapsed.new if elapsed else None, ""
        typed.add("cutoff_seconds")
    point.corrected_fields = sorted(typed)


def _in_order(
    course: list[RecordingPoint], changed: list[tuple[RecordingPoint, dict[str, Versions]]]
) -> list[RecordingPoint]:
    """A new point without a position goes where its distance says, or else last."""
    placed = [(c["order"].new, point) for point, c in changed if "order" in c]
    placed = [(order, point) for order, point in placed if order is not None]
    course = [point for point in course if all(point is not other for _, other in placed)]
    for order, point in sorted(placed, key=lambda pair: pair[0]):
        course.insert(max(order - 1, 0), point)
    for point, _ in changed:
        if all(point is not other for other in course):
            further = (n for n, other in enumerate(course) if (other.km or 0) > (point.km or 0))
            course.insert(len(course) if point.km is None else next(further, len(course)), point)
    return course


def _check(course: list[RecordingPoint], moved: list[RecordingPoint], units: str) -> None:
    if len(course) > MAX_POINTS:
        raise InputError(
            gettext("A race has at most {max_points} points.").format(max_points=MAX_POINTS)
        )
    counts = Counter(point.name.casefold() for point in course)
    if repeated := [name for name, count in counts.items() if count > 1]:
        sentence = gettext("Two points are called {repeated}; name the later one “… (lap 2)”.")
        raise BadField("name", sentence.format(repeated=repeated[0]))
    # A fault that a file brought in stands in the way of no other edit.
    for pair in distances_out_of_order(course):
        if any(point is other for point in pair for other in moved):
            raise BadField("km", out_of_order_sentence(*pair, units))


def _set_clock_cutoffs(
    race: Race,
    course: list[RecordingPoint],
    changed: list[tuple[RecordingPoint, dict[str, Versions]]],
) -> None:
    """A time of day is the first such time from the cut-off before it, or from the start."""
    given = {id(point): c["cutoff_time"].new for point, c in changed if "cutoff_time" in c}
    if not any(given.values()):
        return
    if not (start := race.local_start):
        sentence = gettext("A cut-off by the clock needs the race's start; set it in Settings.")
        raise BadField("cutoff_time", sentence)
    earliest = start
    for point in course:
        if closes := given.get(id(point)):
            closes = _next(closes, earliest) if isinstance(closes, TimeOfDay) else closes
            if closes < start:
                sentence = gettext("The cut-off at {point} would be before the start.")
                raise BadField("cutoff_time", sentence.format(point=point))
            point.wall_cutoff = wall_text(closes, race.event.zone)
        if point.wall_cutoff or point.cutoff_seconds is not None:
            earliest = shown_point(race, point)["cutoff_time"]


def _next(wanted: TimeOfDay, earliest: datetime) -> datetime:
    days = (datetime.combine(earliest, wanted.time) + timedelta(days=n) for n in range(8))
    return next(
        day for day in days if day >= earliest and day.weekday() in (wanted.weekdays or range(7))
    )


def _place(race: Race, point: RecordingPoint, shown: str, changes: Mapping[str, Versions]) -> Place:
    """`shown` is the place's name before the edit, or empty if that was the point's own."""
    if "place_name" in changes:
        return place_after_edit(race, point, changes["place_name"].new)
    if point.pk and not shown and stays_when_renamed(race, point):
        return point.place
    return place_after_edit(race, point, shown)


def _record(
    race: Race,
    point: RecordingPoint,
    before: dict[str, Any] | None,
    changes: Mapping[str, Versions],
) -> None:
    subject, after = codes.POINT(name=point.name), shown_point(race, point)
    if before is None:
        record(race, Kind.DETAILS, subject, new=codes.ADDED())
    else:
        record_edits(race, subject, {name: (before[name], after[name]) for name in changes})

"""Carrying out plans, with a journal of what it takes to undo them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NotRequired, TypedDict

from django.db import connection
from django.db.models import Model

from ml.timing import Point
from webapp.actions.touched import Touched
from webapp.races.bulk import insert_rows, update_rows
from webapp.races.course import place_named
from webapp.races.derived import seen_at_places
from webapp.races.laps import visits_by_place
from webapp.races.models import (
    PHONE,
    Race,
    RecordingPoint,
    Runner,
    Sighting,
    Split,
    TimingImport,
    Wave,
)
from webapp.races.search import folded
from webapp.races.stamps import MOST_RECENT_RUNNERS
from webapp.races.statuses import NO_DROP
from webapp.timing.plan import Action, Edit, Plan, TimeChange

Standing, Ruling = Sighting.Standing, Sighting.Ruling

START_FIELDS = {"start", "own_start", "start_offset_seconds", "wave"}
_DETAIL_FIELDS = {*Runner.PERSONAL, *NO_DROP, "stated_status"}
# The splits of up to this many are derived as after any other write, and no process has to read the
# whole race again.
_FEW_RUNNERS = MOST_RECENT_RUNNERS // 2
_SIGHTING_COLUMNS = [
    "runner_id",
    "point_id",
    "place_id",
    "bib",
    "side",
    "clock_time",
    "elapsed_seconds",
    "wall_time",
    "standing",
    "ruling",
    "source",
    "point_is_inferred",
    "timing_import_id",
]
_SPLIT_COLUMNS = [
    "runner_id",
    "point_id",
    "in_sighting_id",
    "in_seconds",
    "out_sighting_id",
    "out_seconds",
    "doubt",
    "confirmed",
]


class Journal(TypedDict):
    created: dict[str, list[int]]  # ids, by the model's name
    edits: list[tuple[str, int, str, Any, Any]]  # model, id, field, old value and new value
    superseded: list[tuple[int, int]]  # a sighting's id, and the standing that it had
    # The typed fields that gave way: model, id and field. Imports of earlier versions lack it.
    overwritten: NotRequired[list[tuple[str, int, str]]]


def store(plans: list[Plan], record: TimingImport, touched: Touched) -> Journal:
    journal = Journal(created=defaultdict(list), edits=[], superseded=[], overwritten=[])
    for plan in plans:
        for thing in _create(plan):
            journal["created"][type(thing).__name__].append(thing.pk)
        save_edits(plan.edits)
        journal["edits"] += [
            (type(thing).__name__, thing.pk, name, _plain(old), _plain(new))
            for thing, name, old, new in plan.edits
            if name != PHONE
        ]
        # No number is copied here. So undo takes away one that was added, and restores none.
        journal["edits"] += [
            ("Runner", thing.pk, name, "", "")
            for thing, name, old, _ in plan.edits
            if name == PHONE and not old
        ]
        # Undo keeps a new wave whose start someone has since changed.
        journal["edits"] += [
            ("Wave", wave.pk, name, empty, getattr(wave, name))
            for wave in plan.new_waves
            for name, empty in (("start", None), ("wall_start", ""))
            if wave.start
        ]
        for typed, name in plan.overwritten:
            typed.corrected_fields = [each for each in typed.corrected_fields if each != name]
            typed.save(update_fields=["corrected_fields"])
            journal["overwritten"].append((type(typed).__name__, typed.pk, name))
        replaced = [(True, Standing.SUPERSEDED.value, pk) for pk, _ in plan.superseded]
        update_rows(Sighting, ["is_superseded", "standing"], replaced)
        journal["superseded"] += plan.superseded
        _store_sightings(plan, record)
        _derive(plan, record, touched)
    return journal


def _derive(plan: Plan, record: TimingImport, touched: Touched) -> None:
    race, timed_ids = plan.race, {each.runner.pk for each in plan.times}
    for thing, name, _, _ in plan.edits:
        if name in START_FIELDS:
            touched.starts(race.pk)
        elif isinstance(thing, Runner) and name in _DETAIL_FIELDS:
            touched.details(race.pk, thing.pk)
        else:
            touched.entries(race.pk)
    if plan.new_waves or plan.new_runners or plan.overwritten:
        touched.entries(race.pk)
    if plan.new_points:
        touched.course(race.pk)
    if len(timed_ids) <= _FEW_RUNNERS:
        touched.times(race.pk, timed_ids)
        return
    if accepted := [each for each in plan.times if each.action in (Action.ADD, Action.REPLACE)]:
        _store_splits(accepted, record)
    touched.entries(race.pk)
    # `_store_splits` has done the rest, which no other sighting bears on.
    touched.times(race.pk, plan.to_reconcile | _with_more_to_derive(plan))


def _with_more_to_derive(plan: Plan) -> set[int]:
    """The runners with a time before their start, a confirmed split, or laps to infer again."""
    runner_ids = {each.runner.pk for each in plan.times if (each.seconds or 0) < 0}
    if plan.times:
        course = list(plan.race.points.all())
        others = set(
            Split.objects.filter(point__in=course, confirmed=True).values_list("runner", flat=True)
        )
        if len(visits_by_place(course)) < len(course):
            others.update(seen_at_places(plan.race))
        runner_ids.update(others and others & {each.runner.pk for each in plan.times})
    return runner_ids


def _plain(value: Any) -> Any:
    return value.pk if isinstance(value, Model) else value


def _create(plan: Plan) -> list[Model]:
    races = [] if plan.race.pk else Race.objects.bulk_create([plan.race])
    for point in plan.new_points:
        point.place = place_named(plan.race, Point(point.name).place)
    return [
        *races,
        *RecordingPoint.objects.bulk_create(plan.new_points),
        *Wave.objects.bulk_create(plan.new_waves),
        *Runner.objects.bulk_create(plan.new_runners, batch_size=1000),
    ]


def save_edits(edits: Iterable[Edit]) -> None:
    rows = defaultdict(list)
    for thing, name, _, new in edits:
        field: Any = thing._meta.get_field(name)
        rows[field].append((field.get_db_prep_save(_plain(new), connection), thing.pk))
        if isinstance(thing, Runner) and name == "name":
            rows[thing._meta.get_field("folded_name")].append((folded(new), thing.pk))
    for field, values in rows.items():
        update_rows(field.model, [field.column], values)


def _store_sightings(plan: Plan, record: TimingImport) -> None:
    adapt = connection.ops.adapt_datetimefield_value
    constant = (Sighting.Source.FILE.value, False, record.pk)
    in_play = (Standing.OPEN.value, Ruling.NONE.value)
    set_aside = (Standing.REJECTED.value, Ruling.OVERRULED.value)
    rows = [
        (
            *(runner.id, point.id, point.place_id, runner.bib, side),
            *((adapt(clock_time), None) if clock_time else (None, seconds)),
            wall_time,
            *(set_aside if action is Action.SET_ASIDE else in_play),
            *constant,
        )
        for action, runner, point, side, seconds, clock_time, _, wall_time in plan.times
        if action is not Action.REMOVE
    ]
    insert_rows(Sighting, _SIGHTING_COLUMNS, rows)


def _store_splits(changes: list[TimeChange], record: TimingImport) -> None:
    """What `reconcile` would do for a time with no rival, without reading it back."""
    point_ids = {change.point.id for change in changes}
    sightings = record.sightings.values_list("runner", "point", "side", "pk")
    sighting_ids = {row[:3]: row[3] for row in sightings}
    splits = Split.objects.filter(point__in=point_ids).values_list("runner", "point", "pk")
    split_ids = {row[:2]: row[2] for row in splits}
    new: dict[tuple[int, int], list[Any]] = {}
    updates = defaultdict(list)
    for _, runner, point, side, seconds, _, _, _ in changes:
        key = (runner.id, point.id)
        time = (sighting_ids[(*key, side)], seconds)
        if key in split_ids:
            updates[side].append((*time, split_ids[key]))
        else:
            row = new.setdefault(key, [*key, None, None, None, None, 0, False])
            row[slice(2, 4) if side == "in" else slice(4, 6)] = time
    insert_rows(Split, _SPLIT_COLUMNS, list(new.values()))
    for side, rows in updates.items():
        update_rows(Split, [f"{side}_sighting_id", f"{side}_seconds"], rows)

"""Changes to a runner's entry that a later timing file has to respect."""

from collections.abc import Iterable

from django.db import transaction
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.consequences import clip_joined_race, timing_changed
from webapp.audit import codes as common
from webapp.audit.trail import Kind
from webapp.races import codes
from webapp.races.audit import record_for_runner
from webapp.races.laps import visits_by_place
from webapp.races.models import Race, Runner
from webapp.races.splits import lock_timing, reconcile


def note_corrections(runner: Runner, field_names: Iterable[str], old_bib: str) -> None:
    """Call before saving what a person has edited."""
    runner.corrected_fields = sorted({*runner.corrected_fields, *field_names})
    if runner.bib != old_bib:
        _note_former_entry(runner, old_bib)


def _note_former_entry(runner: Runner, bib: str) -> None:
    if bib:
        runner.former_entries = [*(runner.former_entries or []), [runner.race_id, bib]]


@transaction.atomic
def move_runner(runner: Runner, target: Race) -> None:
    """Their times and clips go with them, to the same visit of the same place.

    A sighting at a place that the other race does not visit is kept, without a split.
    """
    lock_timing(target)
    if target.event_id != runner.race.event_id or target == runner.race:
        raise InputError(gettext("A runner can only move to another race of the same event."))
    if runner.bib and (holder := target.runners.filter(bib=runner.bib).first()):
        raise InputError(
            gettext("That bib is taken in {target}: {holder}. Change it first.").format(
                target=target, holder=holder
            )
        )
    what = codes.RUNNER_AND_SPLITS()
    record_for_runner(runner, Kind.SPLIT, what, runner.race.name, target.name)
    counterparts = _counterparts(runner.race, target)
    for point_id, counterpart in counterparts.items():
        runner.splits.filter(point=point_id).update(point=counterpart)
        runner.sightings.filter(point=point_id).update(point=counterpart)
    runner.splits.filter(point__race=runner.race).delete()
    runner.sightings.filter(point__race=runner.race).update(point=None)
    # What an earlier move left without a point is placed by its time.
    runner.sightings.filter(point=None).update(point_is_inferred=True)
    _move_clips(runner, target, counterparts)
    _note_former_entry(runner, runner.bib)
    runner.drop_point_id = counterparts.get(runner.drop_point_id or 0)
    origin, runner.race, runner.wave = runner.race, target, None
    runner.save()
    reconcile(target, [runner.pk])
    timing_changed(origin)
    timing_changed(target)


def _move_clips(runner: Runner, target: Race, counterparts: dict[int, int]) -> None:
    for clip in runner.clips.all():
        clip.race, clip.point_id = target, counterparts.get(clip.point_id or 0)
        # The file's name may fit none of the other race's points, or the wrong lap.
        clip.point_is_chosen = clip.point_id is not None
        clip.save(update_fields=["race", "point", "point_is_chosen"])
        clip_joined_race(clip)


def _counterparts(race: Race, target: Race) -> dict[int, int]:
    old, new = list(race.points.all()), list(target.points.all())
    new_visits = visits_by_place(new)
    return {
        old[before].pk: new[after].pk
        for place_id, visits in visits_by_place(old).items()
        for before, after in zip(visits, new_visits.get(place_id, []), strict=False)
    }


@transaction.atomic
def add_runner(runner: Runner) -> None:
    lock_timing(runner.race)
    runner.save()
    timing_changed(runner.race)


@transaction.atomic
def save_runner(runner: Runner, changed_fields: Iterable[str], old_bib: str) -> None:
    lock_timing(runner.race)
    note_corrections(runner, changed_fields, old_bib)
    if runner.pk and runner.has_vague_drop:
        last = runner.splits.order_by("point__order").last()
        runner.drop_point, runner.drop_seconds = (last.point, None) if last else (None, 0)
    runner.save()
    reconcile(runner.race, [runner.pk])
    timing_changed(runner.race)


@transaction.atomic
def delete_runner(runner: Runner) -> None:
    """Their clips are kept; `webapp.actions.erasure` is for someone who is to be forgotten."""
    lock_timing(runner.race)
    record_for_runner(runner, Kind.DELETION, codes.RUNNER_AND_SPLITS(), new=common.DELETED())
    runner.delete()
    timing_changed(runner.race)

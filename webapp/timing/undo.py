"""Taking an import back. What people have typed since then stays."""

from collections import defaultdict
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.consequences import timing_changed
from webapp.actions.races import delete_race
from webapp.audit import codes as common
from webapp.audit import trail
from webapp.races import codes
from webapp.races.audit import splits_unlisted
from webapp.races.bulk import batches, delete_rows
from webapp.races.models import Race, RecordingPoint, Runner, Sighting, Split, TimingImport, Wave
from webapp.races.splits import lock_timing, reconcile, recount_clock_splits
from webapp.timing.plan import Edit
from webapp.timing.storing import START_FIELDS, Journal, save_edits

Standing = Sighting.Standing


@transaction.atomic
@splits_unlisted()
def undo_import(record: TimingImport) -> None:
    lock_timing(record.race)
    races = list(record.races.all())
    if later := TimingImport.objects.filter(races__in=races, pk__gt=record.pk).last():
        raise InputError(
            gettext("{file_name} came later, in {race}; undo that first.").format(
                file_name=later.file_name, race=later.race
            )
        )
    journal: Journal = record.journal
    created = defaultdict(list, journal["created"])
    touched = _remove_times(record) | _restore_sightings(journal["superseded"])
    edited = {pk for model_name, pk, *_ in journal["edits"] if model_name == "Runner"}
    races += _races_moved_to(record, touched | edited)
    _restore_fields(journal)
    _remove_runners(created["Runner"])
    _remove_points(created["RecordingPoint"])
    for batch in batches(created["Wave"]):
        Wave.objects.filter(pk__in=batch, runners=None).delete()
    record.delete()
    for race in races:
        race.refresh_from_db()
        if race.pk in created["Race"] and not (race.runners.exists() or race.clips.exists()):
            delete_race(race)
            continue
        reconcile(race, touched.intersection(race.runners.values_list("pk", flat=True)))
        if any(name in START_FIELDS for _, _, name, _, _ in journal["edits"]):
            recount_clock_splits(race)
        timing_changed(race)
        subject = codes.IMPORT(file_name=record.file_name)
        trail.record(race, trail.Kind.SPLIT, subject, record.summary, common.UNDONE())


def _races_moved_to(record: TimingImport, runner_ids: set[int]) -> list[Race]:
    """The other races that these runners have since taken the import's times to."""
    moved = Runner.objects.filter(race__event=record.race.event_id, former_entries__isnull=False)
    rows = moved.exclude(race__in=record.races.all()).values_list("pk", "race")
    return list(Race.objects.filter(pk__in={race_id for pk, race_id in rows if pk in runner_ids}))


def _remove_times(record: TimingImport) -> set[int]:
    """Returns the runners who had any."""
    sightings = Sighting.objects.filter(timing_import=record)
    runner_ids = set(sightings.values_list("runner", flat=True).distinct())
    for side in ("in", "out"):
        splits = Split.objects.filter(**{f"{side}_sighting__in": sightings})
        splits.update(**{f"{side}_sighting": None, f"{side}_seconds": None, "confirmed": False})
    for batch in batches(runner_ids):
        Split.objects.filter(runner__in=batch, in_sighting=None, out_sighting=None).delete()
    delete_rows(Sighting, "timing_import_id", record.pk)
    return runner_ids


def _restore_sightings(superseded: list[tuple[int, int]]) -> set[int]:
    """One that a person has overruled since then is no longer superseded, and stays as it is."""
    runner_ids: set[int] = set()
    for standing in Sighting.IN_PLAY:
        for batch in batches(pk for pk, had in superseded if had == standing):
            sightings = Sighting.objects.filter(pk__in=batch, standing=Standing.SUPERSEDED)
            runner_ids.update(sightings.values_list("runner", flat=True))
            sightings.update(standing=standing)
    return runner_ids


def _restore_fields(journal: Journal) -> None:
    """Only those that still hold what the import gave them."""
    by_model: dict[str, list[Any]] = defaultdict(list)
    for model_name, *edit in journal["edits"]:
        by_model[model_name].append(edit)
    for model_name, edits in by_model.items():
        model = apps.get_model("races", model_name)
        things = model.objects.in_bulk({pk for pk, *_ in edits})
        restored = []
        for pk, name, old, new in edits:
            field: Any = model._meta.get_field(name)
            if pk in things and field.value_from_object(things[pk]) == field.to_python(new):
                is_gone = field.is_relation and not field.related_model.objects.filter(pk=old)
                value = None if is_gone else field.to_python(old)
                restored.append(Edit(things[pk], name, new, value))
        save_edits(restored)


def _remove_runners(runner_ids: list[int]) -> None:
    """Their sightings from other sources go back to waiting for a runner."""
    typed = Sighting.objects.filter(runner=OuterRef("pk"), standing=Standing.CHOSEN)
    for batch in batches(runner_ids):
        runners = Runner.objects.filter(~Exists(typed), pk__in=batch, former_entries__isnull=True)
        unwanted = list(runners.values_list("pk", flat=True))
        Split.objects.filter(runner__in=unwanted).delete()
        reported = Sighting.objects.filter(runner__in=unwanted, point_is_inferred=True)
        reported.update(runner=None, point=None, standing=Standing.OPEN)
        Runner.objects.filter(pk__in=unwanted).delete()


def _remove_points(point_ids: list[int]) -> None:
    """A point stays if anyone has been seen there since, or a clip was put there by hand."""
    for point in RecordingPoint.objects.filter(pk__in=point_ids):
        uses = (
            point.sightings.all(),
            Sighting.objects.filter(place=point.place_id, runner=None),
            point.clips.filter(point_is_chosen=True),
        )
        if not any(rows.exists() for rows in uses):
            point.delete()

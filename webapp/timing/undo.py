"""Taking an import back. Whatever anyone else has said stays, with its runner and its point."""

from collections import defaultdict
from typing import Any

from django.apps import apps
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import event_action, fresh
from webapp.actions.impact import Impact
from webapp.actions.races import delete_race
from webapp.actions.touched import Touched
from webapp.audit import codes as common
from webapp.audit import trail
from webapp.footage.derived import stated_about
from webapp.footage.models import Clip
from webapp.races import codes
from webapp.races.audit import splits_unlisted
from webapp.races.bulk import batches, delete_rows, update_rows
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
from webapp.races.sightings import detach
from webapp.races.statuses import NO_DROP
from webapp.races.wall_time import WALL_FIELDS
from webapp.sharing.models import VolunteerLink
from webapp.timing.plan import Edit, public_name
from webapp.timing.storing import START_FIELDS, Journal, save_edits

Ruling = Sighting.Ruling


def undo_import(record: TimingImport) -> None:
    with event_action(record.race.event_id) as touched:
        record = fresh(record)
        require_latest(record)
        journal: Journal = record.journal
        created, races = defaultdict(list, journal["created"]), list(record.races.all())
        runner_ids = _remove_times(record) | _restore_sightings(journal["superseded"])
        _restore_fields(journal)
        unwanted = _unreferenced_runners(record)
        _remove_runners(unwanted, set(created["Runner"]) - unwanted)
        _remove_points(record)
        for batch in batches(created["Wave"]):
            Wave.objects.filter(pk__in=batch, runners=None, start=None).delete()
        _touch(record, runner_ids - unwanted, touched)
        subject = codes.IMPORT(file_name=record.file_name)
        record.delete()
        for race in races:
            if race.pk in created["Race"] and _is_empty(race):
                delete_race(race)
            else:
                trail.record(race, trail.Kind.SPLIT, subject, record.summary, common.UNDONE())
        with splits_unlisted():
            touched.settle()


def require_latest(record: TimingImport) -> None:
    if later := TimingImport.objects.filter(races__in=record.races.all(), pk__gt=record.pk).last():
        raise InputError(
            gettext("{file_name} came later, in {race}; undo that first.").format(
                file_name=later.file_name, race=later.race
            )
        )


def undo_impact(record: TimingImport) -> Impact:
    unwanted = _unreferenced_runners(record)
    reported = Sighting.objects.filter(place__event=record.race.event_id, lookup_bib__gt="")
    in_play = reported.filter(standing__in=Sighting.IN_PLAY)
    counts = in_play.values_list("runner").annotate(Count("pk")) if unwanted else []
    timed = _own_sightings(record).filter(runner=OuterRef("runner"), point=OuterRef("point"))
    clips = Clip.objects.filter(Exists(timed), race__event=record.race.event_id)
    return Impact(
        times_removed=_own_sightings(record).count(),
        runners_removed=len(unwanted),
        sightings_waiting=sum(count for pk, count in counts if pk in unwanted),
        clips_relabelled=clips.count(),
    )


def _is_empty(race: Race) -> bool:
    return not any(rows.exists() for rows in (race.runners, race.points, race.clips, race.scans))


def _touch(record: TimingImport, runner_ids: set[int], touched: Touched) -> None:
    """Runners may have taken the import's times and details to another race since."""
    edits = record.journal["edits"]
    edited = {pk for model_name, pk, *_ in edits if model_name == "Runner"}
    race_ids = set(record.races.values_list("pk", flat=True))
    runners = Runner.objects.filter(race__event=record.race.event_id).order_by()
    for pk, race_id in runners.values_list("pk", "race"):
        if pk in runner_ids or pk in edited:
            race_ids.add(race_id)
            touched.times(race_id, {pk} & runner_ids)
    have_starts_changed = any(name in START_FIELDS for _, _, name, _, _ in edits)
    for race_id in race_ids:
        touched.course(race_id)
        if have_starts_changed:
            # The zone may have been corrected since the starts that are now restored were stored.
            touched.zone(race_id)


def _own_sightings(record: TimingImport) -> QuerySet[Sighting]:
    """Without those that a person has since chosen, confirmed or set aside, which stay."""
    unruled = (Ruling.NONE, Ruling.OVERRULED)
    return Sighting.objects.filter(timing_import=record, ruling__in=unruled, is_withdrawn=False)


def _remove_times(record: TimingImport) -> set[int]:
    """Returns the runners who had any."""
    sightings = _own_sightings(record)
    runner_ids = set(sightings.values_list("runner", flat=True).distinct())
    for side, other in (("in", "out"), ("out", "in")):
        splits = Split.objects.filter(**{f"{side}_sighting__in": sightings})
        delete_rows(splits.filter(**{f"{other}_sighting": None}))
        splits.update(**{f"{side}_sighting": None, f"{side}_seconds": None})
    delete_rows(sightings)
    return runner_ids


def _restore_sightings(superseded: list[tuple[int, int]]) -> set[int]:
    runner_ids: set[int] = set()
    for batch in batches(pk for pk, _ in superseded):
        sightings = Sighting.objects.filter(pk__in=batch)
        runner_ids.update(sightings.values_list("runner", flat=True))
        sightings.update(is_superseded=False)
        detach(sightings.filter(runner=None))
    return runner_ids


def _restore_fields(journal: Journal) -> None:
    """Only those that still hold what the import gave them, and that nobody has typed since."""
    by_model: dict[str, dict[tuple[int, str], tuple[Any, Any]]] = defaultdict(dict)
    for model_name, pk, name, old, new in journal["edits"]:
        # Points are numbered afresh, since some of the import's may stay between them.
        if name != "order":
            by_model[model_name][pk, name] = old, new
    for model_name, edits in by_model.items():
        model = apps.get_model("races", model_name)
        things = model.objects.in_bulk({pk for pk, _ in edits})
        restored = [
            Edit(things[pk], name, new, _former_value(things[pk], name, old))
            for (pk, name), (old, new) in edits.items()
            if pk in things and _is_as_imported(things[pk], name, edits, journal)
        ]
        save_edits(restored)
    for model_name, pk, name in journal.get("overwritten", []):
        for thing in apps.get_model("races", model_name).objects.filter(pk=pk):
            thing.corrected_fields = sorted({*thing.corrected_fields, name})
            thing.save(update_fields=["corrected_fields"])


def _is_as_imported(thing: Any, name: str, edits: dict[Any, Any], journal: Journal) -> bool:
    typed = getattr(thing, "corrected_fields", []) if "overwritten" in journal else []
    if public_name(name) in typed:
        return False
    if name == PHONE:
        return True
    # A start that was given by the clock has another instant once the zone is corrected.
    wall_name = WALL_FIELDS.get(name, "")
    if edits.get((thing.pk, wall_name), ("", ""))[1]:
        name = wall_name
    field = thing._meta.get_field(name)
    return field.value_from_object(thing) == field.to_python(edits[thing.pk, name][1])


def _former_value(thing: Any, name: str, old: Any) -> Any:
    """None for a wave or a point that has since gone, or that the runner has moved away from."""
    field = thing._meta.get_field(name)
    if field.is_relation and not field.related_model.objects.filter(pk=old, race=thing.race_id):
        return None
    return field.to_python(old)


def _stated_about_footage(record: TimingImport) -> tuple[set[int], set[int]]:
    runner_ids, point_ids = zip(*map(stated_about, record.race.event.races.all()), strict=True)
    return set().union(*runner_ids), set().union(*point_ids)


def _unreferenced_runners(record: TimingImport) -> set[int]:
    """Those that the import made, and that nothing but a reported bib refers to."""
    if not (made := set(record.journal.get("created", {}).get("Runner", []))):
        return made
    event_id = record.race.event_id
    runners = Runner.objects.filter(race__event=event_id).order_by()
    edited = runners.filter(
        ~Q(corrected_fields=[])
        | Q(former_entries__isnull=False)
        | Q(link__isnull=False)
        | Q(notes__isnull=False)
        | Q(drop_reports__bib="", drop_reports__is_withdrawn=False)
    )
    named = Sighting.objects.filter(runner__race__event=event_id, lookup_bib="").filter(
        Q(timing_import=None) | Q(ruling__in=(Ruling.CHOSEN, Ruling.REJECTED))
    )
    return made.intersection(runners.values_list("pk", flat=True)).difference(
        edited.values_list("pk", flat=True),
        named.values_list("runner", flat=True),
        _stated_about_footage(record)[0],
    )


def _remove_runners(unwanted: set[int], kept: set[int]) -> None:
    """A runner who stays keeps their details, but no status or phone that the file gave them."""
    for batch in batches(unwanted):
        delete_rows(Split.objects.filter(runner__in=batch))
        detach(Sighting.objects.filter(runner__in=batch))
        Runner.objects.filter(pk__in=batch).delete()
    for batch in batches(kept):
        typed = Runner.objects.filter(pk__in=batch).values_list("pk", "corrected_fields")
        from_file = [pk for pk, fields in typed if "status" not in fields]
        Runner.objects.filter(pk__in=from_file).update(stated_status="", **NO_DROP)
        imported = [pk for pk, fields in typed if PHONE not in fields]
        Runner.objects.filter(pk__in=imported).update(emergency_phone="")


def _remove_points(record: TimingImport) -> None:
    made = set(record.journal["created"].get("RecordingPoint", []))
    filmed = _stated_about_footage(record)[1] if made else set()
    for race in record.races.all():
        course = list(race.points.all())
        kept = [p for p in course if p.pk not in made or p.pk in filmed or _is_referred_to(p)]
        # Or else those who had reached the last point that stays would count as finishers.
        if kept and kept[-1].pk in made and kept[-1] != course[-1]:
            kept.append(course[-1])
        race.points.exclude(pk__in=[point.pk for point in kept]).delete()
        orders = [(order, p.pk) for order, p in enumerate(kept, start=1) if p.order != order]
        update_rows(RecordingPoint, ["order"], orders)


def _is_referred_to(point: RecordingPoint) -> bool:
    uses = (
        point.sightings.all(),
        Sighting.objects.filter(place=point.place_id, point=None),
        point.stated_drops.all(),
        Runner.objects.filter(last_point_at_drop=point),
        point.earlier_points.all(),
        point.later_points.all(),
        point.place.cameras.all(),
        VolunteerLink.objects.filter(race=point.race_id, place=point.place_id),
    )
    return bool(point.corrected_fields or point.former_names) or any(r.exists() for r in uses)

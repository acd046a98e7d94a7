"""Separates what people and files said from what was derived, in the rows stored so far."""

from datetime import datetime
from importlib import import_module
from typing import Any
from zoneinfo import ZoneInfo

from django.db import migrations
from django.db.models import Exists, F, OuterRef, Q, Subquery

from webapp.base.language.recoding import recode_column
from webapp.races.bulk import batches, update_rows
from webapp.races.wall_time import wall_text

OPEN, CHOSEN, DISPUTED, REJECTED, SUPERSEDED, EARLY = range(6)
RULED_CHOSEN, RULED_REJECTED, OVERRULED = 1, 2, 3
DROPPED = ("DNF", "DSQ")
STATED = ("status", "drop_point", "drop_seconds")

recode_summary = import_module("webapp.audit.migrations.0003_recode_entries").recode_summary


def restate_sightings(apps: Any, schema_editor: Any) -> None:
    sightings = apps.get_model("races.Sighting").objects
    splits, runners = apps.get_model("races.Split").objects, apps.get_model("races.Runner").objects
    sightings.filter(standing=SUPERSEDED).update(is_superseded=True)
    sightings.filter(standing=CHOSEN).update(ruling=RULED_CHOSEN)
    sightings.filter(standing=REJECTED, runner=None).update(is_withdrawn=True)
    sightings.filter(standing=REJECTED, is_withdrawn=False).update(ruling=RULED_REJECTED)
    # A file's time that came after a correction goes again when its import is undone.
    same_time = {name: OuterRef(name) for name in ("runner", "point", "side")}
    corrected = sightings.filter(ruling=RULED_CHOSEN, pk__lt=OuterRef("pk"), **same_time)
    sightings.filter(Exists(corrected), ruling=RULED_REJECTED, source="file").update(
        ruling=OVERRULED
    )
    for journal in apps.get_model("races.TimingImport").objects.values_list("journal", flat=True):
        for ids in batches(pk for pk, had in journal.get("superseded", []) if had == CHOSEN):
            sightings.filter(pk__in=ids, standing=SUPERSEDED).update(ruling=RULED_CHOSEN)
    for side in ("in", "out"):
        confirmed = splits.filter(confirmed=True).values(f"{side}_sighting")
        sightings.filter(pk__in=confirmed).update(is_confirmed=True)
        early = splits.filter(**{f"{side}_seconds__lt": 0})
        sightings.filter(pk__in=early.values(f"{side}_sighting")).update(standing=EARLY)
        early.update(**{f"{side}_sighting": None, f"{side}_seconds": None})
    splits.filter(in_sighting=None, out_sighting=None, in_seconds=None, out_seconds=None).delete()
    sightings.filter(point=None).update(point_is_inferred=True)
    sightings.filter(ruling__gt=0, point__isnull=False).update(point_is_inferred=False)
    sightings.filter(runner=None).update(lookup_bib=F("bib"), point=None, point_is_inferred=True)
    wearer = runners.filter(pk=OuterRef("runner"), bib=OuterRef("bib")).order_by()
    sightings.filter(Exists(wearer), point_is_inferred=True, point__isnull=False).update(
        lookup_bib=F("bib"), reported_in=Subquery(wearer.values("race"))
    )


def restate_runners(apps: Any, schema_editor: Any) -> None:
    splits = apps.get_model("races.Split").objects
    sightings = apps.get_model("races.Sighting").objects
    for race in apps.get_model("races.Race").objects.all():
        runners, finish = race.runners.order_by(), race.points.order_by("order", "pk").last()
        own = splits.filter(runner=OuterRef("pk"))
        runners.exclude(status__in=DROPPED).update(drop_point=None, drop_seconds=None)
        runners.exclude(status="finished").update(**{f"stated_{name}": F(name) for name in STATED})
        finished = runners.filter(status="finished")
        # With no finish time ever, only a person or a file's status column can have said so.
        at_finish = sightings.filter(runner=OuterRef("pk"), point=finish)
        rows = finished.annotate(was_timed=Exists(at_finish))
        said = [
            ("finished", pk)
            for pk, typed, was_timed in rows.values_list("pk", "corrected_fields", "was_timed")
            if "status" in typed or not was_timed
        ]
        update_rows(runners.model, ["stated_status"], said)
        finished.filter(stated_status="").update(status="")
        runners.filter(Exists(own.filter(point=finish)), status="").update(status="finished")
        last = Subquery(own.order_by("-point__order").values("point")[:1])
        vague = runners.filter(status__in=DROPPED, drop_point=None, drop_seconds=None)
        vague.update(last_point_at_drop=last, drop_point=last)
        vague.update(drop_seconds=0)


def restate_journals(apps: Any, schema_editor: Any) -> None:
    imports = apps.get_model("races.TimingImport").objects
    runners = apps.get_model("races.Runner").objects
    said_finished = set(runners.filter(stated_status="finished").values_list("pk", flat=True))
    for pk, journal in list(imports.values_list("pk", "journal")):
        for edit in journal.get("edits", []):
            if edit[0] == "Runner" and edit[2] in STATED:
                edit[2] = f"stated_{edit[2]}"
                if edit[1] not in said_finished:
                    edit[3:] = ["" if value == "finished" else value for value in edit[3:]]
        imports.filter(pk=pk).update(journal=journal)


def keep_wall_times(apps: Any, schema_editor: Any) -> None:
    """Nothing says which had an offset, so starts and files' times are made to move together."""
    for event in apps.get_model("races.Event").objects.all():
        zone = ZoneInfo(event.time_zone)
        for model, name, wall_name, of_event in (
            ("Race", "start", "wall_start", Q(event=event)),
            ("Wave", "start", "wall_start", Q(race__event=event)),
            ("Runner", "own_start", "wall_own_start", Q(race__event=event)),
            ("Sighting", "clock_time", "wall_time", Q(place__event=event, source="file")),
        ):
            rows = apps.get_model("races", model).objects.filter(of_event).exclude(**{name: None})
            texts = [(wall_text(time, zone), pk) for time, pk in rows.values_list(name, "pk")]
            update_rows(rows.model, [wall_name], texts)
        imports = apps.get_model("races.TimingImport").objects.filter(race__event=event)
        for pk, journal in list(imports.values_list("pk", "journal")):
            if edits := _wall_edits(journal.get("edits", []), zone):
                imports.filter(pk=pk).update(journal=journal | {"edits": journal["edits"] + edits})


def _wall_edits(edits: list[Any], zone: ZoneInfo) -> list[Any]:
    """Undoing a change of start has to restore the text too, or the start would follow it back."""

    def text(time: str | None) -> str:
        return wall_text(datetime.fromisoformat(time), zone) if time else ""

    return [
        [model, pk, f"wall_{name}", text(old), text(new)]
        for model, pk, name, old, new in edits
        if name in ("start", "own_start")
    ]


# Archives of format 2 go through these too.
STEPS = (restate_sightings, restate_runners, restate_journals, keep_wall_times)


class Migration(migrations.Migration):
    dependencies = [("races", "0006_statements")]

    operations = [
        *map(migrations.RunPython, STEPS),
        recode_column("races.TimingImport", "summary", recode_summary),
    ]

"""Making a new race from an archive: all of it is checked, then stored, or none of it stays."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import IntegrityError, connections, models, transaction
from django.db.models import F, Q

from ml.progress import Progress, no_progress
from webapp.accounts.first_account import first_team
from webapp.accounts.models import Team
from webapp.actions.live_times import follow_live_matches
from webapp.analysis import scores, team_models
from webapp.analysis.models import Analysis, Embedding, Model, Recipe, gait_of
from webapp.archive import container, format_2
from webapp.archive.container import Reader, Refused
from webapp.archive.reading import Inward, Keys, check_rows, row_count, rows_in, tables_of
from webapp.archive.tables import JOB_ARGUMENTS, TABLES, Row, Table
from webapp.audit.trail import Kind, record
from webapp.base.codes import WordsField
from webapp.footage.models import CameraSetup, Passage, Recording, Statement
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.races import codes
from webapp.races.bulk import batches, insert_rows
from webapp.races.models import (
    NAME_LENGTH,
    Camera,
    Event,
    Race,
    Runner,
    Sighting,
    Split,
    TimingImport,
)
from webapp.races.search import folded
from webapp.races.stamps import renew_stamp
from webapp.storage.errors import StorageUnavailable
from webapp.storage.files import ORIGINALS, importing_files, new_file
from webapp.storage.models import LooseFile

_ROWS_AT_ONCE = 10_000
# The others go to either database as they are.
_ADAPTED = (models.BinaryField, models.DateField, models.JSONField, models.UUIDField, WordsField)


def import_race(path: Path, team: Team | None = None, progress: Progress = no_progress) -> Race:
    """Into the first team by default, which the first account will own."""
    with container.opened(path) as archive, importing_files() as label, ExitStack() as stored:
        archive.check_hashes(progress)
        fields, names = check_rows(archive), dict[int, str]()
        for number, field in fields.items():
            progress("Storing the footage", len(names) / len(fields))
            member = container.file_member(number)
            with archive.open(member) as source:
                content = File(source)
                content.size = archive.manifest.members[member].bytes
                names[number] = stored.enter_context(new_file(_wanted_name(field, label), content))
        # Only now, since on SQLite every other writer waits for this transaction.
        try:
            with transaction.atomic():
                race = _store_rows(archive, team or first_team(), names)
                _keep_files(names.values())
        except IntegrityError as error:
            raise Refused("the archive holds the same thing twice, such as a bib") from error
    return race


def _wanted_name(field: models.Field, label: str) -> str:
    if field.model is Recording:
        return ORIGINALS + label
    return f"previews/{label}-{field.name}.{'mp4' if 'video' in field.name else 'jpg'}"


def _keep_files(names: Iterable[str]) -> None:
    for batch in batches(names):
        if LooseFile.objects.filter(name__in=batch, is_released=False).delete()[0] < len(batch):
            raise StorageUnavailable


def _new_ids(model: type[models.Model], wanted: int) -> Sequence[int]:
    """Rising, and never used before. The caller's transaction holds SQLite's write lock."""
    database, table = connections["default"], model._meta.db_table
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            cursor.execute("SELECT pg_get_serial_sequence(%s, 'id')", [table])
            sequence, ids = cursor.fetchone()[0], array("q")
            while left := min(wanted - len(ids), _ROWS_AT_ONCE):
                query = "SELECT nextval(%s) FROM generate_series(1, %s) ORDER BY 1"
                cursor.execute(query, [sequence, left])
                ids.extend(pk for (pk,) in cursor.fetchall())
            return ids
        cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        first = cursor.fetchone()[0] + 1
        return range(first, first + wanted)


def _store_rows(archive: Reader, team: Team, file_names: dict[int, str]) -> Race:
    keys: Keys = {
        table.model: _new_ids(table.model, row_count(archive, table))
        for table in TABLES
        if table.model._meta.auto_field and table.model is not Job
    }
    inward = Inward(keys, lambda field, number: file_names[number])
    tables = {table.model: table for table in tables_of(archive)}
    for table in tables.values():
        rows = rows_in(archive, table, inward)
        if table.model is Recipe:
            keys[Recipe] = [_recipe_id(row) for row in rows]
        elif table.model is Job:
            _ask_again(rows, keys[Race][0])
        elif table.model is Event:
            _insert(table, (row | {"team": team.pk} for row in rows), keys[Event])
        elif table.model is Model:
            keys[Model] = _insert_models(table, rows, keys[Model], team)
        elif table.model is Runner:
            named = (row | {"folded_name": folded(row.get("name", ""))} for row in rows)
            _insert(table, named, keys[Runner], "folded_name")
        elif table.model is Embedding:
            measured = (row | {"gait": gait_of(row["vectors"])} for row in rows)
            _insert(table, measured, keys[Embedding], "gait")
        elif table.model in keys:
            _insert(table, rows, keys[table.model])
        else:
            own = list(rows)
            keys[table.model] = [row[table.model._meta.pk.name] for row in own]
            _insert(table, own, keys[table.model])
    race = Race.objects.get(pk=keys[Race][0])
    if archive.manifest.version == 2:
        format_2.upgrade(
            race,
            lambda model: zip(keys[model], rows_in(archive, tables[model], inward), strict=True),
        )
    _require_coherent(race)
    _settle_in(race)
    return race


def _insert(table: Table, rows: Iterable[Row], keys: Sequence[Any], *added: str) -> None:
    """A field that the archive lacks takes the model's default."""
    database, blank, given = connections["default"], table.model(), {*table.fields, *added}
    fields: list[Any] = [
        field
        for field in table.model._meta.concrete_fields
        if not field.primary_key and (field.name in given or not field.has_db_default())
    ]
    defaults = [(field.name, field.pre_save(blank, True)) for field in fields]
    adapted = [(at, field) for at, field in enumerate(fields) if isinstance(field, _ADAPTED)]

    def prepared() -> Iterator[list[Any]]:
        for row, key in zip(rows, keys, strict=True):
            values = [row.get(name, default) for name, default in defaults]
            for at, field in adapted:
                values[at] = field.get_db_prep_save(values[at], database)
            yield [*values, key]

    columns = [str(field.column) for field in (*fields, table.model._meta.pk)]
    remaining = prepared()
    while batch := list(islice(remaining, 1 if table.has_bytes else _ROWS_AT_ONCE)):
        insert_rows(table.model, columns, batch)


def _insert_models(table: Table, rows: Iterable[Row], ids: Sequence[int], team: Team) -> list[int]:
    """The id of each. A team keeps one copy of a model, however many archives bring it."""
    taken: list[int] = []
    for row, key in zip(rows, ids, strict=True):
        if not row.get("race"):
            digest = team_models.digest_of(row["arrays"], row["card"])
            if (twin := team_models.twin(team.pk, row["recipe"], digest)) and twin.pk not in taken:
                taken.append(twin.pk)
                continue
            version = max(row["version"], team_models.next_version(team.pk, row["name"]))
            row = row | {"team": team.pk, "version": version, "training_digest": digest}
        _insert(table, [row], [key])
        taken.append(key)
    return taken


def _recipe_id(row: Row) -> str:
    return Recipe.objects.get_or_create(pk=row["fingerprint"], defaults=row)[0].pk


def _ask_again(rows: Iterable[Row], race_id: int) -> None:
    """Work that had failed or was cancelled still waits for someone to retry it."""
    for row in rows:
        kind, given = row["kind"], row.get("arguments", {})
        arguments = {name: given[name] for name in JOB_ARGUMENTS[kind]}
        job = enqueue(
            kind,
            race_id,
            clip_id=row.get("clip"),
            key="" if kind == "switch_weights" else "/".join(map(str, arguments.values())),
            arguments=arguments,
            priority=row["priority"],
        )
        if row["status"] != Job.Status.WAITING:
            Job.objects.filter(pk=job.pk).update(status=row["status"], reason=row.get("reason", ""))


def _differs(name: str, other: str) -> Q:
    return Q(**{f"{name}__isnull": False}) & ~Q(**{name: F(other)})


def _require_coherent(race: Race) -> None:
    """What no single row shows, and the rest of Splitsight takes for granted."""
    splits = Split.objects.filter(point__race=race)
    passages = Passage.objects.filter(scan__race=race)
    faults: dict[str, models.QuerySet[Any]] = {
        "a split is made from another runner's sighting": splits.filter(
            _differs("in_sighting__runner", "runner") | _differs("out_sighting__runner", "runner")
        ),
        "a clip's track is of another recording": race.clips.filter(
            _differs("track__recording", "recording")
        ),
        "a passage's track or clip is of another recording": passages.filter(
            _differs("track__recording", "scan") | _differs("clip__recording", "scan")
        ),
        "a passage is of a recording that was never scanned": passages.filter(
            scan__part_count=None
        ),
        "a scanned recording has no length": race.scans.filter(
            part_count__isnull=False, recording__measured__isnull=True
        ),
        "a statement's sighting is not a video's time": Statement.objects.filter(
            recording__event=race.event_id, sighting__isnull=False
        ).exclude(sighting__source=Sighting.Source.VIDEO),
        "the model in use has another recipe than the race": Analysis.objects.filter(
            _differs("model__recipe", "recipe"), race=race
        ),
    }
    for fault, rows in faults.items():
        if rows.exists():
            raise Refused(f"in the archive, {fault}")


def _settle_in(race: Race) -> None:
    others = Race.objects.filter(event__team=race.event.team_id).exclude(pk=race.pk)
    taken, name = set(others.values_list("name", flat=True)), race.name
    for number in count(2):
        if race.name not in taken:
            break
        race.name = name[: NAME_LENGTH - len(f" ({number})")] + f" ({number})"
    race.save(update_fields=["name"])
    race.imports.add(*TimingImport.objects.filter(race=race).values_list("pk", flat=True))
    for camera in Camera.objects.filter(recordings__scan__race=race, setup=None).distinct():
        CameraSetup.objects.create(camera=camera)
    filming = Camera.objects.filter(recordings__scan__race=race, recordings__is_live=True)
    for camera in filming.distinct():
        follow_live_matches(camera)
    renew_stamp(race)
    scores.renew_stamp(race.pk)
    subject = codes.RACE(name=race.name)
    record(race, Kind.PERMISSION, subject, new=codes.FROM_ARCHIVE())

"""Checking the stored files against the rows that name them. Nothing is changed."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection, models

from ml.progress import Progress, no_progress
from webapp.archive.container import chunks_of
from webapp.footage.models import Recording, Scan, Track
from webapp.storage.errors import StorageUnavailable
from webapp.storage.models import LooseFile

MISSING, WRONG_SIZE, WRONG_HASH = "missing", "wrong size", "wrong hash"
UNREADABLE, UNREFERENCED, DATABASE = "unreadable", "unreferenced", "database"


class Fault(NamedTuple):
    kind: str
    name: str
    # What it is, and what to do about it.
    sentence: str


class _Named(NamedTuple):
    field: Any
    pk: int

    def rows(self, name: str) -> models.QuerySet[Any]:
        return self.field.model._base_manager.filter(pk=self.pk, **{self.field.name: name})


def _file_fields() -> list[Any]:
    fields = (field for model in apps.get_models() for field in model._meta.fields)
    return [field for field in fields if isinstance(field, models.FileField)]


def _named_files() -> dict[str, _Named]:
    return {
        name: _Named(field, pk)
        for field in _file_fields()
        for pk, name in field.model._base_manager.values_list("pk", field.name).iterator()
        if name
    }


def _stored_names(folder: str = "") -> Iterator[str]:
    # A site without footage has no folder yet.
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (folder + name for name in files)
        for name in folders:
            yield from _stored_names(f"{folder}{name}/")


def _fault_of(name: str, row: models.Model, hashes: bool) -> str | None:
    """Only a recording's size and hash are on record. A preview must exist, and not be empty."""
    try:
        size_bytes = default_storage.size(name)
        if not isinstance(row, Recording):
            return None if size_bytes else WRONG_SIZE
        if size_bytes != row.size_bytes:
            return WRONG_SIZE
        if not hashes:
            return None
        digest = hashlib.sha256()
        with default_storage.open(name) as file:
            for chunk in chunks_of(file):
                digest.update(chunk)
        return None if digest.hexdigest() == row.sha256 else WRONG_HASH
    except FileNotFoundError:
        return MISSING
    except (OSError, StorageUnavailable):
        # Raises if it is the whole storage, and not this file.
        default_storage.check()  # type: ignore[attr-defined]
        return UNREADABLE


def _advice(kind: str, row: models.Model) -> str:
    recording = row.recording if isinstance(row, Track | Scan) else row
    assert isinstance(recording, Recording)
    what = f"{recording.name!r} in the event {recording.event.name!r}"
    if kind == UNREADABLE:
        return f"It is of {what}. Check its permissions and the disk."
    if row is not recording:
        return f"It is a preview of {what}. Copy it from a backup; no result depends on it."
    again = "upload it again" if kind == MISSING else "delete this copy and upload it again"
    return f"It is the recording {what}. Copy it from a backup, or {again}."


def _database_faults() -> Iterator[Fault]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            if (finding := cursor.fetchone()[0]) != "ok":
                sentence = f"It is damaged ({' '.join(finding.split())}). Restore a backup."
                yield Fault(DATABASE, str(connection.settings_dict["NAME"]), sentence)


class Check:
    """It may run beside the site, so whatever looks wrong is looked up once more."""

    def __init__(self, hashes: bool = True, progress: Progress = no_progress) -> None:
        self._hashes, self._progress = hashes, progress
        self.file_count = 0

    def faults(self) -> Iterator[Fault]:
        if damage := list(_database_faults()):
            yield from damage
            return
        # Listing first shows a wrong bucket, in which every file would look missing.
        stored, named = set(_stored_names()), _named_files()
        for name, owner in named.items():
            self._progress("Checking the files", self.file_count / len(named))
            self.file_count += 1
            row = owner.rows(name).first()
            if row and (kind := _fault_of(name, row, self._hashes)) and owner.rows(name).exists():
                yield Fault(kind, name, _advice(kind, row))
        strays = stored - named.keys()
        # The notes first: a new file has one until the instant that its row names it.
        for loose in LooseFile.objects.values_list("name", flat=True):
            folder, _, base = loose.rpartition("/")
            strays -= {loose, f"{folder}/.{base}.draft"}
        for name in sorted(strays - _named_files().keys()):
            if default_storage.exists(name):
                advice = "No row names it. Upload it again if it is footage to keep, or delete it."
                yield Fault(UNREFERENCED, name, advice)

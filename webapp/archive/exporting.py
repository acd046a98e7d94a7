"""Writing a race's archive: its rows as they stood at one instant, and then its files."""

import hashlib
import secrets
import subprocess
from array import array
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connections, models, transaction
from django.utils.text import slugify
from django.utils.translation import gettext
from pydantic_core import to_json

from ml.errors import InputError
from ml.progress import Progress, no_progress
from webapp.archive import container
from webapp.archive.container import Member, chunks_of
from webapp.archive.selection import Rows, adoptions, rows_of
from webapp.archive.tables import TABLES, Row, Table
from webapp.archive.values import in_words, require
from webapp.footage.models import Recording
from webapp.jobs.models import Job
from webapp.races.models import Race
from webapp.storage.disk import sync


class _Outward:
    """Numbers each table's rows from 1 in the order of their ids, which pages and folds follow."""

    def __init__(self, rows: Rows, skips_missing: bool) -> None:
        self._keys = {model: self._sorted_keys(found) for model, found in rows.items()}
        self._skips_missing = skips_missing
        self.file_names: list[str] = []
        self.file_bytes = 0
        self.bytes_out: IO[bytes]

    @staticmethod
    def _sorted_keys(rows: models.QuerySet[Any]) -> Sequence[Any]:
        keys = rows.order_by(_key(rows.model)).values_list("pk", flat=True).iterator()
        return [*keys] if isinstance(rows.model._meta.pk, models.CharField) else array("q", keys)

    def reference(self, model: type[models.Model], value: Any) -> int | None:
        keys = self._keys[model]
        index = bisect_left(keys, value)
        return index + 1 if index < len(keys) and keys[index] == value else None

    def file(self, field: models.Field, value: str) -> int | None:
        if not value:
            return None
        try:
            self.file_bytes += default_storage.size(value)
        except FileNotFoundError as error:
            if self._skips_missing:
                return None
            raise _lost(value) from error
        self.file_names.append(value)
        return len(self.file_names)

    def binary(self, value: bytes, check: Callable[[bytes], object]) -> int:
        require(len(value) <= container.MAX_BINARY_BYTES, "it is too big for an archive")
        check(bytes(value))
        return self.bytes_out.write(value)


def _key(model: type[models.Model]) -> str:
    """Ordering by a relation would follow the other model's ordering."""
    return model._meta.pk.attname


def _lost(name: str) -> InputError:
    return InputError(
        gettext(
            "The stored file {name} is missing or damaged, so nothing was exported. Try again if"
            " footage has just changed; otherwise the verify command says what to do."
        ).format(name=name)
    )


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every query sees the same instant, and no writer has to wait."""
    database: Any = connections["default"]
    if database.in_atomic_block:
        yield
    elif database.vendor == "postgresql":
        with transaction.atomic(), database.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
    else:
        # Django's own transactions take SQLite's write lock.
        with database.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _lines(
    table: Table, rows: models.QuerySet[Any], adopt: Callable[[Row], Row], outward: _Outward
) -> Iterator[bytes]:
    found = rows.order_by(_key(table.model)).values("pk", *table.fields)
    for row in found.iterator(1 if table.has_bytes else 2000):
        pk = row.pop("pk")
        try:
            crossed = table.row_type.validate_python(adopt(row), context=outward)
            line = to_json(crossed) + b"\n"
            require(len(line) <= container.MAX_LINE_BYTES, "it is too long for an archive")
        except ValueError as error:
            raise InputError(
                gettext(
                    "Nothing was exported, since row {pk} of {table} is not valid: {fault}."
                ).format(pk=pk, table=table.name, fault=in_words(error))
            ) from error
        # A job about another race's camera or passage stays behind with it.
        if table.model is not Job or None not in crossed["arguments"].values():
            yield line


def _stored_chunks(name: str, sha256: str | None) -> Iterator[bytes]:
    """An archive's own hash must not vouch for a recording that has rotted."""
    digest = hashlib.sha256()
    try:
        file = default_storage.open(name)
    except FileNotFoundError as error:
        raise _lost(name) from error
    with file:
        for chunk in chunks_of(file):
            digest.update(chunk if sha256 else b"")
            yield chunk
    if sha256 and digest.hexdigest() != sha256:
        raise _lost(name)


def _chunks(
    race_id: int, skips_missing: bool, with_shared: bool, progress: Progress
) -> Generator[bytes, None, None]:
    with ExitStack() as stack:
        spools: dict[str, IO[bytes]] = {}

        def spool(name: str) -> IO[bytes]:
            # The system's temporary folder may be memory, and is not private.
            spools[name] = stack.enter_context(TemporaryFile(dir=settings.HOME_DIR))
            return spools[name]

        counts = dict.fromkeys((table.name for table in TABLES), 0)
        with _snapshot():
            race = Race.objects.filter(pk=race_id).first()
            if race is None:
                raise InputError(gettext("That race has just been deleted."))
            rows, adopt = rows_of(race, with_shared), adoptions(race, with_shared)
            if rows[Recording].exclude(grows_until=None).exists():
                raise InputError(gettext("A live camera is filming; stop it, and try again."))
            outward = _Outward(rows, skips_missing)
            for table in TABLES:
                lines = spool(container.rows_member(table.name))
                if table.has_bytes:
                    outward.bytes_out = spool(container.binary_member(table.name))
                for line in _lines(table, rows[table.model], adopt.get(table.model, dict), outward):
                    lines.write(line)
                    counts[table.name] += 1
            hashes = dict(rows[Recording].values_list("file", "sha256"))
        _require_importable(sum(counts.values()), len(spools) + len(outward.file_names) + 1)
        total_bytes = outward.file_bytes + sum(each.tell() for each in spools.values())
        yield b""

        def members() -> Iterator[Member]:
            for name, file in spools.items():
                file.seek(0)
                yield Member(name, chunks_of(file))
            for number, name in enumerate(outward.file_names, start=1):
                yield Member(container.file_member(number), _stored_chunks(name, hashes.get(name)))

        done_bytes = 0
        for chunk in filter(None, container.zipped(members(), counts)):
            done_bytes += len(chunk)
            progress("Writing the archive", min(1, done_bytes / total_bytes))
            yield chunk


def _require_importable(rows: int, members: int) -> None:
    if rows > container.MAX_ROWS or members > container.MAX_MEMBERS:
        raise InputError(
            gettext(
                "An archive holds up to {rows:,} rows and {files:,} files, and this race has more;"
                " back up the whole site instead."
            ).format(rows=container.MAX_ROWS, files=container.MAX_MEMBERS)
        )


def archive_chunks(
    race: Race,
    skips_missing: bool = False,
    progress: Progress = no_progress,
    *,
    with_shared: bool = False,
) -> Generator[bytes, None, None]:
    """The rows are read and the files looked for before this returns, so most faults come now."""
    chunks = _chunks(race.pk, skips_missing, with_shared, progress)
    next(chunks)
    return chunks


def archive_name(race: Race) -> str:
    return f"{slugify(race.name) or 'race'}.splitsight.zip"


@contextmanager
def _deleted_afterwards(path: Path) -> Iterator[None]:
    """By a process that waits for its pipe to close, which a kill of this one does too."""
    command = ["/bin/sh", "-c", 'read line; rm -f -- "$0"', str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        yield


def export_race(
    race: Race,
    path: Path,
    skips_missing: bool = False,
    progress: Progress = no_progress,
    *,
    with_shared: bool = False,
) -> None:
    """The file takes its name once it is whole and on disk. Only its owner may read it."""
    # Not hidden, so that what a power cut leaves is seen.
    draft = path.with_name(f"unfinished-{secrets.token_hex(4)}.splitsight.part")
    with (
        closing(archive_chunks(race, skips_missing, progress, with_shared=with_shared)) as chunks,
        _deleted_afterwards(draft),
    ):
        draft.touch(mode=0o600, exist_ok=False)
        with draft.open("wb") as file:
            file.writelines(chunks)
        sync(draft)
        draft.replace(path)
    sync(path.parent)

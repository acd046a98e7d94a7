"""An archive's rows, checked, and with the ids and file names that they are to have here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from io import BufferedReader
from typing import IO, Any

from django.db import models
from pydantic_core import from_json

from webapp.archive import container, format_2
from webapp.archive.container import Damaged, Reader, Refused, quoted
from webapp.archive.tables import TABLES, Row, Table
from webapp.archive.values import in_words, require
from webapp.footage.models import Recording
from webapp.races.models import Event, Race

Keys = dict[type[models.Model], Sequence[Any]]


class Inward:
    """A reference is a place in the archive's own table, so none can reach a row outside it."""

    def __init__(self, keys: Keys, file_name: Callable[[models.Field, int], Any]) -> None:
        self.keys, self._file_name = keys, file_name
        self.bytes_in: IO[bytes]

    def reference(self, model: type[models.Model], value: Any) -> Any:
        keys = self.keys[model]
        if type(value) is not int or not 0 < value <= len(keys):
            raise ValueError("it refers to a row that the archive does not hold")
        return keys[value - 1]

    def file(self, field: models.Field, value: Any) -> Any:
        require(value is None or type(value) is int, "it is not the number of a file")
        return "" if value is None else self._file_name(field, value)

    def binary(self, value: Any, check: Callable[[bytes], object]) -> bytes:
        require(type(value) is int and value >= 0, "it is not a length")
        require(value <= container.MAX_BINARY_BYTES, "it is longer than an archive may hold")
        content = self.bytes_in.read(value)
        require(len(content) == value, "its bytes are missing")
        check(content)
        return content


def tables_of(archive: Reader) -> list[Table]:
    return format_2.TABLES if archive.manifest.version == 2 else TABLES


def row_count(archive: Reader, table: Table) -> int:
    """An older archive lacks the tables that came later."""
    return archive.manifest.rows.get(table.name, 0)


def rows_in(archive: Reader, table: Table, inward: Inward) -> Iterator[Row]:
    if table.name not in archive.manifest.rows:
        return
    with ExitStack() as stack:
        member: Any = archive.open(container.rows_member(table.name))
        lines = stack.enter_context(BufferedReader(member))
        if table.has_bytes:
            inward.bytes_in = stack.enter_context(archive.open(container.binary_member(table.name)))
        read_line = partial(lines.readline, container.MAX_LINE_BYTES)
        validate = table.row_type.validator.validate_python
        for number in range(1, row_count(archive, table) + 1):
            line = read_line()
            try:
                require(line.endswith(b"\n"), "it is missing, or longer than a row may be")
                row = validate(from_json(line, allow_inf_nan=False), context=inward)
            except ValueError as error:
                raise Refused(
                    f"row {number} of the archive's {table.name} is not valid ({in_words(error)})"
                ) from error
            yield row
        if read_line() or (table.has_bytes and inward.bytes_in.read(1)):
            raise Damaged(f"its {table.name} hold more than its manifest says")


def check_rows(archive: Reader) -> dict[int, models.Field]:
    """Reads every row and stores nothing. Returns the field that names each file."""
    manifest, fields = archive.manifest, dict[int, models.Field]()
    if unknown := manifest.rows.keys() - {table.name for table in tables_of(archive)}:
        raise Refused(f"the archive holds an unknown table, {quoted(min(unknown))}")
    keys: Keys = {table.model: range(1, row_count(archive, table) + 1) for table in TABLES}
    if len(keys[Event]) != 1 or len(keys[Race]) != 1:
        raise Refused("the archive does not hold exactly one race")

    def claim(field: models.Field, number: int) -> int:
        require(container.file_member(number) in manifest.members, "its file is missing")
        # Deleting one row's footage would take the other's.
        require(number not in fields, "its file is another row's too")
        fields[number] = field
        return number

    inward, expected = Inward(keys, claim), set()
    for table in tables_of(archive):
        if table.name in manifest.rows:
            expected.add(container.rows_member(table.name))
            expected.update([container.binary_member(table.name)] * table.has_bytes)
        for row in rows_in(archive, table, inward):
            if table.model is Recording and row["file"]:
                _check_original(row, manifest.members)
    if stray := manifest.members.keys() - expected - set(map(container.file_member, fields)):
        raise Refused(f"the archive holds {quoted(min(stray))}, which no row names")
    return fields


def _check_original(row: Row, members: Mapping[str, container.Content]) -> None:
    content = members[container.file_member(row["file"])]
    if (content.sha256, content.bytes) != (row["sha256"], row["size_bytes"]):
        raise Damaged(f"the recording {quoted(row['name'])} is not the one that was uploaded")

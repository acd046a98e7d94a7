"""Measures a compressed workbook before it is opened.

The workbook reader allocates a sheet's whole rectangle, so a few kilobytes that name one far-off
cell, or repeat one cell a billion times, would exhaust the memory.
"""

import io
import re
import zipfile

from ml.language import gettext
from ml.timing import limits

# The address of a cell that is not self-closing, and so has content.
_XLSX_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,12})"[^>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)((?:\s[^<>]*)?/?)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')


def require_archive_fits(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.require_at_most(limits.MAX_UNPACKED_BYTES, unpacked, gettext("bytes once unpacked"))
        for member in archive.infolist():
            # Reading a member to its checksum also proves that it is no larger than it claims.
            with archive.open(member) as stream:
                xml = stream.read(member.file_size + 1)
            extent = _ods_extent if member.filename == "content.xml" else _xlsx_extent
            limits.require_table_fits(*extent(xml))


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    rows, columns = set(), set()
    for cell in _XLSX_CELL.finditer(xml):
        columns.add(cell[1])
        rows.add(cell[2])
    return max(map(int, rows), default=0), max(map(_column_number, columns), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _ods_extent(xml: bytes) -> tuple[int, int]:
    """Empty cells are repeated to the edges of every sheet, so only those with a value count."""
    row = column = last_row = last_column = 0
    for tag in _ODS_TAG.finditer(xml):
        name, attributes = tag.groups()
        repeats = int(match[1]) if (match := _ODS_REPEATS.search(attributes)) else 1
        if name == b"table":
            row = 0
        elif name == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value" in attributes:
                last_row, last_column = max(last_row, row), max(last_column, column)
    return last_row, last_column

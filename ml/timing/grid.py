"""Turns the bytes of a text file or a workbook into rows of text."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Mapping
from datetime import time, timedelta
from typing import NamedTuple

from ml.errors import InputError
from ml.language import gettext
from ml.timing import limits, wording
from ml.timing.json_results import json_tables
from ml.timing.markup import markup_tables
from ml.timing.printed import aligned_rows
from ml.timing.spreadsheet_text import from_text
from ml.timing.time_cells import format_duration
from ml.timing.workbook_size import require_archive_fits

_ZIP = b"PK\x03\x04"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_DAMAGED_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
_SNIFFED_LINES = 25
_JSON_START = re.compile(r'((?:\s*+(?://|#).*+)*+\s*+)(?:\{\s*"|\[\s*[\[{])')  # after any comments
# A spreadsheet may have saved our export again with another separator.
_OWN_START = re.compile(r"([,;\t|])".join(map(re.escape, wording.OWN_HEADERS[:4])))
# Offered every code page, the detector takes many Western files for Baltic or Central European.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]


class Sheet(NamedTuple):
    """Cells have no spaces around them, and `rows[0]` is the file's row 1."""

    name: str
    rows: list[list[str]]
    is_code_page_guessed: bool = False


def read_sheets(data: bytes, encoding: str = "") -> list[Sheet]:
    limits.require_at_most(limits.MAX_BYTES, len(data), gettext("bytes"))
    if data.startswith((_ZIP, _OLD_WORKBOOK)):
        return _workbook_sheets(data)
    if data.startswith(b"%PDF"):
        raise InputError(
            gettext("The file is a PDF; ask the timer for CSV, or copy its table and paste it.")
        )
    used = encoding or _detected_encoding(data)
    text = data.decode(used, "replace").replace("\0", "").removeprefix("\ufeff")
    # Text pasted from a chat brings its code fence along. The lines stay, to keep their numbers.
    if "```" in text:
        text = re.sub(r"\A(\s*)```.*", r"\1", text)
        text = re.sub(r"(?<=[\r\n])```\s*\Z", "", text)
    tables: Mapping[str, list[list[str]] | str] = {"": text}
    if start := _JSON_START.match(text):
        tables = json_tables("\n" * start[1].count("\n") + text[start.end(1) :])
    elif re.match(r"\s*<[!?a-zA-Z]", text):
        tables = markup_tables(text)
    sheets = []
    for name, table in tables.items():
        rows = _separated_rows(table) if isinstance(table, str) else table
        limits.require_table_fits(len(rows), max(map(len, rows), default=0))
        sheets.append(Sheet(name, rows, not encoding and not used.lower().startswith("utf")))
    return sheets


def _detected_encoding(data: bytes) -> str:
    from chardet import detect

    encoding = detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(
            gettext("The file is neither text nor a workbook; save it as CSV or xlsx.")
        )
    return encoding


def _separated_rows(text: str) -> list[list[str]]:
    from clevercsv import Sniffer

    lines = max(text.count("\n"), text.count("\r"))
    limits.require_at_most(limits.MAX_ROWS, lines, gettext("rows"))
    if own := _OWN_START.match(text):
        separator = own[1]
    elif rows := aligned_rows(text):
        return rows
    else:
        sample = "\n".join(text[:10_000].splitlines()[:_SNIFFED_LINES])
        dialect = Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
        separator = (dialect and dialect.delimiter) or ","
    limits.require_at_most(limits.MAX_CELLS, text.count(separator), gettext("cells"))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [list(map(str.strip, row)) for row in reader]
    except csv.Error:
        raise InputError(
            gettext(
                "A cell that ends on line {line_num} is too long; look for an unclosed quote."
            ).format(line_num=reader.line_num)
        ) from None
    return [list(map(from_text, row)) for row in rows] if "'" in text else rows


def _workbook_sheets(data: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = []
    try:
        if data.startswith(_ZIP):
            require_archive_fits(data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            limits.require_table_fits(last_row + 1, last_column + 1)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            sheets.append(Sheet(about.name, [list(map(_cell_text, row)) for row in rows]))
    except BaseException as error:
        # The reader panics at a date far out of range. A panic's class cannot be imported.
        is_panic = type(error).__name__ == "PanicException"
        if not is_panic and not isinstance(error, (CalamineError, *_DAMAGED_ZIP)):
            raise
        raise InputError(
            gettext("The workbook is damaged or has a password; save it again as xlsx or CSV.")
        ) from None
    return sheets


def _cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, time):
        seconds = value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
        return format_duration(seconds)
    if isinstance(value, timedelta):
        return format_duration(value.total_seconds())
    # An error such as #REF! keeps its text in `value`.
    return str(getattr(value, "value", value))

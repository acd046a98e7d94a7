"""Small tables with known columns, in any form that a timing file may have."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ml.errors import InputError
from ml.files import read_bytes
from ml.timing.grid import read_sheets
from ml.timing.limits import MAX_BYTES


@dataclass(frozen=True)
class Record:
    where: str
    cells: dict[str, str]
    # In such a table, 1.300 may be thirteen hundred.
    has_decimal_commas: bool

    def number(self, column: str) -> float:
        text = self.cells[column]
        marks = "[,.]" if self.has_decimal_commas else ","
        if re.fullmatch(rf"[1-9]\d{{0,2}}{marks}\d{{3}}", text):
            raise InputError(
                f"{self.where}: {column} is {text}, which may be thousands or decimals; "
                "write it without a thousands mark."
            )
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{self.where}: {column} is {text!r}; write a plain number.")
        return value


def read_rows(path: Path) -> list[list[str]]:
    """The cells of a text file, or of a workbook's first sheet."""
    return [row for sheet in read_sheets(read_bytes(path, MAX_BYTES))[:1] for row in sheet.rows]


def has_decimal_commas(rows: Sequence[Sequence[str]]) -> bool:
    return any(re.fullmatch(r"-?\d+,\d+", cell) for row in rows for cell in row)


def column_names(row: Sequence[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.casefold()) for cell in row]


def read_records(path: Path, columns: Sequence[str]) -> list[Record]:
    """The rows under the first header that names all of these columns."""
    rows = read_rows(path)
    commas = has_decimal_commas(rows)
    header: list[str] = []
    records = []
    for number, row in enumerate(rows, start=1):
        names = column_names(row)
        if set(columns) <= set(names):
            header = names
        elif header and any(row):
            cells = dict.fromkeys(columns, "") | dict(zip(header, row, strict=False))
            records.append(Record(f"{path.name}, row {number}", cells, commas))
    if not records:
        raise InputError(f"{path.name} needs rows under the columns {', '.join(columns)}.")
    return records


def match_files(written: str, names: Sequence[str]) -> list[str]:
    """The files that a table's cell names: by the very path, else by its last parts."""
    if written in names:
        return [written]
    parts = PureWindowsPath(written).parts
    return [
        name
        for name in names
        if (own := PureWindowsPath(name).parts)
        and parts
        and (own[-len(parts) :] == parts or parts[-len(own) :] == own)
    ]

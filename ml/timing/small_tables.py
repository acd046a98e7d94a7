"""Small tables with known columns, in any form that a timing file may have."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from ml.errors import InputError
from ml.timing.grid import read_sheets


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


def read_records(path: Path, columns: Sequence[str]) -> list[Record]:
    """The rows under the first header that names all of these columns."""
    try:
        rows = [row for sheet in read_sheets(path.read_bytes())[:1] for row in sheet.rows]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    has_decimal_commas = any(re.fullmatch(r"-?\d+,\d+", cell) for row in rows for cell in row)
    header: list[str] = []
    records = []
    for number, row in enumerate(rows, start=1):
        names = [re.sub(r"[\s-]+", "_", cell.casefold()) for cell in row]
        if set(columns) <= set(names):
            header = names
        elif header and any(row):
            cells = dict.fromkeys(columns, "") | dict(zip(header, row, strict=False))
            records.append(Record(f"{path.name}, row {number}", cells, has_decimal_commas))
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

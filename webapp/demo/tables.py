"""A benchmark's nested figures as text: those that have the same names become a table."""

from collections.abc import Iterator
from typing import Any


def tables(figures: dict[str, Any], indent: str = "") -> Iterator[str]:
    rows = list(figures.values())
    if len(rows) > 1 and all(_is_flat(row) and row.keys() == rows[0].keys() for row in rows):
        cells = [["", *rows[0]], *([name, *map(row.get, rows[0])] for name, row in figures.items())]
        widths = [max(len(str(cell)) for cell in column) for column in zip(*cells, strict=True)]
        for name, *values in cells:
            aligned = map(str.rjust, map(str, values), widths[1:])
            yield indent + "  ".join([str(name).ljust(widths[0]), *aligned])
        return
    for name, value in figures.items():
        if isinstance(value, dict):
            yield f"{indent}{name}"
            yield from tables(value, indent + "  ")
        else:
            yield f"{indent}{name}: {value}"


def _is_flat(value: object) -> bool:
    return isinstance(value, dict) and not any(isinstance(v, dict) for v in value.values())

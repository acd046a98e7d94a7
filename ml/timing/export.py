"""Writes points and runners as a wide table that `read_timing` reads back unchanged."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import timedelta

from ml.timing.model import Point, Runner
from ml.timing.spreadsheet_text import as_text
from ml.timing.time_cells import DAY, format_duration
from ml.timing.wording import CUTOFF_LABEL, DISTANCE_LABEL, OWN_HEADERS, own_header

Cell = str | float | timedelta | None


def write_csv(points: Sequence[Point], runners: Sequence[Runner]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in _rows(points, runners))
    # Without the byte-order mark, Excel garbles accents.
    return text.getvalue().encode("utf-8-sig")


def write_xlsx(points: Sequence[Point], runners: Sequence[Runner]) -> bytes:
    from xlsxwriter import Workbook

    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Splits")
        whole = workbook.add_format({"num_format": "[h]:mm:ss"})
        fractional = workbook.add_format({"num_format": "[h]:mm:ss.000"})
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        sheet.set_column(0, len(OWN_HEADERS) + 2 * len(points), 14)
        sheet.freeze_panes(1, 2)
        for row, cells in enumerate(_rows(points, runners)):
            for column, cell in enumerate(cells):
                if isinstance(cell, timedelta):
                    style = fractional if cell.microseconds else whole
                    sheet.write_number(row, column, cell.total_seconds() / DAY, style)
                elif isinstance(cell, str):
                    sheet.write_string(row, column, cell)  # never a formula, number or link
                elif cell is not None:
                    sheet.write_number(row, column, cell)
    return output.getvalue()


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, timedelta):
        return format_duration(cell.total_seconds())
    if isinstance(cell, str):
        return as_text(cell)
    return "" if cell is None else f"{cell:.15g}"


def _duration(seconds: float | None) -> timedelta | None:
    return None if seconds is None else timedelta(seconds=round(seconds, 3))


def _rows(points: Sequence[Point], runners: Sequence[Runner]) -> Iterator[list[Cell]]:
    have_out = {
        split.point
        for runner in runners
        for split in runner.splits
        if split.out_seconds is not None
    }
    columns = [
        (point, side)
        for point in points
        for side in ("in", "out")
        if side == "in" or point.name in have_out
    ]
    yield [*OWN_HEADERS, *(own_header(point.name, side) for point, side in columns)]
    about_points: dict[str, list[Cell]] = {
        DISTANCE_LABEL: [point.km for point, _ in columns],
        CUTOFF_LABEL: [_duration(point.cutoff_seconds) for point, _ in columns],
    }
    # A runner whose bib is such a label is told from that row by coming after both.
    has_lookalike = any(runner.bib in about_points for runner in runners[:2])
    for label, cells in about_points.items():
        if has_lookalike or any(cell is not None for cell in cells):
            yield [label, *[None] * (len(OWN_HEADERS) - 1), *cells]
    for runner in runners:
        seconds = {(split.point, "in"): split.in_seconds for split in runner.splits}
        seconds |= {(split.point, "out"): split.out_seconds for split in runner.splits}
        texts = (runner.bib, runner.name, str(runner.status), runner.race, runner.wave)
        yield [
            *(text or None for text in texts),
            runner.start_at.isoformat() if runner.start_at else None,
            runner.start_offset_seconds,
            runner.drop_point or None,
            _duration(runner.drop_seconds),
            *(_duration(seconds.get((point.name, side))) for point, side in columns),
        ]

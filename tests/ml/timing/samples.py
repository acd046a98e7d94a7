"""Helpers for reading small files that are written out in a test."""

import io
import zipfile
from datetime import datetime
from textwrap import dedent

from xlsxwriter import Workbook

from ml.timing import Answers, read_timing

HOUR = 3600


def at(text):
    return datetime.fromisoformat(text)


def preview(text, filename="", **answers):
    data = text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
    return read_timing(data, Answers(**answers), filename)


def read(text, filename="", **answers):
    timing = preview(text, filename, **answers)
    assert timing.questions == []
    return timing


def asked(text, **answers):
    return [question.field for question in preview(text, **answers).questions]


def names(timing):
    return [point.name for point in timing.points]


def hours(timing):
    """Each bib's hours at every point, as a pair where there is an out, and None for no time."""

    def of(split):
        both = [None if each is None else round(each / HOUR, 4) for each in split[1:3]]
        return both[0] if both[1] is None else tuple(both)

    return {
        runner.bib: [
            next((of(split) for split in runner.splits if split.point == name), None)
            for name in names(timing)
        ]
        for runner in timing.runners
    }


def essentials(runner):
    about = (runner.bib, runner.name, runner.status, runner.race, runner.wave)
    splits = [split[:3] for split in runner.splits]
    about += (runner.drop_point, runner.drop_seconds)
    return (*about, runner.start_at, runner.start_offset_seconds, splits)


def workbook(**sheets):
    """A cell is a value, or a number with its format."""
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    value, style = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(row, column, value, book.add_format({"num_format": style}))
    return output.getvalue()


def ods(rows_xml):
    output = io.BytesIO()
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Splits">{rows_xml}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return output.getvalue()


def ods_row(*cells, rows=1, columns=1):
    xml = "".join(
        f'<table:table-cell table:number-columns-repeated="{columns}" '
        + (
            f'office:value-type="time" office:time-value="{cell}"/>'
            if cell.startswith("PT")
            else f'office:value-type="string"><text:p>{cell}</text:p></table:table-cell>'
        )
        for cell in cells
    )
    return f'<table:table-row table:number-rows-repeated="{rows}">{xml}</table:table-row>'

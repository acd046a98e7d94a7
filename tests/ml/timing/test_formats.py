"""Bytes of every format, and the refusal of those that cannot be used."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from xlsxwriter import Workbook

from ml.errors import InputError
from ml.timing import limits
from tests.ml.timing.samples import asked, at, hours, names, preview, read, workbook

ROWS = [
    ["Dossard", "Nom", "Châlet du Pré", "Arrivée"],
    ["007", "Coureur Été", "1:30:00", "26:00:00"],
    ["7", "Läufer Größe", "2:00:00", ""],
]
HOURS = {"007": [1.5, 26], "7": [2, None]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")]
)
def test_it_reads_text(encoding, separator, end):
    timing = read(end.join(map(separator.join, ROWS)).encode(encoding))
    assert names(timing) == ["Châlet du Pré", "Arrivée"]
    assert [runner.name for runner in timing.runners] == ["Coureur Été", "Läufer Größe"]
    assert (hours(timing), timing.problems) == (HOURS, [])


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1250", "Zawodnik Żółty"), ("cp1251", "Бегун А"), ("mac_roman", "Läufer Größe")],
)
def test_another_code_page_is_noticed_and_can_be_named(encoding, name):
    data = f"Bib,Name,Finish\n1,{name},1:30:00".encode(encoding)
    assert [problem.field for problem in read(data).problems] == ["encoding"]
    timing = read(data, encoding=encoding)
    assert (timing.runners[0].name, timing.problems) == (name, [])


def test_it_reads_xls():
    """The workbook was written with xlwt. It has text, a number, and times in three formats."""
    timing = read(Path(__file__).with_name("splits.xls").read_bytes())
    assert (names(timing), hours(timing)) == (["Châlet du Pré", "Arrivée"], HOURS)
    assert timing.runners[1].name == "Läufer Größe"


def test_it_reads_every_kind_of_workbook_cell():
    rows = [
        ["Bib", "Hut", "Finish"],
        [1, (1.5 / 24, "h:mm:ss"), (26 / 24, "[h]:mm:ss")],
        ["007", 2 / 24, (27 / 24, "h:mm:ss")],
        [3, "2:30:00-2:45:00", (1, "h:mm:ss")],
    ]
    timing = read(workbook(Notes=[["Timed by hand"]], Splits=rows))
    assert hours(timing) == {"1": [1.5, 26], "007": [2, 27], "3": [(2.5, 2.75), 24]}


def test_it_reads_dates_in_a_workbook_even_at_midnight():
    rows = [["Bib", "Hut", "Finish"], [1, (45444.875, "d/m/yy h:mm"), (45445, "d/m/yy h:mm")]]
    assert hours(read(workbook(Splits=rows), start=at("2024-06-01T18:00"))) == {"1": [3, 6]}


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


def test_it_reads_ods():
    rows = ods_row("Bib", "Hut", "Finish") + ods_row("007", "PT01H30M00S", "PT26H00M00S")
    assert hours(read(ods(rows))) == {"007": [1.5, 26]}


def test_sheets_with_different_bibs_are_races():
    header = ["Bib", "Finish"]
    timing = read(workbook(Long=[header, [1, "9:00:00"]], Short=[header, [2, "3:00:00"]]))
    assert [(runner.bib, runner.race) for runner in timing.runners] == [
        ("1", "Long"),
        ("2", "Short"),
    ]


def test_sheets_with_the_same_bibs_are_a_question():
    header = ["Bib", "Finish"]
    data = workbook(Draft=[header, [1, "9:00:00"]], Final=[header, [1, "9:30:00"]])
    assert asked(data) == ["sheet"]
    assert hours(read(data, sheet="Final")) == {"1": [9.5]}


@pytest.mark.parametrize("stored", [None, ["BIB", "ID", "NAME", "T1", "TIME", "COLOUR"]])
def test_it_reads_a_raceresult_list(stored):
    labels = {"NAME": "Name", "T1": "Hut", "TIME": "Finish"}
    row = ["5", "91", "Runner A", "1:30:00", "4:00:00", *(["red"] if stored else [])]
    document = {
        "list": {"Fields": [{"Expression": key, "Label": text} for key, text in labels.items()]},
        "data": {"#1_50k": {"#1_Women": [row, [1]]}},
        "DataFields": stored,
    }
    timing = read(json.dumps(document))
    assert (timing.races, hours(timing)) == (["50k"], {"5": [1.5, 4]})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b",,\n,,\n", "is empty"),
        (b"Bib,Name,Finish\n", "no rows"),
        (b"Name,Hut,Finish\nRunner A,1:00:00,2:00:00\n", "no bib column"),
        (b"23,20:00\n24,20:05\n", "no header row; add a first row that says Bib"),
        (b"Bib,Name,Finish\n1,Runner A,soon\n", "no readable time"),
        (b"Bib,Name,Hut,Time\n1,Runner A,--:--,\n", "no readable time"),
        (b'{"list": ', "JSON is broken"),
        (b'{"results": 1}', "neither a RaceResult list"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "neither text nor a workbook"),
        (b'Bib,Name\n1,"' + b"a" * 200_000, "unclosed quote"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_refuses_with_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        preview(data)


@pytest.mark.parametrize(
    ("limit", "things"),
    [
        ("MAX_BYTES", "bytes"),
        ("MAX_ROWS", "rows"),
        ("MAX_COLUMNS", "columns"),
        ("MAX_CELLS", "cells"),
    ],
)
@pytest.mark.parametrize("data", [workbook(Splits=ROWS), "\n".join(map(",".join, ROWS))], ids=type)
def test_it_refuses_past_a_limit(monkeypatch, data, limit, things):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"more than 2 {things}"):
        preview(data)


def test_it_refuses_a_workbook_that_unpacks_too_far(monkeypatch):
    data = workbook(Splits=ROWS * 200)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 * len(data))
    with pytest.raises(InputError, match="once unpacked"):
        preview(data)


def test_it_refuses_a_tiny_workbook_with_a_far_off_cell():
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Bib")
        sheet.write("ZZ1000000", "stray")
    with pytest.raises(InputError, match="cells"):
        preview(output.getvalue())


def test_it_refuses_a_tiny_ods_that_repeats_a_cell_without_end():
    with pytest.raises(InputError, match="cells"):
        preview(ods(ods_row("x", rows=1_000_000, columns=1000)))


def test_importing_it_loads_no_heavy_library():
    heavy = "{'numpy', 'django', 'clevercsv', 'xlsxwriter', 'python_calamine'}"
    code = f"import sys, ml.timing; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.call([sys.executable, "-c", code]) == 0

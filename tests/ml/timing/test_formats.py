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
from tests.ml.timing.samples import asked, at, hours, names, ods, ods_row, preview, read, workbook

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
        (b"Hut,Finish\n1:00:00,2:00:00\n", "neither bibs nor names"),
        (b"Results will follow.\n", "has no table"),
        (b"%PDF-1.7 ...", "is a PDF"),
        (b"<html><body><p>Results will follow.</p></body></html>", "page has no table"),
        (b"<kml><Document/></kml>", "only an IOF 3.0"),
        (b"<gpx><trk/></gpx>", "is a GPX file"),
        (b'<ResultList iofVersion="3.0">\n<ClassResult>', "XML is broken on line 2"),
        (b'<ResultList iofVersion="3.0"><TeamResult/></ResultList>', "relay"),
        (b"<a>" * 101 + b"</a>" * 101, "nested more than 100"),
        (b"<a>" * 5000 + b"</a>" * 5000, "nested more than 100"),
        (b"<html>" + b"<div>" * 5000, "nested more than 100"),
        (b'{"a":' * 102 + b"1" + b"}" * 102, "nested more than 100"),
        (b'{"a":' * 50_000, "nested more than 100"),
        (b"Bib,Name,Finish\n1,Runner A,soon\n", "no readable time"),
        (b"Bib,Name,Hut,Time\n1,Runner A,--:--,\n", "no readable time"),
        (b'{"list": ', "JSON is broken"),
        (b'{"results": 1}', "neither a RaceResult list"),
        (b"PK\x03\x04 cut short", "damaged"),
        (workbook(Splits=ROWS)[:100] + workbook(Splits=ROWS)[104:], "damaged"),
        (workbook(Splits=[["Bib", "Finish"], [1, (-1e300, "[h]:mm:ss")]]), "damaged"),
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
    ("limit", "needed", "things"),
    [
        ("MAX_BYTES", None, "bytes"),
        ("MAX_ROWS", 3, "rows"),
        ("MAX_COLUMNS", 4, "columns"),
        ("MAX_CELLS", 12, "cells"),
        ("MAX_POINTS", 2, "points"),
    ],
)
@pytest.mark.parametrize(
    "data",
    [
        workbook(Splits=ROWS),
        ods("".join(ods_row(*row) for row in ROWS)),
        "".join(",".join(row) + "\n" for row in ROWS).encode(),
    ],
    ids=["xlsx", "ods", "csv"],
)
def test_it_reads_up_to_a_limit_and_refuses_one_past(monkeypatch, data, limit, needed, things):
    needed = needed or len(data)
    monkeypatch.setattr(limits, limit, needed)
    assert hours(read(data)) == HOURS
    monkeypatch.setattr(limits, limit, needed - 1)
    with pytest.raises(InputError, match=f"more than {needed - 1:,} {things}"):
        preview(data)


def test_it_refuses_a_workbook_that_unpacks_too_far(monkeypatch):
    data = workbook(Splits=ROWS)
    needed = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", needed)
    assert hours(read(data)) == HOURS
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", needed - 1)
    with pytest.raises(InputError, match="once unpacked"):
        preview(data)


def test_a_row_for_each_passage_is_held_to_the_limit_on_splits(monkeypatch):
    data = "Bib,Point,Time\n" + "".join(f"{n},Hut {n},{n}:00:00\n" for n in range(1, 6))
    monkeypatch.setattr(limits, "MAX_CELLS", 25)
    assert len(preview(data).runners) == 5
    monkeypatch.setattr(limits, "MAX_CELLS", 24)
    with pytest.raises(InputError, match="more than 24 splits"):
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

"""Results that are no plain table: web pages, IOF XML, nested JSON and aligned text."""

import json

import pytest

from ml.errors import InputError
from ml.timing import limits
from tests.ml.timing.samples import at, hours, names, preview, read

PAGE = """<!DOCTYPE html><meta charset="iso-8859-1"><table><tr><td>
  <table><tr><td>Home</td><td>Contact</td></tr></table>
  <h2>Results</h2>
  <table>
    <tr><th rowspan=2>Bib<th rowspan=2>Name<th colspan=2>Hut<th>Finish
    <tr><th>In<th>Out<th>Time
    <tr><td>7<td><b>Núñez</b><br>Ana<script>x = 1</script><td>1:00:00<td>1:15:00<td>4:00:00&nbsp;
  </table></td></tr></table>"""
PRINTED = """Hill race, 1 June
Place Name             Age Bib  Town           Hut   Finish
===== ================ === ==== ========== ======= ========
    1 Holt, Ann         41  138 Low Ford   1:00:00  3:00:00
    2 Ben van der Moss   9    7            1:30:00 14:00:00
"""


def iof(*classes):
    results = "".join(
        f"<ClassResult><Class><Name>{name}</Name></Class>{people}</ClassResult>"
        for name, people in classes
    )
    space = "http://www.orienteering.org/datastandard/3.0"
    return (
        f'<?xml version="1.0"?><ResultList xmlns="{space}" iofVersion="3.0">{results}</ResultList>'
    )


def person(bib, status, seconds, *splits):
    times = "".join(
        f'<SplitTime status="{state}"><ControlCode>{code}</ControlCode>'
        + (f"<Time>{time}</Time>" if time else "")
        + "</SplitTime>"
        for code, time, state in splits
    )
    return (
        "<PersonResult><Person><Name><Family>Holt</Family><Given>Ann</Given></Name></Person>"
        f"<Result><BibNumber>{bib}</BibNumber><StartTime>2024-06-01T10:00:00+02:00</StartTime>"
        f"<Time>{seconds}</Time><Status>{status}</Status>{times}</Result></PersonResult>"
    )


def test_it_finds_the_results_among_a_pages_tables():
    timing = read(PAGE)
    assert (timing.runners[0].name, hours(timing)) == ("Núñez Ana", {"7": [(1, 1.25), 4]})


@pytest.mark.parametrize("text", [PRINTED, f"<html><pre>{PRINTED}</pre></html>"])
def test_it_reads_columns_that_are_lined_up_with_spaces(text):
    timing = read(text)
    assert hours(timing) == {"138": [1, 3], "7": [1.5, 14]}
    assert timing.runners[1].name == "Ben van der Moss"


def test_it_reads_an_iof_result_list():
    whole = person(1, "OK", 10800, (31, 1800, "OK"), (32, 3600, "OK"), (31, 7200, "OK"))
    short = person(
        2,
        "DidNotFinish",
        9000,
        (31, 3600, "OK"),
        (32, 0, "Missing"),
        (31, 0, "Missing"),
        (40, 50, "Additional"),
    )
    timing = read(iof(("W21", whole), ("W45", short)))
    assert (names(timing), timing.races) == (["31", "32", "31 (lap 2)", "Finish"], [])
    assert hours(timing) == {"1": [0.5, 1, 2, 3], "2": [1, None, None, None]}
    assert [each.status for each in timing.runners] == ["finished", "DNF"]
    assert timing.runners[0].start_at == at("2024-06-01T08:00Z")


def test_iof_classes_with_other_controls_are_other_races():
    text = iof(
        ("Long", person("", "OK", 7200, (31, 3600, "OK"))), ("Short", person("", "OK", 3600))
    )
    assert read(text).races == ["Long", "Short"]
    assert hours(read(text, race="Short")) == {"": [1]}


def test_an_entity_is_never_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("from another file")
    declared = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    text = iof(("A", person(1, "OK", 3600))).replace("?>", f"?>{declared}").replace("Holt", "&e;")
    assert read(text).runners[0].name == "Ann"


def test_markup_is_held_to_a_number_of_tags(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TAGS", PAGE.count("<") - 1)
    with pytest.raises(InputError, match="tags"):
        preview(PAGE)


ROW = {"bib": 7, "Hut": "1:00:00", "Finish": "3:00:00"}
SPLITS = [{"name": "Hut", "time": "1:00:00"}, {"name": "Finish", "time": "3:00:00"}]


@pytest.mark.parametrize(
    "document",
    [
        {"tags": ["a"], "sponsors": [{"name": "Shop"}], "data": {"rows": [ROW]}},
        {"races": [{"name": "Long", "results": [ROW]}]},
        {"columns": list(ROW), "data": [list(ROW.values())]},
        [list(ROW), list(ROW.values())],
        [{"runner": {"bib": 7}, "splits": {"Hut": "1:00:00", "Finish": "3:00:00"}}],
        {"results": [{"bib": 7, "splits": SPLITS}]},
    ],
    ids=json.dumps,
)
def test_it_finds_rows_in_json(document):
    timing = read(json.dumps(document))
    assert (names(timing), hours(timing)) == (["Hut", "Finish"], {"7": [1, 3]})


@pytest.mark.parametrize("form", ["```json\n[{}, {}]\n```\n", "// results\n[{}, {}]", "{}\n{}\n"])
def test_json_may_be_fenced_commented_or_in_lines(form):
    text = form.format(json.dumps(ROW), json.dumps(ROW | {"bib": 8}))
    assert hours(read(text)) == {"7": [1, 3], "8": [1, 3]}

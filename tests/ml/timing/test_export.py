import io
import zipfile
from datetime import UTC

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ml.timing import Point, Runner, Split, Status, read_timing, write_csv, write_xlsx
from ml.timing.spreadsheet_text import as_text, from_text
from ml.timing.wording import tidy
from tests.ml.timing.samples import at, essentials

AWKWARD = ["=1+1", "'=A1", "-", "+x", "@x", "a;b;c", 'a,"b"', "Bib", "Time", "Start", "Finish"]
AWKWARD += ["Hut In", "5k", "DNF", "1:00:00", "n/a", "Distance", "Été", "Total", "Cut-off", "♀"]
AWKWARD += ["Distance (km)", "Not started", "Hut (lap 2)", "Hut (elapsed in)", "<table>", "```"]
AWKWARD += ["12.0", "#REF!", '="7"', "a|b|c|d", "Column J", "Minutes", "<r>x</r>", "_x000D_"]
letters = st.characters(categories=["L", "N", "P", "Sm", "Zs"])
texts = (st.sampled_from(AWKWARD) | st.text(letters, max_size=8)).map(tidy)
bibs = (
    st.sampled_from(["007", "7", "0", "00", "M4", "=1", "1e3", "\uff17", "a b c"])
    | st.from_regex(r"[A-Z]?[0-9]{1,5}", fullmatch=True)
    | texts
)
seconds = st.none() | st.integers(0, 400 * 3600 * 1000).map(lambda each: each / 1000)
kms = st.none() | st.integers(0, 500_000).map(lambda each: each / 1000)
starts = st.datetimes(at("2000-01-01"), at("2100-01-01"), timezones=st.just(UTC)).map(
    lambda each: each.replace(microsecond=0)
)


@st.composite
def races(draw):
    names = draw(st.lists(texts.filter(bool), max_size=4, unique=True))
    points = [Point(name, draw(kms), draw(seconds)) for name in names]
    runners = []
    for bib in draw(st.lists(bibs, min_size=1, max_size=4, unique=True)):
        splits = (Split(name, draw(seconds), draw(seconds)) for name in names)
        runner = Runner(bib, draw(texts), draw(st.sampled_from(Status)), draw(texts), draw(texts))
        runner.name = runner.name if bib else "Runner without a bib"
        runner.splits = tuple(split for split in splits if split[1:3] != (None, None))
        runner.start_at = draw(st.none() | starts)
        runner.start_offset_seconds = draw(st.none() | st.integers(-3600, 7200))
        runner.drop_point, runner.drop_seconds = draw(st.sampled_from(["", *names])), draw(seconds)
        runners.append(runner)
    return points, runners


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
@settings(max_examples=120)
@given(race=races())
@example(race=([Point(":", None, None)], [Runner("7", "A", Status.DNF, "", "")]))
def test_what_is_exported_is_imported_unchanged(write, race):
    points, runners = race
    timing = read_timing(write(points, runners))
    assert (timing.questions, timing.problems) == ([], [])
    assert timing.points == points
    assert list(map(essentials, timing.runners)) == list(map(essentials, runners))


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
def test_a_race_without_bibs_or_without_runners_comes_back_too(write):
    points = [Point("Hut", 10.0, 7200.0)]
    assert read_timing(write(points, [])).points == points
    assert read_timing(write(points, [Runner("", "Runner A")])).runners[0].name == "Runner A"


def test_a_name_is_never_a_formula():
    points, runners = [Point("=Hut")], [Runner("1", "=1+1")]
    text = write_csv(points, runners).decode()
    assert ",'=Hut" in text and ",'=1+1," in text
    with zipfile.ZipFile(io.BytesIO(write_xlsx(points, runners))) as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
        assert b"<t>=1+1</t>" in archive.read("xl/sharedStrings.xml")


@given(st.text("'=+-@\t\ra ", max_size=4))
def test_escaping_is_safe_and_can_be_undone(text):
    assert not as_text(text).startswith(tuple("=+-@\t\r"))
    assert from_text(as_text(text)) == text

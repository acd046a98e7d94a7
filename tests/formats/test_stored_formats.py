"""What earlier versions wrote must open whole. See docs/reference/backups.md."""

import lzma
import re
from contextlib import nullcontext

import pytest

from tests.formats import deliberate
from tests.formats.interface import interface
from tests.formats.make import FOLDER
from tests.formats.shown import comparable, differences
from tests.formats.stored import FIXTURES, answer_of, record_of, unpack
from tests.live.servers import postgres
from tests.site.archive.steps import STORED, Unpacked
from webapp.archive.tables import TABLES

CASES = [*((fixture.name, "sqlite") for fixture in FIXTURES), ("first-release", "postgres")]


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def opened(request, tmp_path_factory):
    """The fixture's name, and what it shows once upgraded."""
    name, database = request.param
    home = unpack(FOLDER / name, tmp_path_factory.mktemp("home"))
    script = f"from tests.formats.opening import open_fixture; open_fixture({name!r})"
    with postgres(from_nothing=True) if database == "postgres" else nullcontext() as url:
        variables = {"DATABASE_URL": url} if url else {}
        return name, answer_of(script, home, SPLITSIGHT_API_RATE=100_000, **variables)


def explains(entry, path, values):
    pattern, *expected = entry
    if not re.search(f"{pattern}$", path):
        return False
    is_near = isinstance(expected[0], deliberate.Near)
    return expected[0].holds(*values) if is_near else expected == values


def unexplained(found, entries):
    return {
        path: values
        for path, values in found.items()
        if not any(explains(entry, path, values) for entry in entries)
    }


def entries_of(name):
    return [entry for own in deliberate.CHANGES.get(name, {}).values() for entry in own]


def test_the_site_and_its_archives_show_what_they_did_but_for_the_listed_changes(opened):
    name, shown = opened
    record, entries = record_of(FOLDER / name), entries_of(name)
    del record["secrets"]
    found = differences(comparable(record), comparable(shown))
    assert unexplained(found, entries) == {}
    assert [e for e in entries if not any(explains(e, *each) for each in found.items())] == []


def test_rebuilding_changes_nothing_that_a_person_entered(opened):
    name, shown = opened
    exact = [entry for entry in entries_of(name) if entry[0].startswith("splits/#16")]
    entries = [*deliberate.MATCHED_ANEW, *deliberate.REBUILT.get(name, []), *exact]
    assert unexplained(shown["rebuilt"], entries) == {}


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_every_command_option_url_api_key_and_function_is_still_there(fixture):
    offered = lzma.decompress((fixture / "interface.txt.xz").read_bytes()).decode().splitlines()
    assert set(offered) - set(interface()) == set()


def test_what_is_carried_changes_only_with_the_version_and_a_new_fixture():
    stored = {name: set(rows[0]) for name, rows in Unpacked(STORED).tables.items()}
    assert stored == {table.name: set(table.fields) for table in TABLES}

from contextlib import nullcontext

import pytest

from tests.formats.stored import answer_of
from tests.live.servers import postgres


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_the_first_releases_rows_become_statements(database, tmp_path):
    with postgres(from_nothing=True) if database == "postgres" else nullcontext() as database_url:
        variables = {"DATABASE_URL": database_url} if database_url else {}
        script = "from tests.site.races.upgrading import upgrade; upgrade()"
        found = answer_of(script, tmp_path, **variables)
    assert found["migrated"]["runners"] == [
        ["1", "", None],
        ["2", "finished", None],
        ["3", "DNF", "Hut"],
        ["4", "", None],
        ["5", "", None],
        ["6", "finished", None],
        ["7", "DNF", "Hut"],
    ]
    assert [bib for bib, *_ in found["migrated"]["times"]] == ["1", "2", "3", "7"]
    assert found["is_as_rebuilt"]
    assert found["summary"] == "1,200 new times" != found["spanish"]
    assert (found["folded"], found["in_another_zone"]) == ("nunez", "1:00:00")
    assert found["undone"]["runners"][-1] == ["7", "", None]
    assert found["undone"]["times"][-1] == ["7", "Hut", "1:00:00"]

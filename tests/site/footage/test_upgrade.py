from contextlib import nullcontext

import pytest

from tests.formats.stored import answer_of
from tests.live.servers import postgres


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_released_verdicts_clocks_and_video_splits_become_statements(database, tmp_path):
    with postgres(from_nothing=True) if database == "postgres" else nullcontext() as database_url:
        variables = {"DATABASE_URL": database_url} if database_url else {}
        script = "from tests.site.footage.upgrading import upgrade; upgrade()"
        assert answer_of(script, tmp_path, **variables) == {
            "statements": [
                *(["runner", "1"], ["runner", "2"], ["nobody", ""]),
                *(["split", "2"], ["clock", "1"]),
            ],
            "doubts": ["", "", "", "no_evidence"],
            "jobs": [["open_recording", "waiting"]],
            "equals_a_rebuild": True,
            # After the race is given a start.
            "clocks": [["set", 120]],
            "video_splits": [["2", "Hut", 30200]],
        }

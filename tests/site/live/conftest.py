from datetime import timedelta

import pytest

from tests.site.footage import painted
from tests.site.footage.conftest import by_colour, jobs_follow_their_table  # noqa: F401
from tests.site.footage.raw import CRT, enter
from tests.site.live.steps import pieces_of
from webapp.actions.live import live_camera
from workers.tasks import TASKS


@pytest.fixture
def live(race, by_colour, monkeypatch):  # noqa: F811
    """A camera at the first point, where four runners with no times are due."""
    for kind in ("cut_passage", "preview"):
        monkeypatch.setitem(TASKS, kind, "tests.site.footage.painted.skip")
    for bib in painted.COLOURS:
        enter(race, bib, None)
    return live_camera(race.points.first().place, "Live", "Live")


@pytest.fixture
def footage(race, tmp_path):
    painted.write(tmp_path / "painted.mp4", race, stop_seconds=11)
    return tmp_path / "painted.mp4"


@pytest.fixture
def pieces(race, footage):
    return pieces_of(footage, race.start + timedelta(seconds=CRT))

import pytest

from tests.site.analysis.conftest import small_mlp, trained
from tests.site.board.conftest import make_race, times
from tests.site.results.steps import FIELD
from tests.site.support import imported
from webapp.pages.sharing import results

__all__ = ["make_race", "small_mlp", "times", "trained"]


@pytest.fixture(autouse=True)
def pages_are_kept(monkeypatch):
    monkeypatch.setattr(results, "KEPT_SECONDS", 10**12)


@pytest.fixture
def run(race):
    race.points.filter(name="Roque Nublo").update(cutoff_seconds=14 * 3600)
    imported(race, FIELD, {"time_kind": "elapsed"})
    return race

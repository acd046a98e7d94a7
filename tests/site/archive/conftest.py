import pytest

from tests.site.archive.steps import STORED
from webapp.archive.importing import import_race


@pytest.fixture
def moved(team):
    """The race of the stored archive."""
    return import_race(STORED, team)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "race.zip"

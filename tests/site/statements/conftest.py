import pytest

from tests.site.statements import filmed, world


@pytest.fixture
def races(team, monkeypatch):
    filmed.stand_in(monkeypatch)
    return world.build(team)

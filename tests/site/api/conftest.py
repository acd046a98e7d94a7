import pytest

from tests.site.analysis.conftest import small_mlp, trained  # noqa: F401
from tests.site.api.steps import program


@pytest.fixture
def api(team):
    return program(team)

import pytest

from ml.regression.mlp import BatchNormMLP
from tests.site.analysis.steps import film_runners


@pytest.fixture(autouse=True)
def small_mlp(monkeypatch):
    """Every training also tests the paper's MLP, and these tests are not about its accuracy."""
    monkeypatch.setattr(BatchNormMLP.__init__, "__defaults__", (((8, 4),), 5, 0))


@pytest.fixture
def trained(race):
    film_runners(race, range(1, 8))
    return race

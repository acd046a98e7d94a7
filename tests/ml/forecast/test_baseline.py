import numpy as np
import pytest

from ml.forecast.baseline import project_seconds


def project(seconds, origin, end, now=np.inf):
    origin, end = np.array(origin, dtype=float), np.array(end, dtype=float)
    return project_seconds(np.array([seconds]), np.array([now]), origin, end, end)[0]


def test_a_worked_example():
    # 60 and 140 are more than 30% from 100. The others' ratios are .4, .5, .5, .7 and 2.
    # The quartiles are .5 and .7, so 2 lies beyond .7 + 1.5 * .2, and the mean of the rest is .525.
    origin = [60, 80, 90, 100, 110, 120, 140]
    end = [61, 112, 135, 150, 187, 360, 141]
    assert project(100, origin, end) == pytest.approx(152.5)


def test_only_the_closest_hundred_count():
    origin = np.arange(900, 1101)
    ratio = np.where((origin >= 950) & (origin <= 1049), origin / 1000, 1.05)
    assert project(999.5, origin, origin * (1 + ratio)) == pytest.approx(999.5 * 1.9995)


def test_only_runners_who_have_already_arrived_count():
    assert project(100, [80, 90], [96, 180], now=100) == pytest.approx(120)
    assert np.isnan(project(100, [80, 90], [96, 180], now=95))

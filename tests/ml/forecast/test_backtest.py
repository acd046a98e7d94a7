import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.forecast.arrivals import forecast_arrivals
from ml.forecast.backtest import backtest, replay
from ml.forecast.race import Race
from tests.ml.forecast.races import COURSE, HOUR, KM, simulated_seconds


@settings(max_examples=15)
@given(st.integers(0, 7), st.integers(0, 3), st.floats(-0.5, 10) | st.just(np.nan))
def test_changing_a_later_split_changes_no_earlier_forecast(runner, point, change_hours):
    seconds = simulated_seconds(8)
    changed = seconds.copy()
    changed[runner, point] += change_hours * HOUR
    before, after = (
        replay(Race.of(each, km=KM, course=COURSE).at_points(np.arange(4)))
        for each in (seconds, changed)
    )
    earlier = np.searchsorted(before.seconds_after_gun, np.fmin(seconds, changed)[runner, point])
    for name in ("seconds", "early_seconds", "late_seconds", "drop_chance"):
        np.testing.assert_allclose(
            getattr(before.forecast, name)[:earlier], getattr(after.forecast, name)[:earlier], 1e-12
        )


def test_the_replay_forecasts_what_the_page_would_have():
    race = Race.of(simulated_seconds(20), km=KM)
    made = replay(race)
    first_at_halfway = np.flatnonzero(made.point == 3)[0]
    page = forecast_arrivals(race, made.seconds_after_gun[first_at_halfway])
    np.testing.assert_allclose(
        made.forecast.seconds[first_at_halfway], page.seconds[made.runner[first_at_halfway]]
    )


def test_with_history_every_split_before_the_finish_is_scored_and_none_after_a_drop():
    seconds = simulated_seconds(50)
    seconds[0, 4:] = np.nan
    scores = backtest(Race.of(seconds), [Race.of(simulated_seconds(200, seed=1))])
    assert scores["next"].forecasts == 49 * 7 + 3
    assert scores["finish"].forecasts == 49 * 7
    # The intervals allow for weather and mishaps, which a simulated field does not have.
    assert 0.8 < scores["next"].coverage_80 < 0.95
    assert scores["next"].mae_minutes == pytest.approx(8, abs=1)

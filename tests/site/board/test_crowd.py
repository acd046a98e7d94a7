"""A large field is studied every few minutes, and each runner's own times count at once."""

import numpy as np
import pytest

from ml.forecast.arrivals import forecast_arrivals
from webapp.actions.times import type_time
from webapp.board import forecasts
from webapp.board.snapshot import snapshot_of


@pytest.fixture(autouse=True)
def every_field_is_a_crowd(monkeypatch):
    monkeypatch.setattr(forecasts, "CROWD_RUNNERS", 0)


def forecast_of(race, now):
    return forecasts.forecast_at(snapshot_of(race), now, live=True)


def test_forecasts_stay_near_those_from_a_study_of_every_time(make_race, times):
    race = make_race(times)
    for now in np.quantile(times, [0.2, 0.5, 0.8]):
        ours, whole = forecast_of(race, now)[1], forecast_arrivals(snapshot_of(race).arrays, now)
        assert (ours.last_point == whole.last_point).all()
        assert (np.isnan(ours.seconds) == np.isnan(whole.seconds)).all()
        assert np.nanmean(np.abs(ours.seconds / whole.seconds - 1)) < 0.01


def test_a_new_time_moves_its_runner_alone_and_an_old_one_the_field(make_race, times):
    now, times = np.quantile(times[:, 2], 0.9), times.copy()
    times[0, 2:] = np.nan
    race = make_race(times)
    runner, point = race.runners.get(bib="1"), race.points.all()[2]
    field, before = forecast_of(race, now)
    type_time(runner, point, "in", now - 1, None)
    same_field, after = forecast_of(race, now)
    assert same_field is field and after.last_point[0] == 2
    np.testing.assert_array_equal(after.drop_chance[1:], before.drop_chance[1:])
    type_time(runner, point, "in", now - 900, None)
    assert forecast_of(race, now)[0] is not field

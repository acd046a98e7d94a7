"""The chances of dropping and of missing a cut-off, as the board has them."""

import numpy as np

from tests.ml.forecast.races import HOUR
from webapp.board.forecasts import chances_of
from webapp.board.moments import moment_of


def test_a_runner_who_slows_is_likelier_to_drop_and_to_miss_the_cutoff(make_race, times):
    times[1] = times[0]
    times[1, 2:] += 0.6 * HOUR
    now = times[1, 2] + 60
    race = make_race(times, cutoff_hours=1.06 * times[0, -1] / HOUR)
    chances = chances_of(moment_of(race, now).standing)
    assert 0 < chances.drop[0] < chances.drop[1] < 1
    assert 0 < chances.cutoff[0, -1] < 0.5 < chances.cutoff[1, -1] < 1
    assert np.isnan(chances.cutoff[:, :-1]).all()


def test_those_who_are_home_have_no_chances(make_race, times):
    standing = moment_of(make_race(times, cutoff_hours=20), times[0, -1]).standing
    chances = chances_of(standing)
    assert standing.finished.any() and standing.on_course.any()
    assert (np.isnan(chances.drop) == ~standing.on_course).all()
    assert np.isnan(chances.cutoff[standing.finished]).all()

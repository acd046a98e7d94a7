"""What the course list and other races add to a forecast."""

from dataclasses import replace

import numpy as np
import pytest

from ml.forecast.arrivals import forecast_arrivals
from ml.forecast.backtest import replay_of, steps_of, targets_of
from ml.forecast.learning import learn, lesson_of
from ml.forecast.learnt import committed
from ml.forecast.race import Race
from tests.ml.forecast.races import COURSE, HOUR, KM, simulated_seconds

pytestmark = pytest.mark.filterwarnings("error")


def forecast(seconds, hours, history=(), **changes):
    race = Race.of(seconds, km=KM, course=replace(COURSE, **changes))
    return forecast_arrivals(race, hours * HOUR, history)


def test_climb_foretells_a_leg_that_nobody_has_run():
    seconds = simulated_seconds()
    hilly, flat = (
        np.nanmedian(np.abs(forecast(seconds, 4, climb_m=climb_m).seconds - seconds)[:, 3])
        for climb_m in (COURSE.climb_m, np.full(8, np.nan))
    )
    assert hilly < 0.7 * flat


def test_a_cutoff_or_a_climb_that_falls_along_the_course_is_left_out():
    seconds, cutoffs = simulated_seconds(40), HOUR * np.array([2.0, 4, 6, 11, 13, 16, 19, 22])

    def with_fifth(cutoff_seconds, climb_m):
        changes = {"cutoff_seconds": cutoffs.copy(), "climb_m": COURSE.climb_m.copy()}
        changes["cutoff_seconds"][4], changes["climb_m"][4] = cutoff_seconds, climb_m
        return forecast(seconds, 4, **changes).seconds

    np.testing.assert_array_equal(with_fifth(HOUR, 18), with_fifth(np.nan, np.nan))


def test_those_who_follow_the_leaders_into_the_dark_are_expected_later():
    seconds = simulated_seconds()
    into_dusk, into_dawn = (forecast(seconds, 9, start_hour=hour) for hour in (10, 22))
    assert np.nanmedian((into_dusk.seconds - into_dawn.seconds)[:, 4]) > 60


def test_an_edition_in_which_many_dropped_raises_the_chance():
    earlier = simulated_seconds(seed=1)
    hard = earlier.copy()
    hard[::2, 5:] = np.nan
    easy_chance, hard_chance = (
        forecast(simulated_seconds(), 5, [Race.of(each)]).drop_chance.mean()
        for each in (earlier, hard)
    )
    assert easy_chance < 0.1 and 0.3 < hard_chance < 0.55


def test_learning_finds_a_pattern_that_holds_in_another_race():
    def studied(seed):
        """Runners lose a tenth on every leg after a slow second one, and half of those drop."""
        legs = np.diff(simulated_seconds(80, seed), prepend=0)[:, :4]
        legs[:20, 1:] *= [1.3, 1.1, 1.1]
        legs[:10, 3] = np.nan
        race = Race.of(np.cumsum(legs, axis=1), km=KM[:4])
        return race, list(steps_of(race, [])), targets_of(race, [])

    learnt = learn([lesson_of("one", *studied(0))])
    race, steps, _ = studied(1)
    made = replay_of(race, steps, learnt)
    chance, is_slowed = (
        made.forecast.drop_chance[made.point == 1],
        made.runner[made.point == 1] < 20,
    )
    assert chance[is_slowed].mean() > 3 * chance[~is_slowed].mean()
    rows, end = np.flatnonzero(made.point < 2), made.point[made.point < 2] + 1
    actual, ours = race.in_seconds[made.runner[rows], end], made.forecast
    is_inside = (ours.early_seconds[rows, end] < actual) & (actual < ours.late_seconds[rows, end])
    assert 0.65 < is_inside.mean() < 0.95
    for name, model in vars(learnt).items():
        assert model.inputs.keys() == getattr(committed(), name).inputs.keys()

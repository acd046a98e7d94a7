from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from ml.forecast.arrivals import forecast_arrivals
from ml.forecast.race import Race
from tests.ml.forecast.races import COURSE, HOUR, KM, simulated_seconds, steady_seconds, with_runner

pytestmark = pytest.mark.filterwarnings("error")


def assert_same(one, other):
    for mine, theirs in zip(astuple(one), astuple(other), strict=True):
        np.testing.assert_array_equal(mine, theirs)


def relative_width(forecast, point):
    return ((forecast.late_seconds - forecast.early_seconds) / forecast.seconds)[0, point]


@settings(max_examples=40)
@given(st.floats(0, 20 * HOUR), st.integers(0, 2**32 - 1), st.booleans())
def test_changing_later_splits_changes_no_earlier_forecast(now, seed, with_history):
    random = np.random.default_rng(seed)
    seconds = simulated_seconds(30, seed)
    seconds[random.random(seconds.shape) < 0.05] *= 3
    offsets = random.choice([0, HOUR], len(seconds))
    history = [Race.of(simulated_seconds(20))] if with_history else []

    def changed(times):
        elapsed_now = now - offsets[:, None]
        other = elapsed_now + random.uniform(1, 30 * HOUR, times.shape)
        other[random.random(times.shape) < 0.3] = np.nan
        return np.where(times > elapsed_now, other, times)

    assert_same(
        forecast_arrivals(
            Race.of(seconds, seconds + 600, KM, offsets, course=COURSE), now, history
        ),
        forecast_arrivals(
            Race.of(changed(seconds), changed(seconds + 600), KM, offsets, course=COURSE),
            now,
            history,
        ),
    )


@settings(max_examples=150)
@given(st.data(), st.integers(0, 5), st.integers(1, 5))
def test_any_times_at_all_give_ordered_forecasts(data, runners, points):
    time = st.just(np.nan) | st.integers(-1, 3000).map(lambda minutes: minutes * 60.0)
    km = st.just(np.nan) | st.integers(0, 200).map(float)
    race = Race.of(
        data.draw(arrays(float, (runners, points), elements=time)),
        data.draw(arrays(float, (runners, points), elements=time)),
        data.draw(arrays(float, points, elements=km)),
        confirmed=data.draw(arrays(bool, (runners, points))),
    )
    forecast = forecast_arrivals(race, 40 * HOUR)
    made = ~np.isnan(forecast.seconds)
    assert np.isfinite(forecast.late_seconds[made]).all()
    assert (forecast.early_seconds <= forecast.seconds)[made].all()
    assert (forecast.seconds <= forecast.late_seconds)[made].all()
    assert not (np.diff(forecast.seconds) <= 0).any()
    assert ((forecast.drop_chance >= 0) & (forecast.drop_chance <= 1)).all()


def test_the_leader_of_a_first_edition_is_forecast_from_distance_with_a_wide_interval():
    seconds = np.full((1, 8), np.nan)
    seconds[0, :2] = 1 * HOUR, 2.3 * HOUR
    alone = forecast_arrivals(Race.of(seconds, km=KM), 2.3 * HOUR)
    assert alone.last_point.tolist() == [1]
    assert np.isnan(alone.seconds[0, :2]).all()
    at_even_pace = 2.3 * HOUR * 100 / 22
    assert at_even_pace < alone.seconds[0, -1] < 1.4 * at_even_pace
    informed = forecast_arrivals(
        Race.of(seconds, km=KM), 2.3 * HOUR, [Race.of(simulated_seconds())]
    )
    assert relative_width(alone, -1) > max(0.4, 1.5 * relative_width(informed, -1))


def test_without_distances_only_points_that_someone_has_reached_are_forecast():
    seconds = np.array([[1, 2, 3, np.nan], [1.5, np.nan, np.nan, np.nan]]) * HOUR
    forecast = forecast_arrivals(Race.of(seconds), 3 * HOUR)
    assert np.isnan(forecast.seconds[0]).all()
    assert forecast.seconds[1] / HOUR == pytest.approx([np.nan, 3, 4.5, np.nan], 0.1, nan_ok=True)


def test_history_shows_the_terrain_and_distance_places_a_point_that_it_lacks():
    earlier = simulated_seconds()
    earlier[:, 5] = np.nan
    race = Race.of(steady_seconds()[None], km=KM)
    forecast = forecast_arrivals(race, 3 * HOUR, [Race.of(earlier)])
    assert forecast.seconds[0, 2:] == pytest.approx(steady_seconds()[2:], rel=0.03)


def test_those_still_out_keep_the_first_arrivals_from_making_everyone_early():
    random = np.random.default_rng(0)
    first = HOUR * random.uniform(1, 1.02, 400)
    seconds = np.c_[first, first + 2 * HOUR * np.exp(random.normal(0, 0.1, 400))]
    now = np.quantile(seconds[:, 1], 0.4)
    forecast = forecast_arrivals(Race.of(seconds), now)
    truth, of_those_in = np.median(seconds[:, 1]), np.median(seconds[seconds[:, 1] <= now, 1])
    assert abs(np.nanmedian(forecast.seconds[:, 1]) - truth) < 0.6 * (truth - of_those_in)


def test_two_wrong_times_among_the_first_arrivals_do_not_make_the_field_look_slow():
    seconds = simulated_seconds(2000)
    now = np.sort(seconds[:, 1])[1]
    wrong = seconds.copy()
    rows = np.argsort(np.abs(seconds[:, 0] - 0.75 * now))[:2]
    wrong[rows, 1] = wrong[rows, 0] + [80, 400]
    right, misled = (forecast_arrivals(Race.of(each, km=KM), now) for each in (seconds, wrong))
    assert np.nanmedian(misled.seconds[:, -1] / right.seconds[:, -1]) < 1.5


def test_a_point_that_stops_reporting_does_not_make_the_field_look_slow():
    seconds = simulated_seconds()
    race = Race.of(np.where(seconds < 7 * HOUR, seconds, np.nan))
    soon, hours_later = forecast_arrivals(race, 7.5 * HOUR), forecast_arrivals(race, 10 * HOUR)
    np.testing.assert_allclose(hours_later.seconds, soon.seconds)


@pytest.mark.parametrize("point", [0, 3])
def test_the_range_at_a_point_that_never_reports_does_not_recede_with_the_clock(point):
    seconds = simulated_seconds()
    seconds[:, point:] = np.nan
    race, leader = Race.of(seconds, km=KM), np.argmin(seconds[:, 2])
    set_off = seconds[leader, 2] if point else 0
    ends = [
        forecast_arrivals(race, set_off + hours * HOUR).late_seconds[leader, point]
        for hours in (0, 1, 2, 3, 4, 5, 6)
    ]
    assert max(ends) < ends[0] + HOUR and ends[-1] == pytest.approx(ends[-3])


def test_a_later_wave_is_forecast_on_its_own_clock():
    race = with_runner(steady_seconds())
    race.start_offset_seconds[0] = 10 * HOUR
    forecast = forecast_arrivals(race, 13 * HOUR)
    assert forecast.last_point[0] == 1
    assert forecast.seconds[0, 2:6] == pytest.approx(steady_seconds()[2:6], rel=0.03)


def test_a_doubted_split_is_ignored_until_it_is_confirmed():
    seconds = np.r_[steady_seconds()[:3], np.full(5, np.nan)]
    without = forecast_arrivals(with_runner(seconds), 12 * HOUR)
    seconds[3] = seconds[2] + 600
    assert_same(forecast_arrivals(with_runner(seconds), 12 * HOUR), without)
    assert forecast_arrivals(with_runner(seconds, confirmed_point=3), 12 * HOUR).last_point[0] == 3


def test_a_long_stop_puts_the_next_arrival_back():
    seconds = np.r_[steady_seconds()[:3], np.full(5, np.nan)]
    race = with_runner(seconds)
    race.out_seconds[:] = race.in_seconds + 300
    usual = forecast_arrivals(race, 12 * HOUR).seconds[0, 3]
    race.out_seconds[0, 2] += HOUR
    assert forecast_arrivals(race, 12 * HOUR).seconds[0, 3] - usual == pytest.approx(HOUR)


def test_a_runner_who_never_arrives_becomes_overdue():
    race = with_runner(np.r_[steady_seconds()[:2], np.full(6, np.nan)])
    assert forecast_arrivals(race, 12 * HOUR).late_seconds[0, 2] < 4.2 * HOUR

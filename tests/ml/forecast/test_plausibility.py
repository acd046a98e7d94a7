import numpy as np
import pytest

from ml.forecast.plausibility import Verdict, judge_splits
from ml.forecast.race import Race
from tests.ml.forecast.races import HOUR, KM, simulated_seconds, steady_seconds, with_runner


def doubts(race):
    """The first runner's doubted points."""
    return {point: verdict for point, verdict in enumerate(judge_splits(race)[0]) if verdict}


def test_it_doubts_nothing_in_an_ordinary_race_with_missed_points():
    seconds = simulated_seconds(1000)
    seconds[np.random.default_rng(1).random(seconds.shape) < 0.2] = np.nan
    assert not judge_splits(Race.of(seconds)).any()


@pytest.mark.parametrize(
    ("point", "error_hours", "verdict"),
    [
        (3, -5, Verdict.BACKWARDS),
        (3, -3, Verdict.TOO_FAST),
        (3, 1.4, Verdict.TOO_SLOW),  # in bounds itself, but leaves no time for the next leg
        (3, 2, Verdict.BACKWARDS),
        (3, 24, Verdict.TOO_SLOW),
        (0, -1.1, Verdict.TOO_FAST),
        (0, 12, Verdict.TOO_SLOW),
        (7, -12, Verdict.BACKWARDS),
        (7, 12, Verdict.TOO_SLOW),
    ],
)
def test_it_blames_the_wrong_split_and_not_its_neighbours(point, error_hours, verdict):
    seconds = steady_seconds()
    seconds[point] += error_hours * HOUR
    assert doubts(with_runner(seconds)) == {point: verdict}


def test_it_judges_across_missed_points():
    seconds = steady_seconds()
    seconds[[2, 3, 5]] = np.nan
    seconds[4] = seconds[1] + HOUR
    assert doubts(with_runner(seconds)) == {4: Verdict.TOO_FAST}


def test_it_accepts_a_sleep_and_a_slow_night():
    seconds = steady_seconds()
    seconds[2:] += 3 * HOUR
    seconds[5:] = seconds[4] + 2 * (seconds[5:] - seconds[4])
    assert doubts(with_runner(seconds)) == {}


def test_a_very_long_delay_casts_doubt_once_unless_an_out_time_explains_it():
    seconds = steady_seconds()
    seconds[2:] += 9 * HOUR
    assert doubts(with_runner(seconds)) == {2: Verdict.TOO_SLOW}
    out_seconds = np.full(8, np.nan)
    out_seconds[1] = seconds[1] + 9 * HOUR
    assert doubts(with_runner(seconds, out_seconds)) == {}


@pytest.mark.parametrize("stop_hours", [-0.5, 10])
def test_a_wrong_out_time_is_blamed_on_its_own_split(stop_hours):
    seconds = steady_seconds()
    out_seconds = seconds + 120
    out_seconds[2] += stop_hours * HOUR
    assert doubts(with_runner(seconds, out_seconds)) == {2: Verdict.BACKWARDS}


def test_a_confirmed_split_stands_and_what_clashes_with_it_is_doubted():
    seconds = steady_seconds()
    seconds[3] += 2 * HOUR
    assert doubts(with_runner(seconds, confirmed_point=3)) == {4: Verdict.BACKWARDS}


def test_a_lone_runner_is_judged_by_distance_or_else_only_by_order():
    seconds = steady_seconds()[None]
    seconds[0, 7] = seconds[0, 6] + 300
    assert doubts(Race.of(seconds, km=KM)) == {7: Verdict.TOO_FAST}
    assert doubts(Race.of(seconds)) == {}
    seconds[0, 2] = 60
    assert doubts(Race.of(seconds)) == {2: Verdict.BACKWARDS}


def test_the_start_line_may_be_the_first_point():
    seconds = np.c_[np.zeros(200), simulated_seconds()]
    seconds[0, 1] = 200
    verdicts = judge_splits(Race.of(seconds))
    assert np.argwhere(verdicts).tolist() == [[0, 1]]


@pytest.mark.parametrize("shape", [(0, 0), (0, 4), (3, 0), (3, 4)])
def test_a_race_without_times_has_no_doubts(shape):
    verdicts = judge_splits(Race.of(np.full(shape, np.nan)))
    assert verdicts.shape == shape
    assert not verdicts.any()


@pytest.mark.parametrize(("early_count", "verdict"), [(4, Verdict.TOO_FAST), (30, Verdict.FINE)])
def test_a_few_impossible_times_set_no_standard_but_many_do(early_count, verdict):
    seconds = simulated_seconds(1000)
    seconds[:, 3:] = np.nan
    seconds[:early_count, 3] = seconds[:early_count, 2] + 60
    assert set(judge_splits(Race.of(seconds, km=KM))[:early_count, 3]) == {verdict}


def test_an_impossible_time_is_doubted_though_the_whole_field_has_it():
    seconds = np.tile([118.0, 4 * HOUR], (20, 1))
    verdicts = judge_splits(Race.of(seconds, km=np.array([16.9, 30])))
    assert (verdicts == [Verdict.TOO_FAST, Verdict.FINE]).all()

import numpy as np
import pytest

from ml.forecast.arrivals import forecast_arrivals
from ml.forecast.backtest import replay
from ml.forecast.editions import fit_edition, match_names, match_points
from ml.forecast.race import Race
from tests.ml.forecast.races import HOUR, KM, simulated_seconds

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("ours", "theirs", "matches"),
    [
        (["La Balme", "Chapieux", "Arrivée"], ["Balme", "Chapieu", "ARRIVEE"], [0, 1, 2]),
        (["VP8 Osdorfer Straße"], ["VP8 - Lichtenrade", "VP9 - Osdorfer Straße"], [1]),
        (["Point 3", "Point 4"], ["Point 1", "Point 2"], [None, None]),
        (["Lake", "High Hut"], ["High Huts", "Lake"], [1, None]),
        (["North Gate", "Mill"], ["South Gate", "Hill"], [None, None]),
        (["A-1", "A1"], ["A1", "A-1"], [1, 0]),
    ],
)
def test_similar_names_match_where_that_keeps_the_order(ours, theirs, matches):
    assert match_names(ours, theirs) == matches


@pytest.mark.parametrize(
    ("their_names", "their_km", "matches"),
    [
        (["P7", "Mill", "Col", "End"], [8.2, 20, 31.3, 40], [0, 1, 2, 3]),
        (["P7", "Mill", "Col", "End"], [8.2, 23, 34, 43], [0, 1, 2, 3]),  # a detour before Mill
        (["P7", "Mill", "Col", "End"], [5, 20, 28, 40], [None, 1, None, 3]),
        (["P7", "Mill", "Col", "End"], [np.nan] * 4, [None, 1, None, None]),
    ],
)
def test_points_with_other_names_match_by_distance(their_names, their_km, matches):
    ours = ["Gate", "Mill", "Hut", "Finish"], np.array([8.0, 20, 31, 40])
    assert match_points(*ours, their_names, np.array(their_km)) == matches


def test_an_edition_that_lacks_the_first_point_does_not_make_the_leaders_look_slow():
    seconds, earlier = simulated_seconds(), simulated_seconds(seed=1)
    earlier[:, 0] = np.nan
    now = np.quantile(seconds[:, 0], 0.2)
    forecast = forecast_arrivals(Race.of(seconds, km=KM), now, [Race.of(earlier)])
    seen = forecast.last_point == 0
    assert np.median((forecast.seconds / seconds)[seen, 1]) == pytest.approx(1, abs=0.06)


def with_leg(seconds, leg, factor):
    legs = np.diff(seconds, prepend=0)
    legs[:, leg] *= factor
    return np.cumsum(legs, axis=1)


@pytest.mark.parametrize("leg", [0, 3])
@pytest.mark.parametrize("factor", [0.3, 1, 2.5])
def test_only_a_changed_stretch_is_noticed(leg, factor):
    edition = Race.of(with_leg(simulated_seconds(seed=1), leg, factor))
    fitted = fit_edition(edition, Race.of(simulated_seconds()).known_at(9 * HOUR))
    assert list(np.flatnonzero(fitted.changed)) == [leg] * (factor != 1)
    assert np.median(fitted.race.in_seconds[:, -1]) == pytest.approx(16 * HOUR, rel=0.03)


def test_distances_tell_of_a_change_before_anyone_has_run_it():
    old_km = np.r_[KM[:5], KM[5:] + 15]
    edition = Race.of(with_leg(simulated_seconds(seed=1), 5, 2), km=old_km)
    seconds = simulated_seconds()
    forecast = forecast_arrivals(Race.of(seconds, km=KM), 4 * HOUR, [edition])
    assert np.median(forecast.seconds[:, -1] / seconds[:, -1]) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("misfit", ["shorter", "longer", "points missing"])
def test_history_that_does_not_fit_does_no_harm_once_that_can_be_seen(misfit):
    race, earlier = Race.of(simulated_seconds()), simulated_seconds(1000, seed=1)
    if misfit == "points missing":
        earlier[:, [1, 2, 4, 6]] = np.nan
    else:
        earlier = with_leg(earlier, 2, 0.4 if misfit == "shorter" else 3)
    seconds, errors = race.in_seconds, []
    for history in ([], [Race.of(earlier)]):
        made = replay(race, history)
        rows = np.flatnonzero(made.point < 7)
        # Before a few have run a leg, nothing shows that it has changed.
        rows = rows[made.seconds_after_gun[rows] > np.sort(seconds, 0)[2, made.point[rows] + 1]]
        cells, forecast = (rows, made.point[rows] + 1), made.forecast
        actual = seconds[made.runner[rows], cells[1]]
        errors.append(np.nanmean(np.abs(forecast.seconds[cells] - actual)))
    is_within = (forecast.early_seconds[cells] <= actual) & (actual <= forecast.late_seconds[cells])
    assert errors[1] < 1.02 * errors[0] and 0.75 < is_within.mean() < 0.92

import numpy as np

from ml.forecast.race import Course, Race

HOUR = 3600.0
KM = np.array([10.0, 22, 30, 45, 55, 70, 82, 100])
# The fourth leg is a climb, which distance alone does not show.
LEG_SECONDS = HOUR * np.array([1.2, 1.6, 1.1, 3.5, 1.5, 2.4, 1.9, 2.8])
COURSE = Course(
    climb_m=np.array([100.0, 250, 350, 1700, 1850, 2200, 2450, 2800]),
    altitude_m=np.full(8, np.nan),
    cutoff_seconds=np.r_[np.full(7, np.nan), 21 * HOUR],
    cutoff_is_from_gun=np.ones(8, dtype=bool),
    start_hour=6.0,
)


def simulated_seconds(runners=200, seed=0):
    """In times of a field whose runners differ in ability and have good and bad legs."""
    random = np.random.default_rng(seed)
    ability = random.normal(0, 0.15, (runners, 1))
    luck = random.normal(0, 0.07, (runners, len(KM)))
    return np.cumsum(LEG_SECONDS * np.exp(ability + luck), axis=1)


def with_runner(seconds, out_seconds=None, confirmed_point=None):
    """A simulated race without distances, whose first runner has these times."""
    race = Race.of(np.vstack([seconds, simulated_seconds()]))
    if out_seconds is not None:
        race.out_seconds[0] = out_seconds
    if confirmed_point is not None:
        race.confirmed[0, confirmed_point] = True
    return race


def steady_seconds():
    return np.cumsum(LEG_SECONDS)

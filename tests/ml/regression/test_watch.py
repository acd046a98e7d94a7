import numpy as np

from ml.encoders import gait
from ml.regression.watch import gait_changes, looks_further
from tests.ml.regression.races import steady_gait


def leg(runners):
    before, after = np.array([steady_gait(seed) for seed in range(2 * runners)]).reshape(
        2, runners, -1
    )
    after[0, gait.CADENCE] *= 0.8
    return before, after


def test_a_change_that_the_whole_field_shares_is_not_sharp():
    before, after = leg(12)
    after[:, gait.SPEED] *= 0.5
    changes = gait_changes(before, after)
    assert [len(each) for each in changes] == [1] + [0] * 11
    assert changes[0][0].startswith("Cadence changed by -2")


def test_unclear_steps_and_small_fields_raise_no_alarm():
    assert not any(gait_changes(*leg(4)))
    before, after = leg(12)
    after[0, gait.RHYTHM] = 0.1
    assert not any(gait_changes(before, after))


def test_looking_further_means_well_beyond_the_interval():
    assert looks_further(4000, 1800)
    assert not any(looks_further(*case) for case in [(3000, 1800), (-9000, 1800), (600, 60)])

"""The chance that a runner arrives after a cut-off."""

import numpy as np

from ml.forecast.race import Floats

# A logistic variable is this many scales above its median one time in ten.
_SCALES_TO_INTERVAL_END = float(np.log(9))


def chance_later_than(limit: Floats, expected: Floats, early: Floats, late: Floats) -> Floats:
    """From a forecast and its 80% interval: 0.9 at `early`, 0.5 at `expected`, 0.1 at `late`."""
    margin = limit - expected
    reach = np.maximum(np.where(margin > 0, late - expected, expected - early), 1)
    return (1 - np.tanh(_SCALES_TO_INTERVAL_END * margin / reach / 2)) / 2

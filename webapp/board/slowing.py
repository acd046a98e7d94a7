"""Who took far longer over their latest leg than their own race so far would have it."""

from typing import NamedTuple

import numpy as np

from ml.forecast.race import Floats, Mask
from webapp.board.standing import Standing

SHARP_RATIO = 1.5
# On a short leg, a queue or a change of shoes would be enough.
LEAST_LOST_SECONDS = 20 * 60
# Where many sleep or eat on a leg, its times spread widely and it takes more to stand out.
_DEVIATIONS = 3.5
_LEAST_RUNNERS_ON_LEG = 10
# More would not move a median, and would slow the board.
_ENOUGH_RUNNERS = 3000


class Legs(NamedTuple):
    """Each runner's latest leg, from arrival to arrival. NaN where it cannot be judged."""

    seconds: Floats
    usual_seconds: Floats
    is_sharply_slower: Mask


def latest_legs(standing: Standing) -> Legs:
    """A leg counts as a share of the time before it, beside the field's share on the same leg."""
    snapshot, last = standing.snapshot, standing.last_point
    offsets = snapshot.arrays.start_offset_seconds
    seconds, usual, limit = np.full((3, len(last)), np.nan)
    judged = standing.on_course & ~standing.last_is_doubted & (last > 0)
    for column in np.unique(last[judged]).tolist():
        before = standing.reached[:, column - 1] - offsets
        leg = standing.reached[:, column] - standing.reached[:, column - 1]
        # The seconds that it takes to cross a start line say nothing of pace.
        is_timed = (before > LEAST_LOST_SECONDS) & (leg > 0)
        if standing.is_live:
            is_timed &= ~snapshot.doubted[:, column - 1]
        if is_timed.sum() < _LEAST_RUNNERS_ON_LEG:
            continue
        sample = np.flatnonzero(is_timed)
        sample = sample[:: len(sample) // _ENOUGH_RUNNERS + 1]
        shares = np.log(leg[sample] / before[sample])
        middle = np.median(shares)
        deviation = 1.4826 * np.median(np.abs(shares - middle))
        rows = is_timed & judged & (last == column)
        seconds[rows], usual[rows] = leg[rows], before[rows] * np.exp(middle)
        limit[rows] = usual[rows] * max(SHARP_RATIO, np.exp(_DEVIATIONS * deviation))
    return Legs(seconds, usual, seconds > np.maximum(limit, usual + LEAST_LOST_SECONDS))

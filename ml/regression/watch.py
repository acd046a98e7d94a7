"""Which clips are worth a second look: how a runner looks, and nothing of their health."""

import numpy as np

from ml.encoders import gait
from ml.language import gettext, gettext_noop

# An 80% margin is about 1.3 deviations, so chance alone passes this once in some 200 clips.
_MARGINS_AHEAD = 2
_LEAST_SECONDS_AHEAD = 30 * 60
_DEVIATIONS = 3.5
# With fewer runners on a leg, what is usual there is not known.
_LEAST_RUNNERS_ON_LEG = 5
# For each measure, its sentence and the least change, as a ratio, that a person would notice.
_MEASURES = {
    gait.CADENCE: (
        gettext_noop("Cadence changed by {own:+.0%}, and the field's by {usual:+.0%}."),
        1.08,
    ),
    gait.BOUNCE: (
        gettext_noop("Bounce changed by {own:+.0%}, and the field's by {usual:+.0%}."),
        1.4,
    ),
    gait.SPEED: (
        gettext_noop("Speed changed by {own:+.0%}, and the field's by {usual:+.0%}."),
        1.25,
    ),
}


def looks_further(seconds_ahead: float, margin_seconds: float) -> bool:
    return seconds_ahead > max(_MARGINS_AHEAD * margin_seconds, _LEAST_SECONDS_AHEAD)


def gait_changes(before: np.ndarray, after: np.ndarray) -> list[list[str]]:
    """For each runner filmed at both ends of one leg, what changed sharply.

    Everyone tires, and two cameras see differently, so a change counts only beside the field's.
    """
    changes: list[list[str]] = [[] for _ in before]
    clear = np.flatnonzero(np.minimum(before, after)[:, gait.RHYTHM] >= gait.LEAST_RHYTHM)
    if len(clear) < _LEAST_RUNNERS_ON_LEG:
        return changes
    for column, (sentence, least_ratio) in _MEASURES.items():
        logs = np.log(after[clear, column].clip(min=1e-4) / before[clear, column].clip(min=1e-4))
        usual = np.median(logs)
        deviation = 1.4826 * np.median(np.abs(logs - usual))
        sharp = np.abs(logs - usual) > max(_DEVIATIONS * deviation, np.log(least_ratio))
        for row, log in zip(clear[sharp], logs[sharp], strict=True):
            changes[row].append(gettext(sentence).format(own=np.expm1(log), usual=np.expm1(usual)))
    for row in clear:
        if changes[row] and before[row, gait.RUNNING] > after[row, gait.RUNNING]:
            changes[row].append(gettext("They were running, and now seem to walk."))
    return changes

"""How a runner moves: running or walking, their cadence, speed and step length.

Lengths are in body heights, so that nothing depends on the camera's distance or the runner's size.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ml.encoders.gait_motion import motion_of
from ml.encoders.gait_speed import Speed, speed_of
from ml.encoders.gait_steps import Steps, find_steps

# Places in a gait vector: steps a minute; the torso's rise and fall; body heights a second; the
# share of the body's motion that those steps explain; and 1 for running or 0 for walking. A measure
# that is too unclear to show is 0. The first recipe's vectors go on with a map of the motion.
CADENCE, BOUNCE, SPEED, RHYTHM, RUNNING, MAP = range(6)
# With less rhythm than this, the steps are not to be shown or compared.
LEAST_RHYTHM = 0.4

# People break into a run at about this cadence. Within the margin the bounce decides.
_RUNNING_SPM, _RUNNING_MARGIN_SPM = 138, 10
_WALKING_BOUNCE, _RUNNING_BOUNCE = 0.02, 0.045
# Nobody walks with steps this long, which tells a run in slow motion too.
_RUNNING_STEP_HEIGHTS = 0.62


def _is_running(steps: Steps, speed: Speed) -> bool:
    margins = _RUNNING_MARGIN_SPM, -_RUNNING_MARGIN_SPM
    margin_spm = np.interp(steps.bounce, (_WALKING_BOUNCE, _RUNNING_BOUNCE), margins)
    is_quick = steps.cadence_spm >= _RUNNING_SPM + margin_spm
    return bool(is_quick or 60 * speed.across / steps.cadence_spm >= _RUNNING_STEP_HEIGHTS)


def measure(frames: Iterable[np.ndarray], boxes: np.ndarray, _width: int = 0) -> np.ndarray:
    """The gait vector of a passage. `boxes` are left, top, right and bottom in pixels."""
    greys = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in frames]
    steps = find_steps(motion_of(greys, boxes))
    speed = speed_of(greys, boxes, steps.clarity)
    vector = np.zeros(MAP, np.float32)
    vector[[SPEED, RHYTHM]] = speed.overall, steps.rhythm
    if vector[RHYTHM] >= LEAST_RHYTHM:
        is_running = _is_running(steps, speed)
        vector[[CADENCE, BOUNCE, RUNNING]] = steps.cadence_spm, steps.bounce, is_running
    return vector


def shown(rows: ArrayLike) -> np.ndarray:
    """Each row's cadence, speed, step length and running, with NaN where pages show nothing."""
    rows = np.asarray(rows, float)
    is_clear = (rows[..., RHYTHM] >= LEAST_RHYTHM) & (rows[..., CADENCE] > 0)
    cadence_spm = np.where(is_clear, rows[..., CADENCE], np.nan)
    speed = np.where(rows[..., SPEED] > 0, rows[..., SPEED], np.nan)
    running = np.where(is_clear, rows[..., RUNNING], np.nan)
    return np.stack([cadence_spm, speed, 60 * speed / cadence_spm, running], axis=-1)

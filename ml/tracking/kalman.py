"""ByteTrack's constant-velocity filter, for any time step.

The state is centre x, centre y, width over height and height. Its noise is diagonal, so it is
four filters of position and velocity side by side.
"""

import numpy as np


def _measured(box: np.ndarray) -> np.ndarray:
    width, height = box[2:4] - box[:2]
    return np.array([box[0] + width / 2, box[1] + height / 2, width / height, height])


def _variances(of_pixels: float, of_aspect: float) -> np.ndarray:
    return np.square([of_pixels, of_pixels, of_aspect, of_pixels])


class BoxFilter:
    def __init__(self, box: np.ndarray) -> None:
        self.position = _measured(box)
        self.velocity = np.zeros(4)
        height = self.position[3]
        self._position_variance = _variances(height / 10, 1e-2)
        self._velocity_variance = _variances(height / 16, 1e-5)
        self._covariance = np.zeros(4)

    @property
    def box(self) -> np.ndarray:
        x, y, aspect, height = self.position
        return np.array([x, y, x, y]) + np.array([-aspect, -1, aspect, 1]) * height / 2

    def predict(self, frames: float) -> None:
        height = self.position[3]
        self.position = self.position + frames * self.velocity
        self._position_variance += frames * (
            2 * self._covariance + frames * self._velocity_variance + _variances(height / 20, 1e-2)
        )
        self._covariance += frames * self._velocity_variance
        self._velocity_variance += frames * _variances(height / 160, 1e-5)

    def update(self, box: np.ndarray) -> None:
        total_variance = self._position_variance + _variances(self.position[3] / 20, 1e-1)
        position_gain = self._position_variance / total_variance
        velocity_gain = self._covariance / total_variance
        surprise = _measured(box) - self.position
        self.position = self.position + position_gain * surprise
        self.velocity += velocity_gain * surprise
        self._velocity_variance -= velocity_gain * self._covariance
        self._covariance *= 1 - position_gain
        self._position_variance *= 1 - position_gain

"""How a runner moves, measured from their track and the flow in a crop that follows them.

Lengths are in body heights, so that nothing depends on the camera's distance or the runner's size.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from ml.video import FPS

# Places in a gait vector: steps a minute; the torso's rise and fall; body heights a second; the
# share of the torso's movement that those steps explain; 1 for running and 0 for walking; and
# from there on a map of how each part of the body moves.
CADENCE, BOUNCE, SPEED, RHYTHM, RUNNING, MAP = range(6)
# With less rhythm than this, the cadence and the bounce are not to be shown or compared.
LEAST_RHYTHM = 0.4

_CROP_WIDTH, _CROP_HEIGHT, _BODY_PIXELS = 64, 96, 80
_TORSO = np.s_[22:46, 27:37]
_LEGS = np.s_[52:88, 12:52]
_BODY = np.s_[8:88, 16:48]
_MAP_CELLS = (8, 20)
LENGTH = MAP + 4 * _MAP_CELLS[0] * _MAP_CELLS[1]
_CADENCES_SPM = np.arange(60.0, 300)
# A walker seldom passes either of these.
_RUNNING_SPM, _RUNNING_HEIGHTS_PER_SECOND = 135, 1.4
# The focal length, which a file does not state, in frame widths: a view of about 50 degrees.
_FOCAL_WIDTHS = 1.1


@dataclass(frozen=True)
class _Path:
    """The runner's smoothed centre and height in each frame, in pixels."""

    centres: np.ndarray
    heights: np.ndarray


def _trend(values: np.ndarray, degree: int) -> np.ndarray:
    times = np.linspace(-1, 1, len(values))
    terms = np.polynomial.legendre.legvander(times, degree)
    return terms @ np.linalg.lstsq(terms, values)[0]


def _path(boxes: np.ndarray) -> _Path:
    """Smooth enough to hold no trace of the stride, which must show as motion inside the crop."""
    degree = 1 + len(boxes) // (2 * FPS)
    heights = (boxes[:, 3] - boxes[:, 1]).clip(min=4)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    # At a steady pace on a straight line, these two are linear in time.
    distances = _trend(1 / heights, degree).clip(min=0.5 / heights.max())
    return _Path(_trend(centres / heights[:, None], degree) / distances[:, None], 1 / distances)


def _crops(frames: Iterable[np.ndarray], path: _Path) -> np.ndarray:
    crops = []
    for rgb, (x, y), height in zip(frames, path.centres, path.heights, strict=True):
        step = height / _BODY_PIXELS
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        to_frame = [[step, 0, x - step * _CROP_WIDTH / 2], [0, step, y - step * _CROP_HEIGHT / 2]]
        crops.append(
            cv2.warpAffine(
                cv2.GaussianBlur(grey, (0, 0), 0.4 * step),
                np.array(to_frame),
                (_CROP_WIDTH, _CROP_HEIGHT),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
        )
    return np.array(crops)


def _body_flow(crops: np.ndarray) -> np.ndarray:
    """(frames - 1, height, width, 2), in body heights a second."""
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(0)
    fields = [dis.calc(a, b, None) for a, b in pairwise(crops)]  # type: ignore[call-overload]
    return np.array(fields) * (FPS / _BODY_PIXELS)


def _waves(cycles_per_minute: np.ndarray, count: int) -> np.ndarray:
    """(rates, count, 2): a cosine and a sine at each rate."""
    phases = 2 * np.pi * np.multiply.outer(cycles_per_minute / 60, np.arange(count) / FPS)
    return np.stack([np.cos(phases), np.sin(phases)], axis=-1)


def _rough_cadence_spm(rises: np.ndarray) -> float:
    """The rate that these signals share, with a stumble or a passer-by given no extra say."""
    smooth = gaussian_filter1d(rises, 1)
    ripples = smooth - gaussian_filter1d(smooth, 2)
    floor = 0.1 * (ripples**2).mean(1, keepdims=True) + 1e-12
    ripples /= np.sqrt(gaussian_filter1d(ripples**2, FPS / 3) + floor)
    power = ((ripples @ _waves(_CADENCES_SPM, rises.shape[1])) ** 2).sum((1, 2))
    return float(_CADENCES_SPM[gaussian_filter1d(power, 4).argmax()])


def _steps(flow: np.ndarray) -> tuple[float, float, float]:
    """The rate, amplitude and explained share of the sinusoid that best fits the torso's rise."""
    rise, legs = np.median(flow[:, *_TORSO, 1], axis=(1, 2)), flow[:, *_LEGS, 1].mean((1, 2))
    cadences_spm = _rough_cadence_spm(np.array([rise, legs])) + np.arange(-6, 6.1, 0.25)
    rise = rise - _trend(rise, len(rise) // FPS)
    waves, weights = _waves(cadences_spm, len(rise)), np.ones(len(rise))
    for _ in range(3):
        weighted = waves.transpose(0, 2, 1) * weights
        amplitudes = np.linalg.solve(weighted @ waves, (weighted @ rise)[..., None])
        misses = rise - (waves @ amplitudes)[..., 0]
        unexplained = misses**2 @ weights / max(rise**2 @ weights, 1e-12)
        best = unexplained.argmin()
        # Frames in which something passes in front of the runner count for less.
        weights = 1 / (1 + (misses[best] / (3 * np.median(np.abs(misses[best])) + 1e-9)) ** 2)
    amplitude = float(np.linalg.norm(amplitudes[best]))
    return float(cadences_spm[best]), amplitude, float(1 - unexplained[best]) if amplitude else 0


def _velocity(path: _Path, frame_width: int) -> np.ndarray:
    """Rightward and away from the camera, in body heights a second."""
    across = (path.centres[:, 0] - frame_width / 2) / path.heights
    away = _FOCAL_WIDTHS * frame_width / path.heights
    return np.polyfit(np.arange(len(across)) / FPS, np.c_[across, away], 1)[0]


def _motion_map(flow: np.ndarray) -> np.ndarray:
    """Each cell's usual flow, and its swing about that.

    The usual flow is zero on the body and the runner's speed beside it, so it draws their posture
    whatever they wear.
    """
    usual = np.median(flow[:, *_BODY], axis=0)
    both = np.dstack([usual, np.abs(flow[:, *_BODY] - usual).mean(0)])
    return cv2.resize(both, _MAP_CELLS, interpolation=cv2.INTER_AREA).ravel()


def measure(frames: Iterable[np.ndarray], boxes: np.ndarray, frame_width: int) -> np.ndarray:
    """The gait vector of a passage. `boxes` are left, top, right and bottom in pixels."""
    path = _path(boxes)
    flow, velocity = _body_flow(_crops(frames, path)), _velocity(path, frame_width)
    if velocity[0] < 0:
        # Mirrored, a runner who goes left looks like one who goes right.
        flow = flow[:, :, ::-1] * np.array([-1, 1], np.float32)
    cadence_spm, rise_speed, rhythm = _steps(flow)
    bounce = 2 * rise_speed / (2 * np.pi * cadence_spm / 60)
    speed = np.hypot(*velocity)
    running = cadence_spm >= _RUNNING_SPM or speed >= _RUNNING_HEIGHTS_PER_SECOND
    measures = [cadence_spm, bounce, speed, rhythm, running]
    return np.r_[measures, _motion_map(flow)].astype(np.float32)


def shown(rows: np.ndarray) -> np.ndarray:
    """Each row's cadence, speed, step length and running, with NaN where pages show nothing."""
    rows = np.asarray(rows, float)
    is_clear = rows[..., RHYTHM] >= LEAST_RHYTHM
    cadence_spm = np.where(is_clear, rows[..., CADENCE], np.nan)
    speed = np.where(rows[..., SPEED] > 0, rows[..., SPEED], np.nan)
    running = np.where(is_clear, rows[..., RUNNING], np.nan)
    return np.stack([cadence_spm, speed, 60 * speed / cadence_spm, running], axis=-1)

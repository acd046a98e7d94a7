"""The rate of the steps in a body's motion, and how clearly the motion shows it."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ml.encoders.gait_motion import Motion
from ml.video import FPS

_CADENCES_SPM = np.geomspace(60, 300, 110)
# For each of `Motion`: how many cycles it makes in a step, and its say in choosing the cadence.
_CYCLES = np.array([1, 1, 1, 0.5, 0.5])
_VOTES = np.array([2, 1, 1, 0.5, 0.5])
# Half or double the true rate fits some motions too, so a rate outside these needs more support.
_USUAL_SPM, _UNUSUAL_VOTE = (90, 210), 0.7
# The standard deviation of a Gaussian window. The pace need be even only within one window.
_WINDOW_SECONDS = 0.8
_CANDIDATES, _ROUNDS = 3, 4
# A wave explains this share of a long stretch of noise, and more of one that is a few steps long.
_CHANCE_SHARE, _LUCKY_STEPS, _LUCK_ALLOWED = 0.12, 0.7, 0.06
_TINY = 1e-12


class Steps(NamedTuple):
    cadence_spm: float
    # For each of `Motion`, the share of it that these steps explain.
    shares: np.ndarray
    # The torso's rise and fall, in body heights.
    bounce: float
    # For each frame but the last, how clearly the person is stepping then.
    clarity: np.ndarray

    @property
    def rhythm(self) -> float:
        """From any one side, two of the motions can be seen well."""
        return float(np.sort(self.shares)[-2:].mean())


def _windows(count: int, frames: float) -> np.ndarray:
    """(frames, windows): a Gaussian window around each frame."""
    near = np.exp(-0.5 * ((np.arange(count) - np.arange(count)[:, None]) / frames) ** 2)
    return near / near.sum(0)


def _in_windows(values: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """`values @ windows`. BLAS would wake its threads, which then spin for far longer than this."""
    return np.einsum("...f,fw->...w", np.ascontiguousarray(values), np.ascontiguousarray(windows))


def _ripples(motion: Motion, step_frames: float) -> np.ndarray:
    """Without what is far slower or faster than such steps, and of even strength throughout.

    So a cut or a passer-by gets no extra say, while time spent standing stays quiet.
    """
    ripples = []
    for speeds, cycle_frames in zip(motion, step_frames / _CYCLES, strict=True):
        smooth = gaussian_filter1d(speeds, 0.08 * cycle_frames)
        ripple = smooth - gaussian_filter1d(smooth, 0.25 * cycle_frames)
        power = gaussian_filter1d(ripple**2, 0.5 * cycle_frames)
        ripples.append(ripple / np.sqrt(power + 0.3 * np.quantile(power, 0.7) + 1e-6))
    return np.array(ripples)


def _waves(signals: np.ndarray, rates_spm: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """(signals, rates, windows): the amplitude and phase of each rate in each window."""
    turns = np.multiply.outer(rates_spm / (60 * FPS), np.arange(signals.shape[1]))
    turned = 2 * signals[:, None] * np.exp(-2j * np.pi * turns)
    return _in_windows(turned.real, windows) + 1j * _in_windows(turned.imag, windows)


def _candidates_spm(motion: Motion) -> np.ndarray:
    """The few rates that explain most of the motion."""
    ripples = _ripples(motion, 60 * FPS / np.mean(_USUAL_SPM))
    windows = _windows(ripples.shape[1], _WINDOW_SECONDS * FPS)[:, ::4]
    waves = _waves(ripples, np.outer(_CYCLES, _CADENCES_SPM), windows)
    votes = _VOTES @ (np.abs(waves) ** 2).sum(-1)
    peaks = np.flatnonzero(votes == maximum_filter1d(votes, 15))
    return _CADENCES_SPM[peaks[np.argsort(-votes[peaks])[:_CANDIDATES]]]


def _followed(motion: Motion, cadence_spm: float) -> Steps:
    """The steps that are nearest to this cadence, counted while they are clear."""
    step_frames = 60 * FPS / cadence_spm
    ripples = _ripples(motion, step_frames)
    count = ripples.shape[1]
    narrow, wide = _windows(count, step_frames), _windows(count, 2 * step_frames)
    energy, lag = _in_windows(ripples**2, wide) + _TINY, min(round(step_frames), count // 2)
    # A wave that is cut off short seems quicker than it is, so its ends fade.
    end_steps = np.minimum(np.arange(count) + 0.5, np.arange(count)[::-1] + 0.5) / step_frames
    faded, clarity = ripples * np.sin(np.pi * end_steps.clip(max=0.5)) ** 2, np.ones(count)
    for _ in range(_ROUNDS):
        rates_spm = _CYCLES[:, None] * cadence_spm
        explained = np.abs(_waves(ripples, rates_spm, wide)[:, 0]) ** 2 / 2
        shares = explained @ clarity / (energy @ clarity)
        votes, waves = _VOTES * shares + _TINY, _waves(faded, rates_spm, narrow)[:, 0]
        clarity = votes @ np.abs(waves) ** 2 / (2 * votes.sum()) + _TINY
        # Steps that are quicker than the cadence gain phase on it.
        gains = waves[:, lag:] * waves[:, :-lag].conj()
        turns = np.angle(gains) / (2 * np.pi * _CYCLES[:, None])
        weights = votes[:, None] * (np.abs(gains) + _TINY)
        cadence_spm += 60 * FPS / lag * np.average(turns, weights=weights)
    rise = np.abs(_waves(motion.torso_rise[None], np.array([[cadence_spm]]), narrow)[0, 0])
    bounce = np.average(rise, weights=clarity**2) / (np.pi * cadence_spm / 60)
    steps = clarity.sum() ** 2 / (clarity**2).sum() / step_frames
    shares = (shares - max(0, _LUCKY_STEPS / steps - _LUCK_ALLOWED)).clip(0, 1)
    return Steps(cadence_spm, shares, bounce, clarity)


def _support(steps: Steps) -> float:
    """Motion at half the rate only adds to that at the rate, or it would double every cadence."""
    votes = _VOTES * (steps.shares - _CHANCE_SHARE).clip(min=0)
    support = votes[_CYCLES == 1].sum() * (1 + votes[_CYCLES < 1].sum())
    return support * (1 if _USUAL_SPM[0] < steps.cadence_spm < _USUAL_SPM[1] else _UNUSUAL_VOTE)


def find_steps(motion: Motion) -> Steps:
    return max((_followed(motion, each) for each in _candidates_spm(motion)), key=_support)

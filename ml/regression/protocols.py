"""The ways of choosing which clips a model learns from, and which it is tested on."""

from itertools import pairwise

import numpy as np

from ml.errors import InputError
from ml.language import gettext, gettext_noop
from ml.regression.labels import Labels

FOLDS = 10
PROTOCOLS = {
    "by_runner": gettext_noop("Folds by runner"),
    "paper": gettext_noop("Plain folds"),
    "forward": gettext_noop("Forward in time"),
    "by_point": gettext_noop("One point left out"),
    "other_race": gettext_noop("Tested on another race"),
}
# The others give the same folds whatever the seed, so repeating them adds nothing.
SHUFFLED = ("by_runner", "paper")
_LEAST_TRAINING_CLIPS = 4
_FORWARD_STEPS = 16

# Training rows and test rows.
Fold = tuple[np.ndarray, np.ndarray]


def _each_left_out(groups: np.ndarray) -> list[Fold]:
    return [(np.flatnonzero(groups != g), np.flatnonzero(groups == g)) for g in np.unique(groups)]


def _shuffled(units: np.ndarray, seed: int, repeat: int) -> list[Fold]:
    names, unit_of_clip = np.unique(units, return_inverse=True)
    fold_of_unit = np.random.default_rng([seed, repeat]).permutation(len(names)) % FOLDS
    return _each_left_out(fold_of_unit[unit_of_clip])


def _forward(labels: Labels) -> list[Fold]:
    """A replay: the first fifth only trains. Training rows are in time order."""
    order = labels.time_order
    times = labels.clock_seconds[order]
    first = max(_LEAST_TRAINING_CLIPS, len(order) // 5)
    wanted = np.linspace(min(first, len(order) - 1), len(order), _FORWARD_STEPS, endpoint=False)
    # Clips of the same instant stay on the same side.
    cuts = np.unique(np.searchsorted(times, times[wanted.astype(int)]))
    cuts = np.append(cuts[cuts >= _LEAST_TRAINING_CLIPS], len(order))
    return [(order[:start], order[start:stop]) for start, stop in pairwise(cuts)]


def folds_of(protocol: str, labels: Labels, seed: int = 0, repeat: int = 0) -> list[Fold]:
    """The folds of any protocol that stays within one race."""
    if protocol == "by_point" and np.ptp(labels.points) == 0:
        raise InputError(gettext("Every clip is from one point, so no point can be left out."))
    if protocol == "forward":
        folds = _forward(labels)
    elif protocol == "by_point":
        folds = _each_left_out(labels.points)
    else:
        units = labels.runners if protocol == "by_runner" else np.arange(len(labels))
        folds = _shuffled(units, seed, repeat)
    tested = sum(len(test) for _, test in folds)
    if tested < 4 or min(len(train) for train, _ in folds) < _LEAST_TRAINING_CLIPS:
        raise InputError(
            gettext(
                "Too few clips are left to train and test on with the protocol "
                "{protocol}; add clips from other runners, points and times."
            ).format(protocol=protocol)
        )
    return folds

"""How far to trust a prediction: its 80% interval, and whether training held anything like it."""

import math
from collections.abc import Iterator

import numpy as np

from ml.regression.algebra import batches, squared_distances
from ml.regression.labels import Labels
from ml.regression.protocols import Fold

COVERAGE = 0.8
# Fewer errors than this hold no 80% point.
LEAST_ERRORS = 4
_LEAST_LATEST_ERRORS = 9
# In times the distance within which nearly every training clip has another runner's clip.
_NOVEL_DISTANCES = 1.25
# As a share of that limit. A clip that is embedded again differs from itself by rounding alone.
SAME_CLIP_SHARE = 0.02


def _conformal(scores: np.ndarray, latest_only: bool) -> float:
    scores = scores[np.isfinite(scores)]
    if len(scores) < LEAST_ERRORS:
        return math.nan
    if latest_only:
        scores = scores[-max(_LEAST_LATEST_ERRORS, len(scores) // 4) :]
    return float(np.sort(scores)[math.ceil(COVERAGE * (len(scores) + 1) - 1e-9) - 1])


def margins(
    predicted: np.ndarray,
    labels: Labels,
    folds: list[Fold],
    forward: bool,
    expected_errors: np.ndarray | float = 1.0,
) -> tuple[np.ndarray, float]:
    """The interval's half-width for each tested clip, and for a new one. NaN from too few errors.

    A clip's margin comes from the held-out errors of its fold's training clips, never its own.
    Forward in time errors drift, so only the latest quarter counts. And a model that reads little
    falls further behind as the field spreads out, so they are scaled by the spread that it knew.
    A model that has `expected_errors` gets margins in proportion, and a new clip's is a factor.
    """

    def spread(rows: np.ndarray) -> float:
        return max(1.0, labels.crt_seconds[rows].std()) if forward else 1.0

    scores = np.abs(predicted - labels.crt_seconds) / expected_errors
    held_out = np.full(len(labels), np.nan)
    for train, test in folds:
        scores[test] /= spread(train)
    for train, test in folds:
        held_out[test] = spread(train) * _conformal(scores[train], forward)
    latest = spread(labels.time_order) * _conformal(scores[labels.time_order], forward)
    return held_out * expected_errors, latest


def _squared_distances(
    embeddings: np.ndarray, known: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    centre = known.mean(0)
    centred = known - centre
    for rows in batches(len(embeddings)):
        yield rows, squared_distances(embeddings[rows] - centre, centred)


def nearest(embeddings: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each embedding, the row of the nearest known one and the distance to it."""
    found, squares = np.zeros(len(embeddings), int), np.zeros(len(embeddings))
    for rows, to_known in _squared_distances(embeddings, known):
        found[rows], squares[rows] = to_known.argmin(1), to_known.min(1)
    return found, np.sqrt(squares)


class Neighbours:
    """How near each clip is to the training clips of any of these folds.

    Clips that train in the same folds form a group, and only the nearest of each group is kept.
    """

    def __init__(self, embeddings: np.ndarray, runners: np.ndarray, folds: list[Fold]) -> None:
        trains = np.zeros((len(runners), len(folds)), bool)
        for index, (train, _) in enumerate(folds):
            trains[train, index] = True
        self._groups = np.unique(trains, axis=0, return_inverse=True)[1]
        order, ids = np.argsort(self._groups), np.unique(runners, return_inverse=True)[1]
        starts = np.unique(self._groups[order], return_index=True)[1]
        # For each clip and group: to any clip of it, and to any of another runner.
        self._to_any, self._to_others = np.empty((2, len(runners), len(starts)))
        for rows, squares in _squared_distances(embeddings, embeddings[order]):
            self._to_any[rows] = np.sqrt(np.minimum.reduceat(squares, starts, axis=1))
            squares[ids[rows, None] == ids[order]] = np.finfo(np.float32).max
            self._to_others[rows] = np.sqrt(np.minimum.reduceat(squares, starts, axis=1))

    def novelty_limit(self, train: np.ndarray) -> float:
        """Further than this from all the training clips is novel."""
        to_others = self._to_others[np.ix_(train, np.unique(self._groups[train]))].min(1)
        return _NOVEL_DISTANCES * float(np.quantile(to_others, 0.95))

    def held_out_novelty(self, folds: list[Fold]) -> np.ndarray:
        novel = np.zeros(len(self._groups), bool)
        for train, test in folds:
            to_train = self._to_any[np.ix_(test, np.unique(self._groups[train]))].min(1)
            novel[test] = to_train > self.novelty_limit(train)
        return novel

"""How far to trust a prediction: its 80% interval, and whether training held anything like it."""

import math

import numpy as np

from ml.regression.algebra import squared_distances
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
    predicted: np.ndarray, labels: Labels, folds: list[Fold], forward: bool
) -> tuple[np.ndarray, float]:
    """The interval's half-width for each tested clip, and for a new one. NaN from too few errors.

    A clip's margin comes from the held-out errors of its fold's training clips, never its own.
    Forward in time errors drift, so only the latest quarter counts. And a model that reads little
    falls further behind as the field spreads out, so they are scaled by the spread that it knew.
    """

    def spread(rows: np.ndarray) -> float:
        return max(1.0, labels.crt_seconds[rows].std()) if forward else 1.0

    scores, held_out = np.abs(predicted - labels.crt_seconds), np.full(len(labels), np.nan)
    for train, test in folds:
        scores[test] /= spread(train)
    for train, test in folds:
        held_out[test] = spread(train) * _conformal(scores[train], forward)
    return held_out, spread(labels.time_order) * _conformal(scores[labels.time_order], forward)


def distances(embeddings: np.ndarray, known: np.ndarray) -> np.ndarray:
    centre = known.mean(0)
    return np.sqrt(squared_distances(embeddings - centre, known - centre))


def novelty_limit(between: np.ndarray, runners: np.ndarray) -> float:
    """From the distances between training clips: further than this from them all is novel."""
    ids = np.unique(runners, return_inverse=True)[1]
    nearest = between.min(1, where=ids[:, None] != ids, initial=between.max())
    return _NOVEL_DISTANCES * float(np.quantile(nearest, 0.95))


def held_out_novelty(between: np.ndarray, runners: np.ndarray, folds: list[Fold]) -> np.ndarray:
    novel = np.zeros(len(runners), bool)
    for train, test in folds:
        limit = novelty_limit(between[np.ix_(train, train)], runners[train])
        novel[test] = between[np.ix_(test, train)].min(1) > limit
    return novel

"""The default regressor: a few kernel ridge regressions on the embedding and the gait, averaged.

With hundreds of clips and thousands of features, a kernel method has little to fit, and its
held-out errors have a closed form. So every candidate is judged on runners that it has not seen.
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise, product

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from ml import gait
from ml.regression.algebra import Arrays, squared_distances, standardiser
from ml.regression.estimator import ArrayRegressor

# In squared deviations. The wide kernel is nearly linear, and so carries a trend past the data.
_WIDTHS = (2.0, 32.0)
# The weight of each stream of the embedding, by the number of streams.
_STREAM_SHARES: dict[int, list[tuple[float, ...]]] = {
    1: [(1.0,)],
    2: [(0.5, 0.5), (1.0, 0.0), (0.0, 1.0)],
}
# The weights of the embedding as a whole, the gait's measures and its motion map.
_GAIT_SHARES = ((0.6, 0.1, 0.3), (0.1, 0.3, 0.6), (0.0, 0.3, 0.7))
_RIDGES = np.logspace(-4, 2, 7)
_MEMBERS = 3
_INNER_FOLDS = 20
# More clips than this hardly change which candidates win, and the search is cubic in them.
_SEARCH_CLIPS = 300
# A constant added to each kernel, so that held-out errors include the fitting of the mean.
_MEAN_VARIANCE = 10.0


def _kernel(distances: list[np.ndarray], width: float, mixture: Iterable[float]) -> np.ndarray:
    kernel = np.full_like(distances[0], _MEAN_VARIANCE)
    for block, share in zip(distances, mixture, strict=True):
        if share:
            kernel += share * width / 2 * np.exp(block / -width)
    return kernel


def _distances(first: np.ndarray, second: np.ndarray, blocks: np.ndarray) -> list[np.ndarray]:
    return [squared_distances(first[:, a:b], second[:, a:b]) for a, b in blocks]


def _errors_by_runner(kernel: np.ndarray, y: np.ndarray, runners: np.ndarray) -> np.ndarray:
    """For each ridge, the MAE with each fold of runners held out, from one decomposition."""
    values, vectors = np.linalg.eigh(kernel)
    inverses = 1 / (values + _RIDGES[:, None])
    duals = (inverses * (y @ vectors)) @ vectors.T
    total, folds = np.zeros(len(_RIDGES)), runners % _INNER_FOLDS
    for fold in np.unique(folds):
        own = vectors[folds == fold]
        misses = np.linalg.solve((own * inverses[:, None]) @ own.T, duals[:, folds == fold, None])
        total += np.abs(misses).sum((1, 2))
    return total / len(y)


def _errors_forward(kernel: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each ridge, the MAE of later rows from earlier ones.

    The leading block of a Cholesky factor is the factor of the leading rows alone.
    """
    cuts = np.unique(np.linspace(max(1, len(y) // 3), len(y), 9).astype(int))
    errors = []
    for ridge in _RIDGES:
        factor = cholesky(kernel + ridge * np.eye(len(y)), lower=True)
        news = solve_triangular(factor, y, lower=True)
        misses = [y[a:b] - factor[a:b, :a] @ news[:a] for a, b in pairwise(cuts)]
        errors.append(np.abs(np.concatenate(misses)).mean())
    return np.array(errors)


class KernelEnsemble(ArrayRegressor):
    """The features are `streams` embeddings of one width, and then `gait_columns` of gait.

    With `forward`, rows are in time order and candidates are judged on later rows.
    """

    def __init__(self, streams: int = 1, gait_columns: int = 0, forward: bool = False) -> None:
        self.streams = streams
        self.gait_columns = gait_columns
        self.forward = forward

    def _blocks(self, columns: int) -> np.ndarray:
        """The first and the stop column of each group of features that has its own kernel."""
        start = columns - self.gait_columns
        blocks = list(pairwise(np.linspace(0, start, self.streams + 1).astype(int)))
        if self.gait_columns:
            blocks += [(start, start + gait.RHYTHM), (start + gait.MAP, columns)]
        return np.array(blocks)

    def _mixtures(self) -> list[tuple[float, ...]]:
        alone = _STREAM_SHARES[self.streams]
        if not self.gait_columns:
            return alone
        return [(*shares, 0.0, 0.0) for shares in alone] + [
            (*[embedding / self.streams] * self.streams, *rest) for embedding, *rest in _GAIT_SHARES
        ]

    def _best(self, distances: list[np.ndarray], y: np.ndarray, runners: np.ndarray) -> np.ndarray:
        """Rows of ridge, width and mixture."""
        # Bibs often follow pace, so the runners of a large race are taken from all through it.
        mixed = np.random.default_rng(0).permutation(runners.max() + 1)[runners]
        rows = np.sort(np.argsort(mixed, kind="stable")[:_SEARCH_CLIPS])
        distances = [block[np.ix_(rows, rows)] for block in distances]
        scored = []
        for width, mixture in product(_WIDTHS, self._mixtures()):
            kernel = _kernel(distances, width, mixture)
            if self.forward:
                errors = _errors_forward(kernel, y[rows])
            else:
                errors = _errors_by_runner(kernel, y[rows], runners[rows])
            scored.append((errors.min(), _RIDGES[errors.argmin()], width, *mixture))
        # A candidate that is clearly worse than the best would only pull the average down.
        ranked = np.array(sorted(scored)[:_MEMBERS])
        return ranked[ranked[:, 0] <= 1.1 * ranked[0, 0], 1:]

    def _fit(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Arrays:
        mean, deviation = standardiser(X)
        # The clips are most of a stored model, so they are kept, and fitted, in single precision.
        support = ((X - mean) / deviation).astype(np.float32)
        scaled, centred = support.astype(float), y - y.mean()
        blocks = self._blocks(X.shape[1])
        distances = _distances(scaled, scaled, blocks)
        members, duals = self._best(distances, centred, runners), []
        for ridge, width, *mixture in members:
            kernel = _kernel(distances, width, mixture)
            kernel[np.diag_indices(len(y))] += ridge
            duals.append(cho_solve(cho_factor(kernel, overwrite_a=True), centred))
        return {
            "mean": mean,
            "deviation": deviation,
            "support": support,
            "blocks": blocks,
            "members": members,
            "duals": np.array(duals),
            "bias": np.array(y.mean()),
        }

    @staticmethod
    def predict_from(arrays: Mapping[str, np.ndarray], X: np.ndarray) -> np.ndarray:
        scaled = (X - arrays["mean"]) / arrays["deviation"]
        distances = _distances(scaled, arrays["support"].astype(float), arrays["blocks"])
        answers = [
            _kernel(distances, width, mixture) @ dual
            for (_, width, *mixture), dual in zip(arrays["members"], arrays["duals"], strict=True)
        ]
        return arrays["bias"] + np.mean(answers, axis=0)

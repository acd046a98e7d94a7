"""The default regressor: a few kernel ridge regressions on the embedding and the gait, averaged.

With hundreds of clips and thousands of features, a kernel method has little to fit, and its
held-out errors have a closed form. So every candidate is judged on runners that it has not seen.
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise, product

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import dsyr, dsyrk

from ml.encoders import gait
from ml.regression.algebra import Arrays, batches, squared_distances, standardiser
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
# Keeps the equations solvable when two clips of the support are the same.
_JITTER = 1e-6


def _kernel(distances: list[np.ndarray], width: float, mixture: Iterable[float]) -> np.ndarray:
    kernel = np.full_like(distances[0], _MEAN_VARIANCE)
    for block, share in zip(distances, mixture, strict=True):
        if share:
            term = block / float(-width)
            np.exp(term, out=term)
            term *= float(share * width / 2)
            kernel += term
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


def _kernels(
    clips: np.ndarray, support: np.ndarray, blocks: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """Each member's kernel between the clips and the support.

    Of the support with itself, only the lower triangle is filled, as no more is read.
    """
    kernels = np.zeros((len(members), len(clips), len(support)))
    for rows in batches(len(clips)):
        columns = slice(rows.stop if clips is support else None)
        distances = _distances(clips[rows], support[columns], blocks)
        for kernel, (_, width, *mixture) in zip(kernels, members, strict=True):
            kernel[rows, columns] = _kernel(distances, width, mixture)
    return kernels


def _solved(matrices: np.ndarray, ridges: np.ndarray, sides: Iterable[np.ndarray]) -> np.ndarray:
    """Reads each matrix's lower triangle, and overwrites it."""
    solutions = []
    for matrix, ridge, side in zip(matrices, ridges, sides, strict=True):
        matrix[np.diag_indices(len(side))] += ridge
        solutions.append(cho_solve(cho_factor(matrix.T, overwrite_a=True), side))
    return np.array(solutions)


def _weights(
    clips: np.ndarray, y: np.ndarray, support: np.ndarray, blocks: np.ndarray, members: np.ndarray
) -> tuple[np.ndarray, float]:
    """Each member's weights on the support, and the bias, for a `y` whose mean is zero.

    A support of fewer than all the clips minimises the same loss and penalty over every clip
    (Nyström's method), in a time that is linear in them.
    """
    precise, ridges = support.astype(float), members[:, 0]
    matrices = _kernels(precise, precise, blocks, members)
    if len(support) == len(clips):
        return _solved(matrices, ridges, [y] * len(members)), 0.0
    # A kernel's mean would swamp the rest of it once squared, so the bias takes its place.
    rough_means = matrices[:, -1].mean(1, keepdims=True)
    matrices *= ridges[:, None, None]
    sums, sides = np.zeros((2, len(members), len(support)))
    for rows in batches(len(y)):
        kernels = _kernels(clips[rows], support, blocks, members)
        kernels -= rough_means[:, None]
        sums += kernels.sum(1)
        sides += y[rows] @ kernels
        for matrix, kernel in zip(matrices, kernels, strict=True):
            dsyrk(1.0, kernel.T, beta=1.0, c=matrix.T, overwrite_c=True)
    for matrix, total in zip(matrices, sums, strict=True):
        dsyr(-1 / len(y), total, a=matrix.T, overwrite_a=True)
    weights = _solved(matrices, np.full_like(ridges, _JITTER), sides)
    return weights, -float(np.vecdot(rough_means + sums / len(y), weights).mean())


def _sample(runners: np.ndarray, count: int) -> np.ndarray:
    """Rows of whole runners. Bibs often follow pace, so they come from all through the race."""
    mixed = np.random.default_rng(0).permutation(runners.max() + 1)[runners]
    return np.sort(np.argsort(mixed, kind="stable")[:count])


class KernelEnsemble(ArrayRegressor):
    """The features are `streams` embeddings of one width, and then `gait_columns` of gait.

    With `forward`, rows are in time order and candidates are judged on later rows. The model is
    a weighted sum over at most `support_clips` of the rows, and exact if that is all of them.
    """

    def __init__(
        self,
        streams: int = 1,
        gait_columns: int = 0,
        forward: bool = False,
        support_clips: int = 5000,
    ) -> None:
        self.streams = streams
        self.gait_columns = gait_columns
        self.forward = forward
        self.support_clips = support_clips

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
        scored = []
        for width, mixture in product(_WIDTHS, self._mixtures()):
            kernel = _kernel(distances, width, mixture)
            if self.forward:
                errors = _errors_forward(kernel, y)
            else:
                errors = _errors_by_runner(kernel, y, runners)
            scored.append((errors.min(), _RIDGES[errors.argmin()], width, *mixture))
        # A candidate that is clearly worse than the best would only pull the average down.
        ranked = np.array(sorted(scored)[:_MEMBERS])
        return ranked[ranked[:, 0] <= 1.1 * ranked[0, 0], 1:]

    def _fit(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Arrays:
        mean, deviation = standardiser(X)
        # The clips are most of a stored model, so they are kept, and fitted, in single precision.
        clips = np.empty(X.shape, np.float32)
        for batch in batches(len(X)):
            clips[batch] = (X[batch] - mean) / deviation
        centred, blocks = y - y.mean(), self._blocks(X.shape[1])
        rows = _sample(runners, _SEARCH_CLIPS)
        searched = clips[rows].astype(float)
        members = self._best(_distances(searched, searched, blocks), centred[rows], runners[rows])
        support = clips[_sample(np.arange(len(y)), self.support_clips)]
        duals, bias = _weights(clips, centred, support, blocks, members)
        return {
            "mean": mean,
            "deviation": deviation,
            "support": support,
            "blocks": blocks,
            "members": members,
            "duals": duals,
            "bias": np.array(y.mean() + bias),
        }

    @staticmethod
    def predict_from(arrays: Mapping[str, np.ndarray], X: np.ndarray) -> np.ndarray:
        support, answers = arrays["support"].astype(float), np.zeros(len(X))
        for rows in batches(len(X)):
            scaled = (X[rows] - arrays["mean"]) / arrays["deviation"]
            kernels = _kernels(scaled, support, arrays["blocks"], arrays["members"])
            answers[rows] = np.matvec(kernels, arrays["duals"]).mean(0)
        return arrays["bias"] + answers

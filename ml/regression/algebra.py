"""Linear algebra that several regressors need."""

import numpy as np

Arrays = dict[str, np.ndarray]

_BATCH_ROWS = 512


def batches(rows: int) -> list[slice]:
    """Rows a few hundred at a time: every clip against every other would not fit in memory."""
    return [slice(start, start + _BATCH_ROWS) for start in range(0, rows, _BATCH_ROWS)]


def standardiser(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and deviation. A constant column gets a deviation of 1."""
    mean, deviation = values.mean(0), values.std(0)
    return mean, np.where(deviation > 1e-7 * np.abs(mean), deviation, 1.0)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The mean squared difference between every row of one and every row of the other."""
    # In place, since a pass over a large result costs as much as the product.
    squares = first @ second.T
    squares *= -2
    squares += np.vecdot(first, first)[:, None]
    squares += np.vecdot(second, second)
    squares /= first.shape[1]
    return squares.clip(min=0, out=squares)


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Singular values, largest first, and their directions as columns, without the null space.

    The smaller Gram matrix gives these several times sooner than an SVD does.
    """
    wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]
    values, vectors = np.sqrt(squares[kept]), vectors[:, kept]
    return values, centred.T @ vectors / values if wide else vectors

"""Linear algebra that several regressors need."""

import numpy as np

Arrays = dict[str, np.ndarray]


def standardiser(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and deviation. A constant column gets a deviation of 1."""
    mean, deviation = values.mean(0), values.std(0)
    return mean, np.where(deviation > 1e-7 * np.abs(mean), deviation, 1.0)


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The mean squared difference between every row of one and every row of the other."""
    lengths = (first**2).sum(1)[:, None] + (second**2).sum(1)
    return (lengths - 2 * (first @ second.T)).clip(min=0) / first.shape[1]


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Singular values, largest first, and their directions as columns, without the null space.

    The smaller Gram matrix gives these several times sooner than an SVD does.
    """
    wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]
    values, vectors = np.sqrt(squares[kept]), vectors[:, kept]
    return values, centred.T @ vectors / values if wide else vectors

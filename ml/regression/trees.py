"""The study's `rf` and `gb` columns, with scikit-learn's default sizes."""

from collections.abc import Mapping

import numpy as np

from ml.regression import cart
from ml.regression.algebra import Arrays
from ml.regression.estimator import ArrayRegressor


def _stored(trees: list[np.ndarray], bias: float, gain: float) -> Arrays:
    return {
        "nodes": np.vstack(trees),
        "roots": np.cumsum([0, *map(len, trees[:-1])]),
        "bias": np.array(bias),
        "gain": np.array(gain),
    }


class _Trees(ArrayRegressor):
    @staticmethod
    def predict_from(arrays: Mapping[str, np.ndarray], X: np.ndarray) -> np.ndarray:
        leaves = cart.summed_leaves(arrays["nodes"], arrays["roots"], np.array(X, float, order="C"))
        return arrays["bias"] + arrays["gain"] * leaves


class Forest(_Trees):
    """A random forest: full trees on bootstrap samples."""

    def __init__(self, trees: int = 100, random_state: int = 0) -> None:
        self.trees = trees
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Arrays:
        rng, columns = np.random.default_rng(self.random_state), cart.columns(X)
        draws = rng.multinomial(len(y), np.full(len(y), 1 / len(y)), self.trees)
        trees = [cart.grow(columns, y, draw, len(y), rng.integers(2**31)) for draw in draws]
        return _stored(trees, 0.0, 1 / self.trees)


class Boosting(_Trees):
    """Gradient boosting: shallow trees, each on what the others left unexplained.

    Each tree sees `row_share` of the rows, as in Friedman's stochastic form.
    """

    def __init__(
        self,
        trees: int = 100,
        depth: int = 3,
        learning_rate: float = 0.1,
        row_share: float = 0.7,
        random_state: int = 0,
    ) -> None:
        self.trees = trees
        self.depth = depth
        self.learning_rate = learning_rate
        self.row_share = row_share
        self.random_state = random_state

    def _fit(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Arrays:
        rng, columns = np.random.default_rng(self.random_state), cart.columns(X)
        left_over, trees, root = y - y.mean(), [], np.zeros(1, int)
        for _ in range(self.trees):
            seen = (rng.permutation(len(y)) < self.row_share * len(y)).astype(int)
            trees.append(cart.grow(columns, left_over, seen, self.depth, rng.integers(2**31)))
            left_over -= self.learning_rate * cart.summed_leaves(trees[-1], root, columns.values)
        return _stored(trees, y.mean(), self.learning_rate)

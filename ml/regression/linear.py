"""The study's `lr` column: ordinary least squares."""

from collections.abc import Mapping

import numpy as np

from ml.regression.algebra import Arrays, principal_axes, standardiser
from ml.regression.estimator import ArrayRegressor


class LeastSquares(ArrayRegressor):
    """With more features than clips, the solution of least norm on standardised features."""

    def _fit(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Arrays:
        mean, deviation = standardiser(X)
        scaled = (X - mean) / deviation
        values, axes = principal_axes(scaled)
        weight = axes @ ((y - y.mean()) @ scaled @ axes / values**2) / deviation
        return {"weight": weight, "bias": np.array(y.mean() - mean @ weight)}

    @staticmethod
    def predict_from(arrays: Mapping[str, np.ndarray], X: np.ndarray) -> np.ndarray:
        return X @ arrays["weight"] + arrays["bias"]

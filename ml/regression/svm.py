"""The study's `svm` column: support vector regression with a Gaussian kernel."""

from collections.abc import Mapping

import numpy as np
from sklearn.svm import SVR

from ml.regression.algebra import Arrays, squared_distances, standardiser
from ml.regression.estimator import ArrayRegressor


class SupportVectors(ArrayRegressor):
    """`cost` and `tube` are libsvm's C and epsilon, on a target of unit deviation."""

    def __init__(self, cost: float = 10.0, tube: float = 0.05) -> None:
        self.cost = cost
        self.tube = tube

    def _fit(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Arrays:
        mean, deviation = standardiser(X)
        y_mean, y_deviation = standardiser(y)
        scaled = (X - mean) / deviation
        # One matrix product makes the kernel far sooner than libsvm does, pair by pair.
        machine = SVR(kernel="precomputed", C=self.cost, epsilon=self.tube)
        machine.fit(np.exp(-squared_distances(scaled, scaled)), (y - y_mean) / y_deviation)
        return {
            "mean": mean,
            "deviation": deviation,
            "support": scaled[machine.support_],
            "weight": machine.dual_coef_[0] * y_deviation,
            "bias": machine.intercept_ * y_deviation + y_mean,
        }

    @staticmethod
    def predict_from(arrays: Mapping[str, np.ndarray], X: np.ndarray) -> np.ndarray:
        scaled = (X - arrays["mean"]) / arrays["deviation"]
        kernel = np.exp(-squared_distances(scaled, arrays["support"]))
        return kernel @ arrays["weight"] + arrays["bias"]

"""What every regressor shares: scikit-learn's interface, and a fitted state of plain arrays."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ml.regression.algebra import Arrays


class ArrayRegressor(RegressorMixin, BaseEstimator):
    """`arrays_` is all that `predict_from` needs, so a model is stored without a pickle."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's runner: a search for settings keeps their rows together."""
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        runners = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        if not runners.any():
            runners = np.arange(len(y))
        self.arrays_ = self._fit(X, y.astype(np.float64), runners)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.predict_from(self.arrays_, X)

    def _fit(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Arrays:
        raise NotImplementedError

    @staticmethod
    def predict_from(arrays: Mapping[str, np.ndarray], X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

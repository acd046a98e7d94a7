import io
from itertools import pairwise

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from ml.encoders import gait
from ml.regression import cart, kernel
from ml.regression.fitting import (
    REGRESSORS,
    Inputs,
    Learner,
    inputs_for,
    one_thread,
    regressor_class,
)
from ml.regression.linear import LeastSquares
from ml.regression.protocols import folds_of
from ml.regression.svm import SupportVectors
from ml.regression.trees import Boosting, Forest
from tests.ml.regression.races import CONFIG, race_labels, race_vectors

SMALL = {"rf": {"trees": 10}, "mlp": {"grid": ((16, 8),), "steps": 30}}


def problem(rows, columns):
    rng = np.random.default_rng(0)
    y = rng.normal(size=rows)
    return np.maximum(
        y[:, None] * rng.normal(size=columns) + rng.normal(size=(rows, columns)), 0
    ), y


@pytest.mark.parametrize("name", REGRESSORS)
def test_it_is_a_scikit_learn_estimator(name):
    check_estimator(regressor_class(name)(**SMALL.get(name, {})), on_skip=None)


@pytest.mark.parametrize("name", REGRESSORS)
def test_it_learns_and_is_kept_without_a_pickle(name):
    X, y = problem(120, 30)
    fitted, file = regressor_class(name)().fit(X[:90], y[:90]), io.BytesIO()
    np.savez(file, allow_pickle=False, **fitted.arrays_)
    file.seek(0)
    predicted = regressor_class(name).predict_from(dict(np.load(file)), X[90:])
    assert np.array_equal(predicted, fitted.predict(X[90:]))
    assert np.abs(predicted - y[90:]).mean() < 0.5 * np.abs(y[90:]).mean()


@pytest.mark.parametrize("name", REGRESSORS)
def test_constant_features_give_about_the_mean(name):
    y = np.arange(20.0)
    fitted = regressor_class(name)(**SMALL.get(name, {})).fit(np.ones((20, 4)), y)
    assert fitted.predict(np.ones((1, 4))) == pytest.approx(y.mean(), abs=1.5)


@pytest.mark.parametrize("columns", [10, 200])
def test_lr_and_svm_give_scikit_learns_own_answers(columns):
    X, y = problem(80, columns)
    y = (y - y[:60].mean()) / y[:60].std()
    for ours, theirs in (
        (LeastSquares(), LinearRegression()),
        (SupportVectors(), SVR(C=10, epsilon=0.05, gamma="auto")),
    ):
        expected = make_pipeline(StandardScaler(), theirs).fit(X[:60], y[:60]).predict(X[60:])
        assert ours.fit(X[:60], y[:60]).predict(X[60:]) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("rows", [20, 60])
def test_a_tree_makes_the_splits_of_an_exact_one(rows):
    X, y = problem(rows, 70)
    weights = np.random.default_rng(1).integers(1, 4, rows)
    tree = cart.grow(cart.columns(X), y, weights, 2, np.int64(0))
    expected = DecisionTreeRegressor(max_depth=2).fit(X, y, weights).predict(X)
    assert cart.summed_leaves(tree, np.zeros(1, int), X) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ours", "theirs"), [(Forest, RandomForestRegressor), (Boosting, GradientBoostingRegressor)]
)
def test_the_ensembles_are_as_accurate_as_scikit_learns(ours, theirs):
    X, y = problem(400, 12)
    mine, reference = (
        np.abs(cross_val_predict(kind(random_state=0), X, y, cv=3) - y).mean()
        for kind in (ours, theirs)
    )
    assert mine < 1.03 * reference


@pytest.mark.parametrize("name", ["mlp", "default"])
def test_nothing_of_the_test_fold_reaches_the_fit(name):
    labels = race_labels(runners=10)
    inputs = inputs_for(name, CONFIG, race_vectors(labels, fatigue=1))
    fold = folds_of("by_runner", labels)[:1]
    kept, *others = fold[0][1]
    before = Learner(name).held_out(inputs, labels, fold)[kept]
    inputs.values[others] *= 100
    labels.crt_seconds[fold[0][1]] *= 100
    assert Learner(name).held_out(inputs, labels, fold)[kept] == pytest.approx(before)


def test_the_closed_forms_equal_fitting_again():
    X, y = problem(27, 5)
    gram, runners, ridge = X @ X.T + 1, np.arange(27) // 3, kernel._RIDGES[3]

    def miss(train, test):
        dual = np.linalg.solve(gram[np.ix_(train, train)] + ridge * np.eye(train.sum()), y[train])
        return np.abs(gram[np.ix_(test, train)] @ dual - y[test]).sum()

    by_runner = sum(miss(runners != each, runners == each) for each in range(9)) / 27
    assert kernel._errors_by_runner(gram, y, runners)[3] == pytest.approx(by_runner)
    rows, cuts = np.arange(27), np.linspace(9, 27, 9).astype(int)
    forward = sum(miss(rows < a, (a <= rows) & (rows < b)) for a, b in pairwise(cuts))
    assert kernel._errors_forward(gram, y)[3] == pytest.approx(forward / 18)


def test_a_small_support_learns_from_every_clip():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 10))
    # The same clip many times must not break the equations.
    X[100:200] = X[100]
    truth = 10 + X.sum(1)
    y = truth + rng.normal(size=900)

    def error(clips, support):
        model = kernel.KernelEnsemble(support_clips=support).fit(X[:clips], y[:clips])
        assert len(model.arrays_["support"]) == support
        return np.abs(model.predict(X[700:]) - truth[700:]).mean()

    with one_thread():
        assert error(700, 60) < min(1.1 * error(700, 700), 0.6 * error(60, 60))


def test_a_support_that_spans_the_clips_gives_the_exact_model():
    X, y = problem(700, 6)
    clips, y = np.repeat(X[:100], 6, axis=0), y[:600] + np.repeat(X[:100, 0], 6)
    blocks, members = np.array([[0, 6]]), np.array([[0.1, 2.0, 1.0], [1.0, 32.0, 1.0]])

    def predicted(support):
        duals, bias = kernel._weights(clips, y - y.mean(), support, blocks, members)
        return bias + np.matvec(kernel._kernels(X[600:], support, blocks, members), duals).mean(0)

    assert predicted(X[:100]) == pytest.approx(predicted(clips), abs=0.01)


def test_the_default_finds_a_gait_among_thousands_of_idle_features():
    labels, rng = race_labels(), np.random.default_rng(0)
    measures = rng.normal(size=(len(labels), gait.MAP + 8)) * 0.3
    measures -= labels.crt_seconds[:, None] / 3600
    inputs = Inputs(np.c_[rng.normal(size=(len(labels), 2048)), measures], 2, measures.shape[1])
    predicted = Learner("default").held_out(inputs, labels, folds_of("by_runner", labels))
    assert np.abs(predicted - labels.crt_seconds).mean() < 10 * 60

"""Regression trees on squared loss, compiled by numba.

scikit-learn sorts every feature at every node. Here each feature is ranked once. A large node
scores every feature on a histogram of 64 bins, and a small one by comparing its rows in pairs,
which the processor does for many features at once. Only the winner is sorted, for an exact cut.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.stats import rankdata

# A tree is a table with a row for each node. A leaf has no children, written as 0.
FEATURE, THRESHOLD, LEFT_CHILD, VALUE = range(4)
_BINS = 64
_FEW_ROWS = 24
# Features at a time, so that their histograms stay in the nearest cache.
_BATCH = 64

_compiled = njit(cache=True, nogil=True, error_model="numpy")


class Columns(NamedTuple):
    # (rows, features)
    values: np.ndarray
    ranks: np.ndarray
    bins: np.ndarray


def columns(X: np.ndarray) -> Columns:
    ranks = np.array(rankdata(X, method="min", axis=0) - 1, np.int32, order="C")
    return Columns(np.array(X, order="C"), ranks, (ranks * _BINS // len(X)).astype(np.uint8))


@_compiled
def _tallies(pulls: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A row's pull from the node's mean above its weight in one word: one addition sums both."""
    return ((pulls * (2**30 / np.abs(pulls).sum())).astype(np.int64) << 32) + weights


@_compiled
def _gain(left: int, total_weight: np.int32) -> np.float32:
    """The fall in squared error, up to a factor, when the rows with this tally go left."""
    pull, weight = np.float32(np.int32(left >> 32)), np.float32(np.int32(left))
    balance = weight * (np.float32(total_weight) - weight)
    return pull * pull / balance if balance > 0 else np.float32(0)


@_compiled
def _gains_by_bin(bins: np.ndarray, rows: np.ndarray, tallies: np.ndarray) -> np.ndarray:
    gains, total_weight = np.zeros(bins.shape[1], np.float32), np.int32(tallies.sum())
    for start in range(0, len(gains), _BATCH):
        best = gains[start : start + _BATCH]
        histograms, left = np.zeros((_BINS, _BATCH), np.int64), np.zeros(_BATCH, np.int64)
        for index in range(len(rows)):
            row, tally = bins[rows[index], start:], tallies[index]
            for feature in range(len(best)):
                histograms[row[feature], feature] += tally
        for cut in range(_BINS - 1):
            for feature in range(len(best)):
                left[feature] += histograms[cut, feature]
                best[feature] = max(best[feature], _gain(left[feature], total_weight))
    return gains


@_compiled
def _gains_by_row(ranks: np.ndarray, rows: np.ndarray, tallies: np.ndarray) -> np.ndarray:
    gains, total_weight = np.zeros(ranks.shape[1], np.float32), np.int32(tallies.sum())
    for cut in rows:
        limits, left = ranks[cut], np.zeros(len(gains), np.int64)
        for index in range(len(rows)):
            row, tally = ranks[rows[index]], tallies[index]
            for feature in range(len(gains)):
                left[feature] += tally * (row[feature] <= limits[feature])
        for feature in range(len(gains)):
            gains[feature] = max(gains[feature], _gain(left[feature], total_weight))
    return gains


@_compiled
def _any_best(gains: np.ndarray) -> int:
    """Ties, which are common in small nodes, are broken at random so that trees differ."""
    # Floats that are not negative sort as their bits do, and a maximum of integers vectorises.
    bits, top = gains.view(np.int32), np.int32(0)
    for index in range(len(bits)):
        top = max(top, bits[index])
    feature = np.random.randint(len(bits))
    while bits[feature] < top:
        feature = feature + 1 if feature + 1 < len(bits) else 0
    return feature


@_compiled
def _threshold(values: np.ndarray, tallies: np.ndarray) -> float:
    """Halfway across the best gap between one feature's values; infinite if they are all equal."""
    order, total_weight = np.argsort(values), np.int32(tallies.sum())
    left, best_gain, threshold = 0, np.float32(0), np.inf
    for index in range(len(order) - 1):
        left += tallies[order[index]]
        low, high = values[order[index]], values[order[index + 1]]
        if low < (low + high) / 2 < high and _gain(left, total_weight) > best_gain:
            best_gain, threshold = _gain(left, total_weight), (low + high) / 2
    return threshold


@_compiled
def grow(
    X: Columns, y: np.ndarray, weights: np.ndarray, max_depth: int, seed: np.int64
) -> np.ndarray:
    """One tree. `weights` say how many times each row counts."""
    np.random.seed(seed)
    tree = np.zeros((2 * len(y), 4))
    waiting, node_count = [(0, 0, np.flatnonzero(weights))], 1
    while waiting:
        node, depth, rows = waiting.pop()
        own_y, own_weights = y[rows], weights[rows]
        tree[node, VALUE] = (own_y * own_weights).sum() / own_weights.sum()
        if depth == max_depth or own_y.min() == own_y.max():
            continue
        tallies = _tallies((own_y - tree[node, VALUE]) * own_weights, own_weights)
        if len(rows) <= _FEW_ROWS:
            feature = _any_best(_gains_by_row(X.ranks, rows, tallies))
        else:
            feature = _any_best(_gains_by_bin(X.bins, rows, tallies))
        values = X.values[:, feature][rows]
        threshold = _threshold(values, tallies)
        if threshold < np.inf:
            tree[node, FEATURE], tree[node, THRESHOLD] = feature, threshold
            tree[node, LEFT_CHILD] = node_count
            waiting.append((node_count, depth + 1, rows[values <= threshold]))
            waiting.append((node_count + 1, depth + 1, rows[values > threshold]))
            node_count += 2
    return tree[:node_count].copy()


@_compiled
def summed_leaves(nodes: np.ndarray, roots: np.ndarray, X: np.ndarray) -> np.ndarray:
    """`nodes` holds trees one after another, each starting at its root."""
    totals = np.zeros(len(X))
    for root in roots:
        for row in range(len(X)):
            node = nodes[root]
            while node[LEFT_CHILD]:
                goes_right = X[row, int(node[FEATURE])] > node[THRESHOLD]
                node = nodes[root + int(node[LEFT_CHILD]) + goes_right]
            totals[row] += node[VALUE]
    return totals

"""What can be predicted without video. Each gives held-out seconds, and NaN for untested clips."""

import numpy as np

from ml.language import gettext_noop
from ml.regression.labels import Labels
from ml.regression.protocols import Fold

BASELINES = {
    "overall_median": gettext_noop("Median of all clips"),
    "point_median": gettext_noop("Median at the same point"),
    "previous_split": gettext_noop("Previous split, scaled by the field"),
    "background": gettext_noop("The same model on the scenery alone"),
}


def overall_median(labels: Labels, folds: list[Fold]) -> np.ndarray:
    predicted = np.full(len(labels), np.nan)
    for train, test in folds:
        predicted[test] = np.median(labels.crt_seconds[train])
    return predicted


def point_median(labels: Labels, folds: list[Fold]) -> np.ndarray:
    """At a point that training never saw, this is the overall median."""
    predicted = overall_median(labels, folds)
    for train, test in folds:
        for point in np.intersect1d(labels.points[train], labels.points[test]):
            there = labels.points == point
            predicted[test[there[test]]] = np.median(labels.crt_seconds[train[there[train]]])
    return predicted


def field_ratios(labels: Labels) -> np.ndarray:
    """Rows of an earlier point, a later one, and the median ratio of a runner's CRTs at the two."""
    if labels.previous is None:
        return np.empty((0, 3))
    known = labels.previous[:, 1] > 0
    earlier, later = labels.previous[known, 0], labels.points[known]
    ratios = labels.crt_seconds[known] / labels.previous[known, 1]
    rows = [
        [start, end, np.median(ratios[(earlier == start) & (later == end)])]
        for start in np.unique(earlier)
        for end in np.unique(later[earlier == start])
    ]
    return np.reshape(rows, (-1, 3))


def scaled_by_field(ratios: np.ndarray, points: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """NaN without an earlier split, or where nobody else has run that leg."""
    predicted = np.full(len(points), np.nan)
    for earlier, later, ratio in ratios:
        rows = (previous[:, 0] == earlier) & (points == later)
        predicted[rows] = previous[rows, 1] * ratio
    return predicted


def previous_split(labels: Labels, folds: list[Fold]) -> np.ndarray:
    predicted = np.full(len(labels), np.nan)
    if labels.previous is not None:
        for train, test in folds:
            ratios = field_ratios(labels[train])
            predicted[test] = scaled_by_field(ratios, labels.points[test], labels.previous[test])
    return predicted

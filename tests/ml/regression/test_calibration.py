import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ml.regression import calibration
from ml.regression.protocols import folds_of
from tests.ml.regression.races import race_labels

LABELS = race_labels(runners=200)
# A runner's clips are alike, and heavy tails make some of them novel.
_rng, _who = np.random.default_rng(0), np.unique(LABELS.runners, return_inverse=True)[1]
EMBEDDINGS = _rng.standard_t(3, (200, 4))[_who] + 0.1 * _rng.normal(size=(600, 4))
BETWEEN = cdist(EMBEDDINGS, EMBEDDINGS) / 2


@pytest.mark.parametrize("protocol", ["by_runner", "forward"])
def test_novelty_by_groups_equals_comparing_every_pair(protocol):
    every_fold = folds_of("by_runner", LABELS) + folds_of("forward", LABELS)
    neighbours = calibration.Neighbours(EMBEDDINGS, LABELS.runners, every_fold)
    to_others, expected = np.where(_who[:, None] == _who, np.inf, BETWEEN), np.zeros(600, bool)
    folds = folds_of(protocol, LABELS)
    for train, test in [*folds, (np.arange(600), np.arange(0))]:
        limit = 1.25 * np.quantile(to_others[np.ix_(train, train)].min(1), 0.95)
        assert neighbours.novelty_limit(train) == pytest.approx(limit)
        expected[test] = BETWEEN[np.ix_(test, train)].min(1) > limit
    assert expected.any()
    assert np.array_equal(neighbours.held_out_novelty(folds), expected)


def test_it_finds_the_nearest_known_clip_of_each():
    rows, distances = calibration.nearest(EMBEDDINGS, EMBEDDINGS[:50])
    assert np.array_equal(rows, BETWEEN[:, :50].argmin(1))
    assert distances == pytest.approx(BETWEEN[:, :50].min(1), abs=1e-6)

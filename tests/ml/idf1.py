"""IDF1 (Ristani et al., 2016) between two sets of MOTChallenge rows, at IoU 0.5."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ml.tracking.tracks import overlaps


def idf1(truth, found):
    truth = truth[truth[:, 6] != 0]
    truth_ids, found_ids = (np.unique(r[:, 1], return_inverse=True)[1] for r in (truth, found))
    truth_boxes, found_boxes = (np.c_[r[:, 2:4], r[:, 2:4] + r[:, 4:6]] for r in (truth, found))
    frames_shared = np.zeros((truth_ids.max() + 1, found_ids.max() + 1))
    for frame in np.unique(truth[:, 0]):
        a, b = truth[:, 0] == frame, found[:, 0] == frame
        close = overlaps(truth_boxes[a], found_boxes[b]) >= 0.5
        frames_shared[np.ix_(truth_ids[a], found_ids[b])] += close
    matched = frames_shared[linear_sum_assignment(frames_shared, maximize=True)].sum()
    return 2 * matched / (len(truth) + len(found))

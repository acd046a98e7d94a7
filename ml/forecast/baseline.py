"""OpenSplitTime's projection, which the backtest sets beside ours."""

import numpy as np

from ml.forecast.race import Floats, Ints

EDITIONS = 5
SIMILAR_SHARE = 0.3
CLOSEST_RUNNERS = 100
OUTLIER_RANGES = 1.5


def project_seconds(
    seconds: Floats,
    now_seconds: Floats,
    others_origin_seconds: Floats,
    others_end_seconds: Floats,
    others_known_seconds: Floats,
) -> Floats:
    """Times at one point for runners who reached an earlier one after `seconds`.

    Another runner counts once `others_known_seconds` is no later than `now_seconds`. NaN where
    none is similar.
    """
    usable = np.flatnonzero(
        (others_origin_seconds > 0) & (others_end_seconds >= others_origin_seconds)
    )
    usable = usable[np.argsort(others_origin_seconds[usable], kind="stable")]
    # The appended NaN is what an empty place among the neighbours points at.
    origin = np.r_[others_origin_seconds[usable], np.nan]
    ratios = np.r_[others_end_seconds[usable], np.nan] / origin - 1
    neighbours = _neighbours(
        np.searchsorted(origin, seconds), now_seconds, others_known_seconds[usable]
    )

    gaps = np.abs(origin[neighbours] - seconds[:, None])
    similar = np.where(gaps <= SIMILAR_SHARE * seconds[:, None], ratios[neighbours], np.nan)
    closest = np.argsort(gaps, axis=1, kind="stable")[:, :CLOSEST_RUNNERS]
    return seconds * (1 + _mean_without_outliers(np.take_along_axis(similar, closest, axis=1)))


def _neighbours(ranks: Ints, now_seconds: Floats, known_seconds: Floats) -> Ints:
    """For each rank, enough known runners on either side to hold the closest; -1 pads."""
    neighbours = np.full((len(ranks), 2 * CLOSEST_RUNNERS), -1)
    for row, rank, now in zip(neighbours, ranks, now_seconds, strict=True):
        known = (known_seconds <= now).nonzero()[0]
        middle = known.searchsorted(rank)
        near = known[max(middle - CLOSEST_RUNNERS, 0) : middle + CLOSEST_RUNNERS]
        row[: len(near)] = near
    return neighbours


def _mean_without_outliers(values: Floats) -> Floats:
    """Of each row, ignoring NaN. np.nanquantile would loop over the rows in Python."""
    ordered = np.sort(values, axis=1)
    last = np.maximum((~np.isnan(values)).sum(axis=1, keepdims=True) - 1, 0)
    ranks = last * np.array([0.25, 0.75])
    below = np.take_along_axis(ordered, np.floor(ranks).astype(int), axis=1)
    above = np.take_along_axis(ordered, np.ceil(ranks).astype(int), axis=1)
    lower, upper = (below + (above - below) * (ranks % 1)).T[:, :, None]
    reach = OUTLIER_RANGES * (upper - lower)
    kept = (values >= lower - reach) & (values <= upper + reach)
    return values.sum(axis=1, where=kept) / np.where(kept.any(axis=1), kept.sum(axis=1), np.nan)

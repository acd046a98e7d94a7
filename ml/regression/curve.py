"""Race time as a smooth function of some features, with the size of its own error.

It is a Gaussian process whose kernels are written out as features: the columns themselves, and
random waves along their main axes (Rahimi and Recht's Fourier features). So a fitted curve is
one weight for each feature, where a kernel machine would keep every clip that it learnt from.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ml.regression.algebra import principal_axes

# A tree of plain arrays.
Curve = Mapping[str, Any]
Blocks = Sequence[np.ndarray]

_MOST_AXES = 24
_WAVES = 256
# The length scales of the Gaussian kernels, in typical distances of a clip from the mean.
_LENGTHS = (0.7, 2.0)
# More clips than this hardly change the kernels' weights, and the search is cubic in them.
_SEARCH_CLIPS = 160
_SEARCH_STEPS = 12
# Variances, as shares of the target's: of the mean, and the least that the noise may have.
_MEAN_VARIANCE, _LEAST_NOISE = 10.0, 1e-4
# The size of an error is so noisy a target that its fit needs a ridge this large.
_SPREAD_RIDGE = 2.0
_LEAST_SPREAD_SECONDS = 1.0
# In times the mean error.
_SPREAD_BOUNDS = np.array([0.4, 4])
# The deviation that is allowed between the times of a clip and its copy.
_COPY_SECONDS = 300.0
_MOST_PAIRS = 300


def random_waves() -> np.ndarray:
    return np.random.default_rng(0).normal(size=(_MOST_AXES, _WAVES)).astype(np.float32)


def evenly(count: int, most: int) -> np.ndarray:
    """Up to `most` of `count` rows, from first to last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def subspace(values: np.ndarray) -> dict[str, np.ndarray]:
    """The mean and main axes. There are far fewer axes than clips, so they hold no one clip."""
    centre = values.mean(0)
    sample = values[evenly(len(values), 4 * _SEARCH_CLIPS)] - centre
    lengths, axes = principal_axes(sample)
    kept = slice(min(_MOST_AXES, len(values) // 2))
    return {
        "centre": centre.astype(np.float32),
        "axes": axes[:, kept].astype(np.float32),
        "variances": lengths[kept] ** 2 / len(sample),
        "radius": np.array(np.sqrt((sample**2).sum(1).mean()) or 1.0),
    }


def _features(space: Curve, values: np.ndarray, waves: np.ndarray) -> list[np.ndarray]:
    """One array for each kernel."""
    centred = (values - space["centre"]) / space["radius"]
    angles = (centred @ space["axes"] @ waves[: space["axes"].shape[1]]).astype(np.float32)
    turned = (np.hstack([np.cos(angles / each), np.sin(angles / each)]) for each in _LENGTHS)
    return [centred, *(each.astype(float) / np.sqrt(waves.shape[1]) for each in turned)]


def _kernel_weights(kernels: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    """The variance of each kernel and of the noise, by MacKay's updates of the evidence."""
    kernels = np.concatenate([kernels, np.eye(len(target))[None]])
    weights = np.full(len(kernels), 1 / len(kernels))
    for _ in range(_SEARCH_STEPS):
        inverse = np.linalg.inv(np.tensordot(weights, kernels, 1) + _MEAN_VARIANCE)
        duals = inverse @ target
        explained, expected = kernels @ duals @ duals, np.tensordot(kernels, inverse, 2)
        weights *= explained.clip(min=0) / expected.clip(min=1e-12)
        weights[-1] = max(weights[-1], _LEAST_NOISE)
    return weights[:-1], weights[-1]


def _solved(
    kernel: np.ndarray, noise: np.ndarray, target: np.ndarray, runners: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The dual weights, and each clip's value with all of its runner's clips held out."""
    inverse = np.linalg.inv(kernel + _MEAN_VARIANCE + np.diag(noise))
    duals, misses = inverse @ target, np.zeros(len(target))
    order = np.argsort(runners, kind="stable")
    _, starts, counts = np.unique(runners[order], return_index=True, return_counts=True)
    for count in np.unique(counts):
        rows = order[starts[counts == count, None] + np.arange(count)]
        own = inverse[rows[:, :, None], rows[:, None, :]]
        misses[rows] = np.linalg.solve(own, duals[rows, None])[..., 0]
    return duals, target - misses


def _bounded(curve: Curve, answers: np.ndarray) -> np.ndarray:
    seconds, spread = answers
    return np.array([seconds.clip(*curve["seconds_bounds"]), spread.clip(*curve["spread_bounds"])])


def fit(
    blocks: Blocks,
    seconds: np.ndarray,
    runners: np.ndarray,
    waves: np.ndarray,
    alike: tuple[Blocks, Blocks] | None = None,
) -> tuple[Curve, np.ndarray]:
    """The curve, and what `read` would give for each clip had its runner been left out.

    Each block of columns has kernels of its own, so one that says nothing does no harm.
    `alike` has rows of clips and rows of their copies, to which the curve must give the same times.
    """
    spaces = [subspace(block) for block in blocks]

    def features_of(given: Blocks) -> list[np.ndarray]:
        return [f for pair in zip(spaces, given, strict=True) for f in _features(*pair, waves)]

    features = features_of(blocks)
    middle, scale = seconds.mean(), max(seconds.std(), _LEAST_SPREAD_SECONDS)
    target, rows = (seconds - middle) / scale, evenly(len(seconds), _SEARCH_CLIPS)
    weights, noise = _kernel_weights(
        np.array([f[rows] @ f[rows].T for f in features]), target[rows]
    )
    roots = np.repeat(np.sqrt(weights), [f.shape[1] for f in features])
    joined = steadied = roots * np.hstack(features)
    if alike:
        # The prior is conditioned on each pair's difference being about zero.
        pairs = evenly(len(alike[0][0]), _MOST_PAIRS)
        first, second = (np.hstack(features_of([b[pairs] for b in each])) for each in alike)
        moves = roots * (first - second)
        between = moves @ moves.T + (_COPY_SECONDS / scale) ** 2 * np.eye(len(moves))
        steadied = joined - np.linalg.solve(between, moves @ joined.T).T @ moves
    kernel, ones = steadied @ joined.T, np.ones(len(target))
    misses = np.abs(_solved(kernel, noise * ones, target, runners)[1] - target)
    ridge = _SPREAD_RIDGE * max(kernel.trace() / len(target) - kernel.mean(), _LEAST_NOISE)
    spread_duals, spreads = _solved(kernel, ridge * ones, misses, runners)
    # A clip without shadows tells little, and must not bend the curve for those that have them.
    usual = max(scale * misses.mean(), _LEAST_SPREAD_SECONDS)
    variances = (scale * spreads).clip(*usual * _SPREAD_BOUNDS) ** 2
    duals, held_out = _solved(kernel, noise * variances / variances.mean(), target, runners)

    both = scale * np.c_[duals, spread_duals]
    reach = np.ptp(seconds) / 2
    curve = {
        "spaces": {str(index): space for index, space in enumerate(spaces)},
        "weights": (roots[:, None] * (steadied.T @ both)).astype(np.float32),
        "bias": _MEAN_VARIANCE * both.sum(0) + [middle, 0],
        "seconds_bounds": np.array([max(0, seconds.min() - reach), seconds.max() + reach]),
        "spread_bounds": usual * _SPREAD_BOUNDS,
    }
    return curve, _bounded(curve, np.array([middle + scale * held_out, scale * spreads]))


def read(curve: Curve, blocks: Blocks, waves: np.ndarray) -> np.ndarray:
    """Two rows: each clip's seconds, and the mean error to expect of them."""
    features = [
        each
        for index, block in enumerate(blocks)
        for each in _features(curve["spaces"][str(index)], block, waves)
    ]
    return _bounded(curve, (np.hstack(features) @ curve["weights"] + curve["bias"]).T)


def distances(space: Curve, values: np.ndarray) -> np.ndarray:
    """From the known clips. A change that is usual among them counts for little."""
    centred, variances = values - space["centre"], space["variances"]
    usual = variances / (variances + space["radius"] ** 2 / _MOST_AXES)
    return np.sqrt(((centred**2).sum(1) - (centred @ space["axes"]) ** 2 @ usual).clip(min=0))


def held_out_distances(values: np.ndarray, runners: np.ndarray) -> np.ndarray:
    """Each clip's distance from those of the other half of the runners."""
    halves = np.unique(runners, return_inverse=True)[1] % 2 == 1
    found = np.zeros(len(values))
    for half in (halves, ~halves) if halves.any() else ():
        found[half] = distances(subspace(values[~half]), values[half])
    return found

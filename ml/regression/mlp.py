"""The paper's regressor: two hidden layers with batch normalisation, on squared loss."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from ml.regression.algebra import Arrays, principal_axes, standardiser
from ml.regression.estimator import ArrayRegressor

Sizes = tuple[int, int]
Layers = list[tuple[np.ndarray, np.ndarray]]

_VALIDATION_FOLDS = 4
_KEPT_SHARE = 0.8


def _forward(layers: Layers, values: np.ndarray) -> np.ndarray:
    for weight, bias in layers[:-1]:
        values = (values @ weight + bias).clip(min=0)
    return (values @ layers[-1][0] + layers[-1][1])[:, 0]


class BatchNormMLP(ArrayRegressor):
    """Its sizes are those in `grid` that do best on a quarter of the training runners."""

    def __init__(
        self,
        grid: tuple[Sizes, ...] = ((32, 16), (64, 32), (128, 64)),
        steps: int = 80,
        random_state: int = 0,
    ) -> None:
        self.grid = grid
        self.steps = steps
        self.random_state = random_state

    def _trained(self, X: np.ndarray, y: np.ndarray, sizes: Sizes) -> Layers:
        """Three affine layers, with the batch normalisation folded in."""
        # Torch's own generator, which its layers draw from, is shared by every thread.
        rng = torch.Generator().manual_seed(self.random_state)
        linears = [nn.Linear(a, b) for a, b in pairwise((X.shape[1], *sizes, 1))]
        for linear in linears:
            for values in linear.parameters():
                bound = linear.in_features**-0.5
                nn.init.uniform_(values, -bound, bound, rng)
        # With the whole set as one batch, a momentum of 1 leaves exactly its statistics.
        norms = [nn.BatchNorm1d(size, momentum=1.0) for size in sizes]
        # With fewer clips than features, training never corrects most of the random start,
        # so the first and last layers start small.
        linears[0].weight.data *= 0.05
        linears[2].weight.data *= 0.1
        network = nn.Sequential(
            nn.Sequential(linears[0], norms[0], nn.ReLU()),
            nn.Sequential(linears[1], norms[1], nn.ReLU(), linears[2]),
        )
        inputs, targets = torch.tensor(X).float(), torch.tensor(y[:, None]).float()
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=self.steps)
        for _ in range(self.steps):
            optimiser.zero_grad()
            hidden = network[0](inputs)
            dropout = torch.empty_like(hidden).bernoulli_(_KEPT_SHARE, generator=rng) / _KEPT_SHARE
            nn.functional.mse_loss(network[1](hidden * dropout), targets).backward()
            optimiser.step()
            schedule.step()
        network.eval()
        for norm in norms:
            # Torch keeps the unbiased variance but trains on the plain one; with few clips the
            # difference would pull every prediction toward the mean.
            assert norm.running_var is not None
            norm.running_var *= 1 - 1 / len(y)
        fused = [*map(nn.utils.fuse_linear_bn_eval, linears, norms), linears[2]]
        return [
            (layer.weight.detach().double().numpy().T, layer.bias.detach().double().numpy())
            for layer in fused
        ]

    def _best_sizes(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Sizes:
        held = runners % _VALIDATION_FOLDS == 0
        if len(self.grid) == 1 or (~held).sum() < 2:
            return self.grid[0]

        def error(sizes: Sizes) -> float:
            layers = self._trained(X[~held], y[~held], sizes)
            return np.abs(_forward(layers, X[held]) - y[held]).mean()

        return min(self.grid, key=error)

    def _fit(self, X: np.ndarray, y: np.ndarray, runners: np.ndarray) -> Arrays:
        (mean, deviation), (y_mean, y_deviation) = standardiser(X), standardiser(y)
        scaled, target = (X - mean) / deviation, (y - y_mean) / y_deviation
        # A rotation that loses nothing: the clips span no more directions than there are clips.
        axes = principal_axes(scaled)[1] if scaled.any() else np.eye(X.shape[1], 1)
        inputs = scaled @ axes
        self.sizes_ = self._best_sizes(inputs, target, runners)
        (first, first_bias), second, (last, last_bias) = self._trained(inputs, target, self.sizes_)
        first = axes @ first / deviation[:, None]
        layers = [
            (first, first_bias - mean @ first),
            second,
            (last * y_deviation, last_bias * y_deviation + y_mean),
        ]
        return {
            f"{kind}_{index}": array
            for index, layer in enumerate(layers)
            for kind, array in zip(("weight", "bias"), layer, strict=True)
        }

    @staticmethod
    def predict_from(arrays: Mapping[str, np.ndarray], X: np.ndarray) -> np.ndarray:
        return _forward([(arrays[f"weight_{i}"], arrays[f"bias_{i}"]) for i in range(3)], X)

"""The paper's regressor: two hidden layers with batch normalisation, on squared loss."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import torch
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import StandardScaler
from torch import nn

Arrays = dict[str, np.ndarray]


def predict_from(arrays: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    """A fitted network is three affine layers: both kinds of normalisation are folded in."""
    values = features
    for layer in range(3):
        values = values @ arrays[f"weight_{layer}"] + arrays[f"bias_{layer}"]
        values = values.clip(min=0) if layer < 2 else values[:, 0]
    return values


class BatchNormMLP(RegressorMixin, BaseEstimator):
    def __init__(
        self, hidden_sizes: tuple[int, int] = (128, 64), steps: int = 150, random_state: int = 0
    ) -> None:
        self.hidden_sizes = hidden_sizes
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> "BatchNormMLP":
        x_scaler, y_scaler = StandardScaler().fit(X), StandardScaler().fit(y[:, None])
        inputs = torch.from_numpy(x_scaler.transform(X)).float()
        targets = torch.from_numpy(y_scaler.transform(y[:, None])).float()
        torch.manual_seed(self.random_state)
        sizes = (X.shape[1], *self.hidden_sizes, 1)
        linears = [nn.Linear(a, b) for a, b in pairwise(sizes)]
        # With the whole set as one batch, a momentum of 1 leaves exactly its statistics.
        norms = [nn.BatchNorm1d(size, momentum=1.0) for size in self.hidden_sizes]
        # With fewer clips than features, training never corrects most of the first layer's random
        # start, so it starts small.
        linears[0].weight.data *= 0.05
        network = nn.Sequential(
            linears[0], norms[0], nn.ReLU(), linears[1], norms[1], nn.ReLU(), linears[2]
        )
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=self.steps)
        for _ in range(self.steps):
            optimiser.zero_grad()
            nn.functional.mse_loss(network(inputs), targets).backward()
            optimiser.step()
            schedule.step()

        network.eval()
        fused = [*map(nn.utils.fuse_linear_bn_eval, linears, norms), linears[2]]
        weights = [layer.weight.detach().double().numpy().T for layer in fused]
        biases = [layer.bias.detach().double().numpy() for layer in fused]
        weights[0] = weights[0] / x_scaler.scale_[:, None]
        biases[0] = biases[0] - x_scaler.mean_ @ weights[0]
        weights[2] = weights[2] * y_scaler.scale_
        biases[2] = biases[2] * y_scaler.scale_ + y_scaler.mean_
        self.arrays_: Arrays = {}
        for layer in range(3):
            self.arrays_ |= {f"weight_{layer}": weights[layer], f"bias_{layer}": biases[layer]}
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return predict_from(self.arrays_, X)

"""I3D as its paper gives it, layer by layer: the baseline, and what tests hold the fast one to."""

from pathlib import Path

import torch
from torch.nn import functional

from ml.encoders.backbones.layers import for_flow
from ml.weights.checkpoints import Tensors, read_tensors

Triple = tuple[int, ...]


def stream_tensors(path: Path, channels: int) -> Tensors:
    """RGB weights, made to take flow if there are two channels."""
    tensors, stem = read_tensors(path), "Conv3d_1a_7x7.conv3d.weight"
    return tensors if channels == 3 else tensors | {stem: for_flow(tensors[stem])}


def _same(x: torch.Tensor, kernel: Triple, stride: Triple) -> torch.Tensor:
    padding: list[int] = []
    for size, k, s in zip(map(int, x.shape[2:]), kernel, stride, strict=True):
        total = max((-(-size // s) - 1) * s + k - size, 0)
        padding = [total // 2, total - total // 2, *padding]
    return functional.pad(x, padding)


def _pool(x: torch.Tensor, kernel: Triple, stride: Triple) -> torch.Tensor:
    return functional.max_pool3d(_same(x, kernel, stride), kernel, stride)


class PlainI3D(torch.nn.Module):
    def __init__(self, tensors: Tensors) -> None:
        super().__init__()
        self.tensors = tensors

    def _unit(self, x: torch.Tensor, name: str, stride: int = 1) -> torch.Tensor:
        weight = self.tensors[f"{name}.conv3d.weight"]
        kernel = tuple(map(int, weight.shape[2:]))
        x = functional.conv3d(_same(x, kernel, (stride,) * 3), weight, stride=stride)
        mean, variance, gain, bias = (
            self.tensors[f"{name}.bn.{key}"]
            for key in ("running_mean", "running_var", "weight", "bias")
        )
        return functional.batch_norm(x, mean, variance, gain, bias, eps=1e-3).relu()

    def _mixed(self, x: torch.Tensor, *blocks: str) -> torch.Tensor:
        for name in (f"Mixed_{block}" for block in blocks):
            branches = [
                self._unit(x, f"{name}.b0"),
                self._unit(self._unit(x, f"{name}.b1a"), f"{name}.b1b"),
                self._unit(self._unit(x, f"{name}.b2a"), f"{name}.b2b"),
                self._unit(functional.max_pool3d(x, 3, 1, 1), f"{name}.b3b"),
            ]
            x = torch.cat(branches, dim=1)
        return x

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """From (1, channels, frames, 224, 224) to the logits and the features."""
        x = _pool(self._unit(x, "Conv3d_1a_7x7", 2), (1, 3, 3), (1, 2, 2))
        x = self._unit(self._unit(x, "Conv3d_2b_1x1"), "Conv3d_2c_3x3")
        x = self._mixed(_pool(x, (1, 3, 3), (1, 2, 2)), "3b", "3c")
        x = self._mixed(_pool(x, (3, 3, 3), (2, 2, 2)), "4b", "4c", "4d", "4e", "4f")
        x = self._mixed(_pool(x, (2, 2, 2), (2, 2, 2)), "5b", "5c")
        pooled = functional.avg_pool3d(x, (2, 7, 7), 1)
        head = self.tensors["logits.conv3d.weight"], self.tensors["logits.conv3d.bias"]
        return functional.conv3d(pooled, *head).mean((0, 2, 3, 4)), pooled.amax((0, 2, 3, 4))

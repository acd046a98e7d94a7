"""3D ResNets (Hara et al., 2018), from either release of kenshohara/3D-ResNets-PyTorch."""

from functools import reduce
from typing import Any

import torch
from torch.nn import functional

from ml.encoders.backbones.activations import Triple
from ml.encoders.backbones.layers import Layer, Placement, folded
from ml.encoders.backbones.windows import WindowNetwork
from ml.weights.checkpoints import Tensors

_BLOCK_COUNTS = {34: (3, 4, 6, 3), 50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 200: (3, 24, 36, 3)}
# The mean and deviation of colours from 0 to 1, by the number of Kinetics classes in the release.
_COLOURS = {
    400: (torch.tensor([114.7748, 107.7354, 99.4750]) / 255, torch.full((3,), 1 / 255)),
    700: (torch.tensor([0.4345, 0.4051, 0.3775]), torch.tensor([0.2768, 0.2713, 0.2737])),
}


def _unit(tensors: Tensors, conv: str, norm: str, stride: int | Triple, to: Placement) -> Layer:
    weight, bias = (each.to(to.device, to.dtype) for each in folded(tensors, conv, norm, eps=1e-5))
    return lambda x: functional.conv3d(x, weight, bias, stride, weight.shape[-1] // 2)


def _block(tensors: Tensors, name: str, convolutions: int, stride: int, to: Placement) -> Layer:
    # The stride is in the first 3×3×3 convolution, which is the last but one in both kinds.
    *inner, last = (
        _unit(
            tensors, f"{name}.conv{n}", f"{name}.bn{n}", stride if n == convolutions - 1 else 1, to
        )
        for n in range(1, convolutions + 1)
    )
    projection = None
    if f"{name}.downsample.0.weight" in tensors:
        projection = _unit(tensors, f"{name}.downsample.0", f"{name}.downsample.1", stride, to)

    def block(x: torch.Tensor) -> torch.Tensor:
        residual = last(reduce(lambda y, unit: unit(y).relu_(), inner, x))
        # Without a projection, the shortcut is subsampled and any new channels get zeros.
        shortcut = projection(x) if projection else x[..., ::stride, ::stride, ::stride]
        residual[:, : shortcut.shape[1]] += shortcut
        return residual.relu_()

    return block


def resnet3d(checkpoint: dict[str, Any], depth: int, to: Placement) -> WindowNetwork:
    tensors = {key.removeprefix("module."): each for key, each in checkpoint["state_dict"].items()}
    stem = _unit(tensors, "conv1", "bn1", (1, 2, 2), to)
    blocks = [
        _block(
            tensors,
            f"layer{stage}.{index}",
            2 if depth == 34 else 3,
            2 if stage > 1 and index == 0 else 1,
            to,
        )
        for stage, count in enumerate(_BLOCK_COUNTS[depth], start=1)
        for index in range(count)
    ]

    def features(x: torch.Tensor) -> torch.Tensor:
        x = functional.max_pool3d(stem(x).relu_(), 3, stride=2, padding=1)
        return reduce(lambda y, block: block(y), blocks, x).float().mean((0, 2, 3, 4))

    return WindowNetwork(features, *_COLOURS[400 if len(tensors["fc.weight"]) == 400 else 700])

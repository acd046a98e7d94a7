"""C3D (Tran et al., 2015) up to fc6, from the Sports-1M checkpoint of DavideA/c3d-pytorch."""

import torch
from torch.nn import functional

from ml.encoders.backbones.layers import Placement
from ml.encoders.backbones.windows import WindowNetwork
from ml.weights.checkpoints import Tensors

# Each group's convolutions, and the size and padding of the pool after them.
_GROUPS = (
    (("conv1",), (1, 2, 2), (0, 0, 0)),
    (("conv2",), (2, 2, 2), (0, 0, 0)),
    (("conv3a", "conv3b"), (2, 2, 2), (0, 0, 0)),
    (("conv4a", "conv4b"), (2, 2, 2), (0, 0, 0)),
    (("conv5a", "conv5b"), (2, 2, 2), (0, 1, 1)),
)


def c3d(tensors: Tensors, placement: Placement) -> WindowNetwork:
    def layer(name: str) -> tuple[torch.Tensor, torch.Tensor]:
        weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        return weight.to(placement.device, placement.dtype), bias.to(
            placement.device, placement.dtype
        )

    groups = [([layer(name) for name in names], pool, pad) for names, pool, pad in _GROUPS]
    fc6 = layer("fc6")

    def features(x: torch.Tensor) -> torch.Tensor:
        for convolutions, pool, pad in groups:
            for weight, bias in convolutions:
                x = functional.conv3d(x, weight, bias, padding=1).relu_()
            x = functional.max_pool3d(x, pool, padding=pad)
        return functional.linear(x.flatten(), *fc6).relu_()

    # Its publisher feeds it colours from 0 to 255, as they are.
    return WindowNetwork(features, torch.zeros(3), torch.full((3,), 1 / 255))

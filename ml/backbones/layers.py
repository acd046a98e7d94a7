"""Unpadded layers on (time, height, width, channels) blocks, for `patchwork.apply`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import torch
from torch.nn import functional

from ml.backbones.patchwork import Triple, Window
from ml.checkpoints import Tensors

Layer = Callable[[torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class Placement:
    device: torch.device
    dtype: torch.dtype


def folded(tensors: Tensors, conv: str, norm: str, eps: float) -> tuple[torch.Tensor, torch.Tensor]:
    """A convolution's weight and bias, with the batch normalisation after it folded in."""
    weight = tensors[f"{conv}.weight"]
    gain = tensors[f"{norm}.weight"] / (tensors[f"{norm}.running_var"] + eps).sqrt()
    bias = tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * gain
    return weight * gain.view(-1, *[1] * (weight.dim() - 1)), bias


def for_flow(rgb_weight: torch.Tensor) -> torch.Tensor:
    """A first kernel for two flow channels, from one for three colours."""
    return rgb_weight.mean(1, keepdim=True).repeat_interleave(2, dim=1)


def convolution(
    weight: torch.Tensor,
    bias: torch.Tensor,
    placement: Placement,
    stride: Triple = (1, 1, 1),
    relu: bool = True,
) -> Layer:
    weight = weight.to(placement.device, placement.dtype, memory_format=torch.channels_last_3d)
    bias = bias.to(placement.device, placement.dtype)
    if placement.device.type == "cpu" and torch.backends.mkldnn.is_available():
        # oneDNN's own operator fuses the ReLU. The weights are not packed ahead: the best layout
        # depends on each patch's size, and repacking costs many times more than packing.
        geometry = ([0, 0, 0], list(stride), [1, 1, 1], 1)
        fused = torch.ops.mkldnn._convolution_pointwise

        def convolve(block: torch.Tensor) -> torch.Tensor:
            return fused(block, weight, bias, *geometry, "relu" if relu else "none", [], "")

    else:

        def convolve(block: torch.Tensor) -> torch.Tensor:
            output = functional.conv3d(block, weight, bias, stride)
            return output.relu_() if relu else output

    return lambda block: convolve(block.contiguous()[None].movedim(-1, 1))[0].movedim(0, -1)


def shifted(block: torch.Tensor, axis: int, kernel: int, stride: int) -> list[torch.Tensor]:
    """Views of the block under each position of a kernel that slides along one axis."""
    return list(block.unfold(axis, kernel, stride).unbind(-1))


def max_pool(window: Window) -> Layer:
    """One axis at a time: several times quicker than `max_pool3d`, which also records indices.

    Zero padding does no harm, since every pool here follows a ReLU.
    """

    def pool(block: torch.Tensor) -> torch.Tensor:
        for axis in range(3):
            views = shifted(block, axis, window.kernel[axis], window.stride[axis])
            block = reduce(torch.maximum, views)
        return block

    return pool

"""Unpadded layers on (time, height, width, channels) blocks, for `Activations.through`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import torch
from torch.nn import functional

from ml.encoders.backbones.activations import Triple, Window
from ml.weights.checkpoints import Tensors

Layer = Callable[[torch.Tensor], torch.Tensor]

# With fewer input channels, the extra additions cost more than the multiplications saved.
_LEAST_WINOGRAD_CHANNELS = 64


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


def cube_convolution(weight: torch.Tensor, bias: torch.Tensor, placement: Placement) -> Layer:
    """A 3×3×3 convolution and its ReLU.

    Along time it is Winograd's F(2, 3) (Lavin and Gray, 2016): two steps come from four 1×3×3
    convolutions in place of six.
    """
    direct = convolution(weight, bias, placement)
    if placement.device.type != "cpu" or weight.shape[1] < _LEAST_WINOGRAD_CHANNELS:
        return direct
    before, now, after = weight.split(1, dim=2)
    of_sum = convolution((before + now + after) / 2, bias, placement, relu=False)
    of_first, of_change, of_last = (
        convolution(kernel, torch.zeros_like(bias), placement, relu=False)
        for kernel in (before, (before - now + after) / 2, after)
    )

    def convolve(block: torch.Tensor) -> torch.Tensor:
        steps, height, width = (side - 2 for side in block.shape[:3])
        output = block.new_empty((steps, height, width, len(bias)))
        if steps > 1:
            a, b, c, d = shifted(block, 0, 4, 2)
            shared, change = of_sum(b + c), of_change(c - b)
            torch.add(of_first(a - c).add_(change), shared, out=output[: steps - 1 : 2])
            torch.add(of_last(d - b).sub_(change), shared, out=output[1::2])
        if steps % 2:
            output[-1:] = direct(block[-3:])
        return output.relu_()

    return convolve


def shifted(block: torch.Tensor, axis: int, kernel: int, stride: int) -> list[torch.Tensor]:
    """Views of the block under each position of a kernel that slides along one axis."""
    return list(block.unfold(axis, kernel, stride).unbind(-1))


def max_pool(window: Window) -> Layer:
    """One axis at a time: several times quicker than `max_pool3d`, which also records indices.

    Every pool here follows a ReLU. So zero padding does no harm, and the values' bits compare as
    integers do, which spares converting 16-bit floats.
    """

    def pool(block: torch.Tensor) -> torch.Tensor:
        bits = block.view(torch.int16 if block.element_size() == 2 else torch.int32)
        for axis in range(3):
            views = shifted(bits, axis, window.kernel[axis], window.stride[axis])
            bits = reduce(torch.maximum, views)
        return bits.view(block.dtype)

    return pool

"""An ImageNet ResNet inflated to 3D, from timm's checkpoints: the backbone of the `hub` weights.

Inflating repeats a kernel over three frames and divides it by three. That equals averaging the
three frames and applying the 2D kernel once, which is how it runs here, for a third of the work.
"""

from functools import reduce
from itertools import count, takewhile

import torch

from ml.encoders.backbones.activations import POINT, Activations, Stage, Window, stage
from ml.encoders.backbones.layers import Placement, convolution, folded, for_flow, max_pool, shifted
from ml.weights.checkpoints import IMAGENET_MEAN, IMAGENET_STD, Tensors

_POOL = Window((1, 3, 3), (1, 2, 2), same=False)


def _inflated(
    weight: torch.Tensor, bias: torch.Tensor, stride: int, placement: Placement, relu: bool = True
) -> Stage:
    side = weight.shape[-1]
    frames = min(side, 3)
    convolve = convolution(weight[:, :, None] / frames, bias, placement, (1, stride, stride), relu)

    def layer(block: torch.Tensor) -> torch.Tensor:
        return convolve(reduce(torch.add, shifted(block, 0, frames, stride)))

    return stage(layer, Window((frames, side, side), (stride,) * 3, same=False))


def _joined(shortcut: torch.Tensor, residual: torch.Tensor) -> torch.Tensor:
    return (shortcut + residual).relu_()


def _block(tensors: Tensors, name: str, stride: int, placement: Placement) -> Stage:
    def unit(conv: str, norm: str, stride: int, relu: bool) -> Stage:
        weight, bias = folded(tensors, f"{name}.{conv}", f"{name}.{norm}", eps=1e-5)
        return _inflated(weight, bias, stride, placement, relu)

    # A bottleneck has three convolutions and a basic block two; the last but one has the stride.
    last = 3 if f"{name}.conv3.weight" in tensors else 2
    path = [
        unit(f"conv{n}", f"bn{n}", stride if n == last - 1 else 1, relu=n < last)
        for n in range(1, last + 1)
    ]
    shortcut: Stage | None = None
    if f"{name}.downsample.0.weight" in tensors:
        shortcut = unit("downsample.0", "downsample.1", stride, relu=False)

    def block(x: Activations) -> Activations:
        residual = reduce(lambda y, step: step(y), path, x)
        return (shortcut(x) if shortcut else x).through(_joined, POINT, residual)

    return block


class InflatedResNet:
    rgb_mean, rgb_std = IMAGENET_MEAN, IMAGENET_STD

    def __init__(self, tensors: Tensors, channels: int, placement: Placement) -> None:
        weight, bias = folded(tensors, "conv1", "bn1", eps=1e-5)
        weight = weight if weight.shape[1] == channels else for_flow(weight)
        self._stages: list[Stage] = [
            _inflated(weight, bias, 2, placement),
            stage(max_pool(_POOL), _POOL),
        ]
        for layer in range(1, 5):
            names = (f"layer{layer}.{index}" for index in count())
            for name in takewhile(lambda n: f"{n}.conv1.weight" in tensors, names):
                stride = 2 if layer > 1 and name.endswith(".0") else 1
                self._stages.append(_block(tensors, name, stride, placement))

    def __call__(self, x: Activations) -> list[list[torch.Tensor]]:
        for step in self._stages:
            x = step(x)
        return [[clip.float().mean((1, 2)).amax(0).cpu()] for clip in x.clips()]

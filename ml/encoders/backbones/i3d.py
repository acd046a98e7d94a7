"""Inception-v1 I3D (Carreira and Zisserman, 2017), from pytorch-i3d's checkpoints."""

import torch
from torch.nn import functional

from ml.encoders.backbones.activations import CUBE, POINT, Activations, Stage, Window, stage
from ml.encoders.backbones.layers import (
    Layer,
    Placement,
    convolution,
    cube_convolution,
    folded,
    for_flow,
    max_pool,
)
from ml.weights.checkpoints import Tensors

_STEM = Window((7, 7, 7), (2, 2, 2))
_SPACE_POOL = Window((1, 3, 3), (1, 2, 2))


def _unit(tensors: Tensors, name: str) -> tuple[torch.Tensor, torch.Tensor]:
    return folded(tensors, f"{name}.conv3d", f"{name}.bn", eps=1e-3)


def _stem(weight: torch.Tensor, bias: torch.Tensor, placement: Placement) -> Layer:
    """The 7×7×7 stem as a 7×7×1 one on runs of seven pixels: three channels starve the CPU."""
    channels = weight.shape[1]
    kernel = weight.movedim(1, -1).flatten(3).movedim(-1, 1)[..., None]
    convolve = convolution(kernel, bias, placement, (2, 2, 1))
    return lambda block: convolve(block.flatten(2).unfold(2, 7 * channels, 2 * channels))


def _mixed(tensors: Tensors, name: str, placement: Placement) -> Stage:
    weights, biases = zip(
        *(_unit(tensors, f"{name}.{b}") for b in ("b0", "b1a", "b2a")), strict=True
    )
    widths = [len(bias) for bias in biases]
    # The three 1×1×1 convolutions read the same input, so they run as one.
    pointwise = convolution(torch.cat(weights), torch.cat(biases), placement)
    b1b, b2b = (cube_convolution(*_unit(tensors, f"{name}.{b}"), placement) for b in ("b1b", "b2b"))
    b3b = convolution(*_unit(tensors, f"{name}.b3b"), placement)
    pool = max_pool(CUBE)

    def branches(block: torch.Tensor, reduced: torch.Tensor) -> torch.Tensor:
        b0, b1a, b2a = reduced.split(widths, dim=-1)
        return torch.cat([b0[1:-1, 1:-1, 1:-1], b1b(b1a), b2b(b2a), b3b(pool(block))], dim=-1)

    return lambda x: x.through(branches, CUBE, x.through(pointwise, POINT))


class I3D:
    # Colours from 0 to 1 become ±1.
    rgb_mean = rgb_std = torch.full((3,), 0.5)

    def __init__(self, tensors: Tensors, channels: int, placement: Placement) -> None:
        def pool(window: Window) -> Stage:
            return stage(max_pool(window), window)

        def mixed(*names: str) -> list[Stage]:
            return [_mixed(tensors, f"Mixed_{name}", placement) for name in names]

        weight, bias = _unit(tensors, "Conv3d_1a_7x7")
        weight = weight if weight.shape[1] == channels else for_flow(weight)
        self._stages: list[Stage] = [
            stage(_stem(weight, bias, placement), _STEM),
            pool(_SPACE_POOL),
            stage(convolution(*_unit(tensors, "Conv3d_2b_1x1"), placement), POINT),
            stage(cube_convolution(*_unit(tensors, "Conv3d_2c_3x3"), placement), CUBE),
            pool(_SPACE_POOL),
            *mixed("3b", "3c"),
            pool(Window((3, 3, 3), (2, 2, 2))),
            *mixed("4b", "4c", "4d", "4e", "4f"),
            pool(Window((2, 2, 2), (2, 2, 2))),
            *mixed("5b", "5c"),
        ]
        self._logits = tensors["logits.conv3d.weight"].flatten(1), tensors["logits.conv3d.bias"]

    def __call__(self, x: Activations) -> list[list[torch.Tensor]]:
        """For each clip, the 400 logits and the 1024 features."""
        for step in self._stages:
            x = step(x)
        per_step = (clip.float().mean((1, 2)).cpu() for clip in x.clips())
        pooled = ((steps[:-1] + steps[1:]) / 2 for steps in per_step)
        return [[functional.linear(p.mean(0), *self._logits), p.amax(0)] for p in pooled]

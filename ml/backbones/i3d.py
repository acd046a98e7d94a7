"""Inception-v1 I3D (Carreira and Zisserman, 2017), from pytorch-i3d's checkpoints."""

from functools import partial

import torch
from torch.nn import functional

from ml.backbones.layers import Layer, Placement, convolution, folded, for_flow, max_pool
from ml.backbones.patchwork import CUBE, POINT, Patchwork, Stage, Window, apply
from ml.checkpoints import Tensors

_STEM = Window((7, 7, 7), (2, 2, 2))
_SPACE_POOL = Window((1, 3, 3), (1, 2, 2))


def _unit(tensors: Tensors, name: str) -> tuple[torch.Tensor, torch.Tensor]:
    return folded(tensors, f"{name}.conv3d", f"{name}.bn", eps=1e-3)


def _cells_as_channels(block: torch.Tensor) -> torch.Tensor:
    """(..., t, h, w, c) with odd sides to (..., t/2, h/2, w/2, 8c), rounding up."""
    block = functional.pad(block, (0, 0, 0, 1, 0, 1, 0, 1))
    *batch, steps, height, width, channels = block.shape
    cells = block.view(-1, steps // 2, 2, height // 2, 2, width // 2, 2 * channels)
    return cells.permute(0, 1, 3, 5, 2, 4, 6).reshape(
        *batch, steps // 2, height // 2, width // 2, -1
    )


def _stem(weight: torch.Tensor, bias: torch.Tensor, placement: Placement) -> Layer:
    """The stride-2 7×7×7 stem as a 4×4×4 one on 2×2×2 cells: three channels starve the CPU."""
    kernel = _cells_as_channels(weight.movedim(1, -1)).movedim(-1, 1)
    convolve = convolution(kernel, bias, placement)
    return lambda block: convolve(_cells_as_channels(block))


def _mixed(tensors: Tensors, name: str, placement: Placement) -> Stage:
    weights, biases = zip(
        *(_unit(tensors, f"{name}.{b}") for b in ("b0", "b1a", "b2a")), strict=True
    )
    widths = [len(bias) for bias in biases]
    # The three 1×1×1 convolutions read the same input, so they run as one.
    pointwise = convolution(torch.cat(weights), torch.cat(biases), placement)
    b1b, b2b, b3b = (
        convolution(*_unit(tensors, f"{name}.{b}"), placement) for b in ("b1b", "b2b", "b3b")
    )
    pool = max_pool(CUBE)

    def branches(block: torch.Tensor, reduced: torch.Tensor) -> torch.Tensor:
        b0, b1a, b2a = reduced.split(widths, dim=-1)
        return torch.cat([b0[1:-1, 1:-1, 1:-1], b1b(b1a), b2b(b2a), b3b(pool(block))], dim=-1)

    return lambda x: apply(branches, CUBE, x, apply(pointwise, POINT, x))


class I3D:
    # Colours from 0 to 1 become ±1.
    rgb_mean = rgb_std = torch.full((3,), 0.5)

    def __init__(self, tensors: Tensors, channels: int, placement: Placement) -> None:
        def pool(window: Window) -> Stage:
            return partial(apply, max_pool(window), window)

        def unit(name: str, window: Window) -> Stage:
            return partial(apply, convolution(*_unit(tensors, name), placement), window)

        def mixed(*names: str) -> list[Stage]:
            return [_mixed(tensors, f"Mixed_{name}", placement) for name in names]

        weight, bias = _unit(tensors, "Conv3d_1a_7x7")
        weight = weight if weight.shape[1] == channels else for_flow(weight)
        self._stages: list[Stage] = [
            partial(apply, _stem(weight, bias, placement), _STEM),
            pool(_SPACE_POOL),
            unit("Conv3d_2b_1x1", POINT),
            unit("Conv3d_2c_3x3", CUBE),
            pool(_SPACE_POOL),
            *mixed("3b", "3c"),
            pool(Window((3, 3, 3), (2, 2, 2))),
            *mixed("4b", "4c", "4d", "4e", "4f"),
            pool(Window((2, 2, 2), (2, 2, 2))),
            *mixed("5b", "5c"),
        ]
        self._logits = tensors["logits.conv3d.weight"].flatten(1), tensors["logits.conv3d.bias"]

    def __call__(self, x: Patchwork) -> list[torch.Tensor]:
        """The 400 logits and the 1024 features."""
        for stage in self._stages:
            x = stage(x)
        per_step = x.whole().float().mean((1, 2)).cpu()
        pooled = (per_step[:-1] + per_step[1:]) / 2
        return [functional.linear(pooled.mean(0), *self._logits), pooled.amax(0)]

"""What the networks need of their activations, which a `Patchwork` and a `Batch` both give.

Tensors are (time, height, width, channels). A layer pads nothing itself, and so shrinks each block
by its window.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
import torch

Triple = tuple[int, int, int]


@dataclass(frozen=True)
class Window:
    """What a layer reads for one output, along time, height and width."""

    kernel: Triple
    stride: Triple = (1, 1, 1)
    # TensorFlow's SAME padding depends on the input's size; PyTorch's is the same on both sides.
    same: bool = True

    def output_size(self, size: np.ndarray) -> np.ndarray:
        return -(-size // self.stride)

    def padding_before(self, size: np.ndarray) -> np.ndarray:
        if not self.same:
            return np.array(self.kernel) // 2
        return ((self.output_size(size) - 1) * self.stride + self.kernel - size).clip(min=0) // 2

    def reach(
        self, size: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What the outputs from `low` to `high` read of an input of this size, padding included."""
        before = self.padding_before(size)
        return low * self.stride - before, (high - 1) * self.stride - before + self.kernel


POINT = Window((1, 1, 1))
CUBE = Window((3, 3, 3))


class Activations(Protocol):
    def through(self, layer: Callable[..., torch.Tensor], window: Window, *others: Self) -> Self:
        """The layer's output, given a block of these activations and one of each of the others."""

    def clips(self) -> list[torch.Tensor]:
        """All the values of each clip."""


Stage = Callable[[Activations], Activations]


def stage(layer: Callable[[torch.Tensor], torch.Tensor], window: Window) -> Stage:
    return lambda x: x.through(layer, window)


def slices(low: np.ndarray, high: np.ndarray) -> tuple[slice, ...]:
    return tuple(map(slice, low.tolist(), high.tolist()))

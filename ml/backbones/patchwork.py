"""A layer's activations, computed only where the runner can have changed them.

A masked clip equals its background outside the runner's box. So every activation outside that
box, widened by the layer's receptive field, equals the background's own. A `Patchwork` holds the
background's activations once and the rest as patches, and `apply` takes it through a layer.
The result is that of the plain network; only the work is less.

Tensors are (time, height, width, channels).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

# Shorter patches follow a moving runner more closely, but each also reads its neighbours' frames.
PATCH_STEPS = 11
# With this much of the frame changed, one whole-frame patch is quicker than keeping a background.
_DENSE_SHARE = 0.6
_EMPTY_BOX = np.array([[10**6, 10**6], [-(10**6), -(10**6)]])
_PADDING = -1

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


POINT = Window((1, 1, 1))
CUBE = Window((3, 3, 3))


@dataclass(frozen=True)
class Patchwork:
    # Steps, height and width.
    size: np.ndarray
    # Per step, the low and high (y, x) of what may differ from the background.
    changed: np.ndarray
    # Each patch's (t, y, x) corner and values.
    patches: list[tuple[np.ndarray, torch.Tensor]]
    # The background's distinct frames: zero padding makes those near either end differ. None
    # where the patches cover everything.
    backgrounds: torch.Tensor | None
    # Per step, which of the backgrounds it has.
    background_ids: np.ndarray

    def read(self, low: np.ndarray, high: np.ndarray) -> torch.Tensor:
        """The values from `low` to `high`, with zeros beyond the edges."""
        for corner, values in self.patches:
            if (corner == low).all() and (corner + values.shape[:3] == high).all():
                return values
        like = self.patches[0][1] if self.backgrounds is None else self.backgrounds
        block = like.new_empty((*(high - low), like.shape[-1]))
        inner_low, inner_high = low.clip(min=0), np.minimum(high, self.size)
        if (inner_low > low).any() or (inner_high < high).any():
            block.zero_()
        if self.backgrounds is not None:
            inner = block[_slices(inner_low - low, inner_high - low)]
            area = self.backgrounds[:, *_slices(inner_low[1:], inner_high[1:])]
            ids = self.background_ids[inner_low[0] : inner_high[0]]
            inner.copy_(area[ids[0]] if (ids == ids[0]).all() else area[ids])
        for corner, values in self.patches:
            if corner[0] < high[0] and corner[0] + len(values) > low[0]:
                start, stop = np.maximum(low, corner), np.minimum(high, corner + values.shape[:3])
                if (start < stop).all():
                    block[_slices(start - low, stop - low)] = values[
                        _slices(start - corner, stop - corner)
                    ]
        return block

    def whole(self) -> torch.Tensor:
        return self.read(np.zeros(3, int), self.size)

    def background_window(self, ids: np.ndarray, low: np.ndarray, high: np.ndarray) -> torch.Tensor:
        """The backgrounds with these ids in a row, padded to reach from `low` to `high` (y, x)."""
        assert self.backgrounds is not None
        block = self.backgrounds.new_zeros((len(ids), *(high - low), self.backgrounds.shape[-1]))
        stop = np.minimum(high, self.size[1:])
        for step in np.flatnonzero(ids != _PADDING):
            block[step][_slices(-low, stop - low)] = self.backgrounds[
                ids[step], : stop[0], : stop[1]
            ]
        return block


Stage = Callable[[Patchwork], Patchwork]


def _slices(low: np.ndarray, high: np.ndarray) -> tuple[slice, ...]:
    return tuple(map(slice, low.tolist(), high.tolist()))


def _patch_bounds(changed: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    bounds = []
    for steps in np.array_split(np.arange(len(changed)), -(-len(changed) // PATCH_STEPS)):
        low, high = changed[steps, 0].min(0), changed[steps, 1].max(0)
        if (low < high).all():
            bounds.append((np.r_[steps[0], low], np.r_[steps[-1] + 1, high]))
    return bounds


def patchwork(
    frames: np.ndarray,
    background: np.ndarray,
    boxes: np.ndarray,
    to_tensor: Callable[[np.ndarray], torch.Tensor],
) -> Patchwork:
    """A network's input. `boxes` are left, top, right and bottom of what differs in each frame."""
    changed = boxes.reshape(-1, 2, 2)[..., ::-1].copy()
    changed[(changed[:, 0] >= changed[:, 1]).any(1)] = _EMPTY_BOX
    patches = [(low, to_tensor(frames[_slices(low, high)])) for low, high in _patch_bounds(changed)]
    ids = np.zeros(len(frames), int)
    return Patchwork(np.array(frames.shape[:3]), changed, patches, to_tensor(background[None]), ids)


def apply(layer: Callable[..., torch.Tensor], window: Window, *inputs: Patchwork) -> Patchwork:
    """Run a layer that pads nothing itself, and so shrinks each block by its window."""
    in_size = inputs[0].size
    size, before = window.output_size(in_size), window.padding_before(in_size)
    kernel, stride = np.array(window.kernel), np.array(window.stride)

    def reach(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return low * stride - before, (high - 1) * stride - before + kernel

    # Per output step, the input steps that it reads.
    steps = np.arange(size[0])[:, None] * stride[0] - before[0] + np.arange(kernel[0])
    in_clip = (steps >= 0) & (steps < in_size[0])
    steps = steps.clip(0, in_size[0] - 1)

    boxes = np.concatenate([source.changed[steps] for source in inputs], axis=1)
    low = (boxes[:, :, 0].min(1) + before[1:] - kernel[1:]) // stride[1:] + 1
    high = (boxes[:, :, 1].max(1) - 1 + before[1:]) // stride[1:] + 1
    changed = np.stack([low.clip(min=0), np.minimum(high, size[1:])], axis=1)
    changed[(changed[:, 0] >= changed[:, 1]).any(1)] = _EMPTY_BOX

    ids = [np.where(in_clip, source.background_ids[steps], _PADDING) for source in inputs]
    distinct, background_ids = np.unique(np.stack(ids, axis=1), axis=0, return_inverse=True)
    work = sum((high - low).prod() for low, high in _patch_bounds(changed))
    work += len(distinct) * size[1:].prod()
    backgrounds = None
    if work > _DENSE_SHARE * size.prod() or any(source.backgrounds is None for source in inputs):
        changed[:] = [[0, 0], size[1:]]
    else:
        low, high = (corner[1:] for corner in reach(np.zeros(3, int), size))
        backgrounds = torch.cat(
            [layer(*_background_windows(inputs, window_ids, low, high)) for window_ids in distinct]
        )
    patches = [
        (low, layer(*(source.read(*reach(low, high)) for source in inputs)))
        for low, high in _patch_bounds(changed)
    ]
    return Patchwork(size, changed, patches, backgrounds, background_ids)


def _background_windows(
    inputs: Sequence[Patchwork], ids: np.ndarray, low: np.ndarray, high: np.ndarray
) -> list[torch.Tensor]:
    return [
        source.background_window(own_ids, low, high)
        for source, own_ids in zip(inputs, ids, strict=True)
    ]

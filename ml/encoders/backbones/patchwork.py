"""A layer's activations, computed only where the runner can have changed them.

A masked clip equals its background outside the runner's box. So every activation outside that
box, widened by the layer's receptive field, equals the background's own. A `Patchwork` holds the
background's activations once and the rest as patches, and `through` takes it through a layer.
The result is that of the plain network; only the work is less.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import add, le, sub

import numpy as np
import torch

from ml.encoders.backbones.activations import Window, slices

# Shorter patches follow a moving runner more closely, but each also reads its neighbours' frames.
# Both lengths are even, since `layers.cube_convolution` is quickest on pairs of steps.
_PATCH_STEPS = 6
_DENSE_STEPS = 12
# With this much of the frame changed, whole frames are quicker than keeping a background.
_DENSE_SHARE = 0.9
_EMPTY_BOX = np.array([[10**6, 10**6], [-(10**6), -(10**6)]])
_PADDING = -1

# What `through` has worked out from one background, by layer: its output, and what follows that.
Memo = dict[tuple[object, bytes], tuple[torch.Tensor, "Memo"]]


@dataclass(frozen=True)
class Patchwork:
    # Steps, height and width.
    size: np.ndarray
    # Per step, the low and high (y, x) of what may differ from the background.
    changed: np.ndarray
    # Each patch's (t, y, x) corner and values.
    patches: list[tuple[list[int], torch.Tensor]]
    # The background's distinct frames: zero padding makes those near either end differ. None
    # where the patches cover everything.
    backgrounds: torch.Tensor | None
    # Per step, which of the backgrounds it has.
    background_ids: np.ndarray
    memo: Memo | None

    def through(
        self, layer: Callable[..., torch.Tensor], window: Window, *others: "Patchwork"
    ) -> "Patchwork":
        inputs, size = (self, *others), window.output_size(self.size)
        # Per output step, the input steps that it reads.
        first_steps = np.arange(size[0]) * window.stride[0] - window.padding_before(self.size)[0]
        steps = first_steps[:, None] + np.arange(window.kernel[0])
        in_clip = (steps >= 0) & (steps < self.size[0])
        steps = steps.clip(0, self.size[0] - 1)

        changed = _changed_after(window, steps, inputs, size)
        ids = [np.where(in_clip, source.background_ids[steps], _PADDING) for source in inputs]
        distinct, background_ids = np.unique(np.stack(ids, axis=1), axis=0, return_inverse=True)
        bounds = _patch_bounds(changed, _PATCH_STEPS)
        share = sum((high - low).prod() for low, high in bounds) / size.prod()
        # Where the clip's two ends meet, a memo would need an entry for each length of clip.
        if self.memo is None or len(distinct) == size[0]:
            share += len(distinct) / size[0]
        backgrounds = memo = None
        if share > _DENSE_SHARE or any(source.backgrounds is None for source in inputs):
            changed[:] = [[0, 0], size[1:]]
            bounds = _patch_bounds(changed, _DENSE_STEPS)
        else:
            backgrounds, memo = _backgrounds_after(layer, window, inputs, distinct)
        reaches = window.reach(
            self.size, *np.reshape(bounds, (-1, 2, 3)).astype(int).swapaxes(0, 1)
        )
        patches = [
            (low.tolist(), layer(*(source.read(*reach) for source in inputs)))
            for (low, _), *reach in zip(bounds, *reaches, strict=True)
        ]
        return Patchwork(size, changed, patches, backgrounds, background_ids, memo)

    def read(self, low: np.ndarray, high: np.ndarray) -> torch.Tensor:
        """The values from `low` to `high`, with zeros beyond the edges."""
        # Plain numbers: NumPy takes longer over a few of them than the copies take.
        start, stop, size = low.tolist(), high.tolist(), self.size.tolist()
        for corner, values in self.patches:
            if corner == start and list(map(add, corner, values.shape)) == stop:
                return values
        like = self.patches[0][1] if self.backgrounds is None else self.backgrounds
        is_inside = min(start) >= 0 and all(map(le, stop, size))
        shape = (*map(sub, stop, start), like.shape[-1])
        block = like.new_empty(shape) if is_inside else like.new_zeros(shape)
        if self.backgrounds is not None:
            step = max(start[0], 0)
            for index, run in groupby(self.background_ids[step : stop[0]].tolist()):
                count = len(list(run))
                _paste(
                    block, start, self.backgrounds[index].expand(count, -1, -1, -1), [step, 0, 0]
                )
                step += count
        for corner, values in self.patches:
            _paste(block, start, values, corner)
        return block

    def clips(self) -> list[torch.Tensor]:
        return [self.read(np.zeros(3, int), self.size)]

    def background_window(self, ids: np.ndarray, low: np.ndarray, high: np.ndarray) -> torch.Tensor:
        """The backgrounds with these ids in a row, padded to reach from `low` to `high` (y, x)."""
        assert self.backgrounds is not None
        block = self.backgrounds.new_zeros((len(ids), *(high - low), self.backgrounds.shape[-1]))
        stop = np.minimum(high, self.size[1:])
        for step in np.flatnonzero(ids != _PADDING):
            block[step][slices(-low, stop - low)] = self.backgrounds[
                ids[step], : stop[0], : stop[1]
            ]
        return block


def _paste(block: torch.Tensor, origin: list[int], values: torch.Tensor, corner: list[int]) -> None:
    """Copy what overlaps of the values at `corner` into the block at `origin`."""
    into, taken = [], []
    for offset, room, length in zip(
        map(sub, corner, origin), block.shape, values.shape, strict=False
    ):
        low, high = max(offset, 0), min(offset + length, room)
        if low >= high:
            return
        into.append(slice(low, high))
        taken.append(slice(low - offset, high - offset))
    block[tuple(into)] = values[tuple(taken)]


def _patch_bounds(changed: np.ndarray, most_steps: int) -> list[tuple[np.ndarray, np.ndarray]]:
    bounds = []
    for start in range(0, len(changed), most_steps):
        boxes = changed[start : start + most_steps]
        low, high = boxes[:, 0].min(0), boxes[:, 1].max(0)
        if (low < high).all():
            bounds.append((np.array([start, *low]), np.array([start + len(boxes), *high])))
    return bounds


def patchwork(
    frames: np.ndarray,
    background: np.ndarray,
    boxes: np.ndarray,
    to_tensor: Callable[[np.ndarray], torch.Tensor],
    memo: Memo | None = None,
) -> Patchwork:
    """A network's input. `boxes` are left, top, right and bottom of what differs in each frame.

    Clips that have the same background may share a `memo`, and with it the background's work.
    """
    changed = boxes.reshape(-1, 2, 2)[..., ::-1].copy()
    changed[(changed[:, 0] >= changed[:, 1]).any(1)] = _EMPTY_BOX
    bounds = _patch_bounds(changed, _PATCH_STEPS)
    patches = [(low.tolist(), to_tensor(frames[slices(low, high)])) for low, high in bounds]
    size, ids = np.array(frames.shape[:3]), np.zeros(len(frames), int)
    return Patchwork(size, changed, patches, to_tensor(background[None]), ids, memo)


def _changed_after(
    window: Window, steps: np.ndarray, inputs: Sequence[Patchwork], size: np.ndarray
) -> np.ndarray:
    """Per output step, the outputs that read a changed value in one of the input's `steps`."""
    before = window.padding_before(inputs[0].size)[1:]
    boxes = np.concatenate([source.changed[steps] for source in inputs], axis=1)
    low = (boxes[:, :, 0].min(1) + before - window.kernel[1:]) // window.stride[1:] + 1
    high = (boxes[:, :, 1].max(1) - 1 + before) // window.stride[1:] + 1
    changed = np.stack([low.clip(min=0), np.minimum(high, size[1:])], axis=1)
    changed[(changed[:, 0] >= changed[:, 1]).any(1)] = _EMPTY_BOX
    return changed


def _backgrounds_after(
    layer: Callable[..., torch.Tensor], window: Window, inputs: Sequence[Patchwork], ids: np.ndarray
) -> tuple[torch.Tensor, Memo | None]:
    """One frame for each row of `ids`, which names the frames that it reads of each input."""
    memo, key = inputs[-1].memo, (layer, ids.tobytes())
    if memo and key in memo:
        return memo[key]
    size = inputs[0].size
    low, high = window.reach(size, np.zeros(3, int), window.output_size(size))
    windows = (
        [x.background_window(own, low[1:], high[1:]) for x, own in zip(inputs, row, strict=True)]
        for row in ids
    )
    backgrounds = torch.cat([layer(*blocks) for blocks in windows])
    return (backgrounds, None) if memo is None else memo.setdefault(key, (backgrounds, {}))

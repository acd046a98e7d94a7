"""Several clips through a network at once, which is how a GPU is kept busy.

A GPU computes a whole frame sooner than it could be handed the patches. The clips, whatever their
lengths, lie end to end in time with their own padding between them, so each layer is one call.
"""

import threading
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np
import torch

from ml.encoders.backbones.activations import Window, slices
from ml.encoders.masking import Masked

# About 0.7 GB each, in half precision.
MOST_CLIPS = 8

Features = list[np.ndarray]


@dataclass(frozen=True)
class Batch:
    values: list[torch.Tensor]

    def through(
        self, layer: Callable[..., torch.Tensor], window: Window, *others: "Batch"
    ) -> "Batch":
        sizes = [np.array(clip.shape[:3]) for clip in self.values]
        outputs = [window.output_size(size) for size in sizes]
        reaches = [
            window.reach(size, 0 * size, out) for size, out in zip(sizes, outputs, strict=True)
        ]
        # Each clip starts on a multiple of the stride, as it would alone.
        stride = window.stride[0]
        starts = np.cumsum([0, *(-((low[0] - high[0]) // stride) for low, high in reaches)])
        low, high = reaches[-1]
        shape = (starts[-2] * stride + high[0] - low[0], *(high - low)[1:])

        def laid_out(batch: "Batch") -> torch.Tensor:
            block = batch.values[0].new_zeros((*shape, batch.values[0].shape[-1]))
            for clip, size, start, (low, high) in zip(
                batch.values, sizes, starts[:-1], reaches, strict=True
            ):
                corner, read = [start * stride, 0, 0] - low, np.minimum(size, high)
                block[slices(corner, corner + read)] = clip[slices(0 * read, read)]
            return block

        result = layer(*map(laid_out, (self, *others)))
        spans = zip(starts[:-1], outputs, strict=True)
        return Batch([result[start : start + size[0]] for start, size in spans])

    def clips(self) -> list[torch.Tensor]:
        return self.values


class Batcher:
    """Takes one clip from each thread that calls it, and runs those that are waiting together."""

    def __init__(self, run: Callable[[list[Masked]], list[Features]]) -> None:
        self._run, self._most_clips = run, MOST_CLIPS
        self._waiting: deque[tuple[Masked, Future[Features]]] = deque()
        self._turn = threading.Lock()

    def __call__(self, clip: Masked) -> Features:
        future: Future[Features] = Future()
        self._waiting.append((clip, future))
        with self._turn:
            while not future.done():
                self._run_oldest()
        return future.result()

    def _run_oldest(self) -> None:
        taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), self._most_clips))]
        try:
            results = self._run([clip for clip, _ in taken])
        except Exception as error:  # each caller raises it
            # Its traceback holds each layer's tensors, whose memory the next attempt needs.
            traceback.clear_frames(error.__traceback__)
            if isinstance(error, torch.OutOfMemoryError) and len(taken) > 1:
                self._most_clips = len(taken) // 2
                self._waiting.extendleft(reversed(taken))
            else:
                for _, future in taken:
                    future.set_exception(error)
        else:
            for (_, future), features in zip(taken, results, strict=True):
                future.set_result(features)

"""Networks that see 16 frames of 112 pixels at a time, as C3D and the 3D ResNets do."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import torch

from ml.encoders.backbones.layers import Layer

_FRAMES, _SIDE = 16, 112


@dataclass(frozen=True)
class WindowNetwork:
    # From (1, 3, 16, 112, 112) to one vector.
    features: Layer
    # For colours from 0 to 1.
    rgb_mean: torch.Tensor
    rgb_std: torch.Tensor

    def __call__(
        self, frames: np.ndarray, to_tensor: Callable[[np.ndarray], torch.Tensor]
    ) -> torch.Tensor:
        """The mean over windows, which overlap just enough to leave no frame out."""
        small = np.array(
            [cv2.resize(frame, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) for frame in frames]
        )
        starts = np.linspace(0, len(small) - _FRAMES, -(-len(small) // _FRAMES)).astype(int)
        windows = (to_tensor(small[None, start : start + _FRAMES]) for start in starts)
        return torch.stack([self.features(x.movedim(-1, 1)).float() for x in windows]).mean(0).cpu()

"""DINOv2 as an encoder. Give `embed` the option `--encoder docs/examples/dino.py:dino`."""

import numpy as np
import torch
from transformers import Dinov2Model

from ml.library import Shot

_NETWORK = Dinov2Model.from_pretrained("facebook/dinov2-small").eval()
# ImageNet's, with which the network was trained.
_MEAN, _DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


def dino(shot: Shot) -> dict[str, np.ndarray]:
    """The class token, averaged over the first, middle and last masked frame."""
    frames = shot.masked("sb")
    pixels = torch.from_numpy(frames[[0, len(frames) // 2, -1]]) / 255
    with torch.inference_mode():
        answer = _NETWORK(((pixels - _MEAN) / _DEVIATION).permute(0, 3, 1, 2))
    return {"dino": answer.pooler_output.mean(0).numpy()}

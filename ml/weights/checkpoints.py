"""Reading a checkpoint's tensors without running any code that the file may hold."""

from pathlib import Path

import torch
from safetensors.torch import load_file

from ml.errors import InputError
from ml.language import gettext

IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406])
IMAGENET_STD = torch.tensor([0.229, 0.224, 0.225])

Tensors = dict[str, torch.Tensor]


def read_tensors(path: Path) -> Tensors:
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise InputError(
            gettext("{path} is not a file of plain weights; download it again.").format(path=path)
        ) from error

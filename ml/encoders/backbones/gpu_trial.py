"""Trying a GPU before work is given to it. `python -m` on this module prints its free bytes."""

import sys

import torch
from torch.nn import functional

from ml.errors import InputError


def tried_free_bytes(device: str) -> int:
    """For a card too old for its build torch only warns, and then fails at the first kernel."""
    try:
        # One kernel each of torch's own, cuDNN's and cuBLAS's, which drop old cards separately.
        block = torch.ones((1, 8, 4, 4, 4), device=device, dtype=torch.float16)
        values = functional.conv3d(block, block[:, :, :3, :3, :3]).view(2, 4)
        # Kernels run later than they are called, and reading a value waits for them.
        (values @ torch.ones_like(values).T).sum().item()
        return torch.cuda.mem_get_info(device)[0]
    except Exception as error:  # A build without CUDA raises AssertionError, and a driver others.
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"The GPU {device} cannot be used: {reason}") from error


if __name__ == "__main__":
    try:
        print(tried_free_bytes(sys.argv[1]))
    except InputError as error:
        sys.exit(str(error))

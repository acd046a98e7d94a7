"""A backbone's RGB and flow streams, loaded on a device."""

import logging
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import torch

from ml.encoders.backbones.activations import Activations
from ml.encoders.backbones.batch import Batch, Batcher, Features
from ml.encoders.backbones.c3d import c3d
from ml.encoders.backbones.gpu_trial import tried_free_bytes
from ml.encoders.backbones.i3d import I3D
from ml.encoders.backbones.inflated_resnet import InflatedResNet
from ml.encoders.backbones.layers import Placement
from ml.encoders.backbones.patchwork import Memo, Patchwork, patchwork
from ml.encoders.backbones.resnet3d import resnet3d
from ml.encoders.backbones.windows import WindowNetwork
from ml.encoders.masking import Masked
from ml.errors import InputError
from ml.language import gettext
from ml.threads import core_count
from ml.weights.checkpoints import read_tensors


def placement(device: str = "auto", precision: str = "auto") -> Placement:
    """Call this only in the process that will use the device: CUDA does not survive a fork."""
    if device == "auto":
        try:
            return placement("cuda" if torch.cuda.is_available() else "cpu", precision)
        except InputError as error:
            logging.getLogger(__name__).warning("Using the CPU. %s", error)
            device = "cpu"
    kind, _, index = device.partition(":")
    if device != "cpu" and (kind != "cuda" or not (index or "0").isdecimal()):
        raise InputError(f"There is no device called {device}; use cpu, cuda or cuda:N.")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise InputError(f"This machine has no {device} device; use --device cpu.")
    dtype = torch.float32
    if kind == "cuda":
        tried_free_bytes(device)
        # Left on, "fp32" convolutions on recent cards keep only 10 bits.
        torch.backends.cudnn.allow_tf32 = False
        dtype = torch.float16
    elif torch.cpu.get_capabilities().get("avx512_bf16"):
        # Elsewhere bfloat16 is emulated, and slower than fp32.
        dtype = torch.bfloat16
    return Placement(torch.device(device), torch.float32 if precision == "fp32" else dtype)


def _take_cores(count: int) -> None:
    # On first use a thread takes the count that any thread set last, so that use comes first.
    torch.get_num_threads()
    torch.set_num_threads(count)


@cache
def stream_threads(clips_at_once: int) -> ThreadPoolExecutor:
    """A thread for each stream of each clip, with its share of the cores.

    The patches are too small to share out well, and threads that share a layer wait for each other
    whenever another program takes a core.
    """
    count = 2 * clips_at_once
    cores_each = max(1, core_count() // count)
    return ThreadPoolExecutor(count, initializer=_take_cores, initargs=(cores_each,))


class Stream:
    def __init__(self, backbone: str, path: Path, channels: int, where: Placement) -> None:
        self._where, self._batcher = where, Batcher(self.together)
        self._zero_memo: Memo = {}
        self._network: I3D | InflatedResNet | WindowNetwork
        tensors = read_tensors(path)
        try:
            if backbone == "c3d":
                self._network = c3d(tensors, where)
            elif backbone.startswith("resnet3d-"):
                self._network = resnet3d(tensors, int(backbone.partition("-")[2]), where)
            else:
                network = I3D if backbone == "i3d" else InflatedResNet
                self._network = network(tensors, channels, where)
        except KeyError as error:
            raise InputError(
                f"{path} is not a checkpoint of {backbone}, as it lacks {error}; download it again."
            ) from error

    def _to_tensor(self, pixels: np.ndarray) -> torch.Tensor:
        values = torch.from_numpy(pixels.astype(np.float32))
        if pixels.dtype == np.uint8:
            values.sub_(self._network.rgb_mean * 255).div_(self._network.rgb_std * 255)
        return values.to(self._where.device, self._where.dtype)

    def _patchwork(self, clip: Masked) -> Patchwork:
        # Flow's background is always zero.
        memo = None if clip.background.any() else self._zero_memo
        return patchwork(clip.frames, clip.background, clip.boxes, self._to_tensor, memo)

    def _features(self, x: Activations) -> list[Features]:
        assert not isinstance(self._network, WindowNetwork)
        return [[kind.numpy() for kind in clip] for clip in self._network(x)]

    @torch.inference_mode()
    def together(self, clips: list[Masked]) -> list[Features]:
        """Only the patches are sent to the device, where the whole frames are put together."""
        return self._features(Batch([self._patchwork(clip).clips()[0] for clip in clips]))

    @torch.inference_mode()
    def __call__(self, clip: Masked) -> Features:
        """One vector for each kind of feature that the backbone has. Threads may share a stream."""
        try:
            features = self._embedded(clip)
        except torch.OutOfMemoryError as error:
            traceback.clear_frames(error.__traceback__)
            raise InputError(
                gettext("The GPU has no room for one clip; free its memory and retry.")
            ) from error
        if not all(np.isfinite(kind).all() for kind in features):
            raise InputError(
                gettext("The network's values overflowed; check its weights, or use the CPU.")
            )
        return features

    def _embedded(self, clip: Masked) -> Features:
        if isinstance(self._network, WindowNetwork):
            return [self._network(clip.frames, self._to_tensor).numpy()]
        if self._where.device.type == "cuda":
            # Where even one whole clip does not fit, its patches may.
            with suppress(torch.OutOfMemoryError):
                return self._batcher(clip)
        return self._features(self._patchwork(clip))[0]

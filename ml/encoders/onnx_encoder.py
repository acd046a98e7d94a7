"""A user's image or video network, from an ONNX file."""

import glob
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from ml.encoders.interface import Arrays, Shot
from ml.encoders.masking import SIDE
from ml.errors import InputError
from ml.weights import sha256

_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}
# For a video network that takes any number of frames.
_WINDOW_FRAMES = 16


class OnnxEncoder:
    """Runs a network on every `frame_step`th masked frame, and averages each of its outputs.

    An image network gets the frames one by one, and a video network gets windows of them. Pixels
    are RGB from 0 to 1, less `mean` and over `std`; a network that takes bytes gets bytes.
    """

    def __init__(
        self,
        path: Path | str,
        *,
        context: str = "sb",
        mean: float | Sequence[float] = 0,
        std: float | Sequence[float] = 1,
        frame_step: int = 5,
        outputs: Sequence[str] = (),
    ) -> None:
        self.path = path = Path(path)
        if context not in ("sb", "bb", "bg") or frame_step < 1:
            raise InputError("context must be sb, bb or bg, and frame_step 1 or more.")
        if not path.is_file():
            raise InputError(f"There is no file called {path}; check its name and folder.")
        try:
            self._session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise InputError(f"{path.name} is not an ONNX model that runs here: {error}") from error
        self._read_input()
        self._context, self._frame_step = context, frame_step
        self._mean, self._std = np.asarray(mean, np.float32), np.asarray(std, np.float32)
        offered = [output.name for output in self._session.get_outputs()]
        self._outputs = list(outputs or offered)
        if not set(self._outputs) <= set(offered):
            raise InputError(f"The outputs of {path.name} are {', '.join(offered)}; name those.")
        # Exporters put large weights beside the graph, as NAME.onnx.data or NAME.onnx_data.
        files = sorted(path.parent.glob(f"{glob.escape(path.name)}*data"))
        settings = [context, self._mean.tolist(), self._std.tolist(), frame_step, self._outputs]
        described = repr([*map(sha256, [path, *files]), *settings])
        self.sha256 = hashlib.sha256(described.encode()).hexdigest()

    def _read_input(self) -> None:
        first, *others = self._session.get_inputs() or [None]
        sizes = [size if isinstance(size, int) else 0 for size in first.shape] if first else []
        if others or len(sizes) not in (4, 5) or first.type not in _TYPES:
            raise InputError(
                f"{self.path.name} must take one input of float32, float16 or uint8, shaped like "
                "(batch, 3, height, width) or (batch, 3, frames, height, width); wrap any other "
                "network in a Python function."
            )
        self._input_name, self._type, self._batch = first.name, _TYPES[first.type], sizes[0] or 1
        # Exporters may leave the colours' axis open too, and it is then where PyTorch has it.
        axes = (1, 2, 4) if len(sizes) == 5 else (1, 3)
        self._colour_axis = next((axis for axis in axes if sizes[axis] == 3), 1)
        if sizes.pop(self._colour_axis) not in (0, 3):
            raise InputError(f"{self.path.name} must take RGB, but its input is {first.shape}.")
        self._size = (sizes[-1] or SIDE, sizes[-2] or SIDE)
        self._window = (sizes[1] or _WINDOW_FRAMES) if len(sizes) == 4 else None

    def __call__(self, shot: Shot) -> Arrays:
        frames = shot.masked(self._context)[:: self._frame_step]
        frames = np.array([cv2.resize(f, self._size, interpolation=cv2.INTER_AREA) for f in frames])
        if self._type is not np.uint8:
            frames = ((frames / np.float32(255) - self._mean) / self._std).astype(self._type)
        answers = [self._run(sample) for sample in self._samples(frames)]
        stem = self.path.stem
        return {
            _array_name(stem if len(self._outputs) == 1 else f"{stem}_{output}"): np.asarray(
                np.mean(values, axis=0, dtype=np.float32)
            )
            for output, values in zip(self._outputs, zip(*answers, strict=True), strict=True)
        }

    def _samples(self, frames: np.ndarray) -> Sequence[np.ndarray]:
        """Windows overlap as little as covers the clip, and a short clip is looped to fill one."""
        if self._window is None:
            return list(frames)
        last_start, count = max(0, len(frames) - self._window), -(-len(frames) // self._window)
        starts = np.linspace(0, last_start, count).round().astype(int)
        return [frames[(start + np.arange(self._window)) % len(frames)] for start in starts]

    def _run(self, sample: np.ndarray) -> list[np.ndarray]:
        batch = np.moveaxis(np.repeat(sample[None], self._batch, axis=0), -1, self._colour_axis)
        outputs = self._session.run(self._outputs, {self._input_name: np.ascontiguousarray(batch)})
        return [out[0] if np.shape(out)[:1] == (self._batch,) else out for out in outputs]


def _array_name(text: str) -> str:
    name = re.sub(r"\W+", "_", text, flags=re.ASCII)
    return name if name[0].isalpha() else f"onnx_{name}"

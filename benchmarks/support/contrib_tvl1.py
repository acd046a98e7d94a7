"""OpenCV's own TV-L1, in a process of its own: opencv-contrib would overwrite our OpenCV."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

_PACKAGE = "opencv-contrib-python-headless==5.1.0.95"


def install(folder: Path) -> None:
    if not (folder / "cv2").exists():
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(folder)]
        subprocess.run([*pip, _PACKAGE], stdout=sys.stderr, check=True)


def flow_between(greys: np.ndarray, folder: Path) -> tuple[np.ndarray, dict[str, float]]:
    """The field between each frame and the next, and its cost without starting the process."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "arrays.npz")
        np.savez(path, greys=greys)
        variables = os.environ | {"PYTHONPATH": str(folder)}
        subprocess.run([sys.executable, "-P", __file__, path], env=variables, check=True)
        found = dict(np.load(path))
    return found.pop("fields"), {name: round(float(value), 2) for name, value in found.items()}


def _compute(path: str) -> None:
    greys, threads = np.load(path)["greys"], cv2.getNumberOfCPUs()
    # A pair for each core keeps them busier than OpenCV's own threads do.
    cv2.setNumThreads(1)

    def field(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return cv2.optflow.DualTVL1OpticalFlow_create().calc(first, second, None)  # type: ignore[attr-defined]

    wall, cpu = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(threads) as pool:
        fields = np.stack(list(pool.map(field, greys, greys[1:])))
    np.savez(
        path,
        fields=fields,
        seconds=time.perf_counter() - wall,
        cpu_seconds=time.process_time() - cpu,
    )


if __name__ == "__main__":
    _compute(sys.argv[1])

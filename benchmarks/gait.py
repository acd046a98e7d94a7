"""The gait on real clips and on altered copies of them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from django.conf import settings

from benchmarks.support.copies import CHANGES, write_copy
from benchmarks.support.gaits import measured
from ml.encoders import gait

CPU_MINUTES = 3
_CLIPS = (
    "treadmill_side",
    "walking_side",
    "track_single_pass",
    "frontal_paces",
    "sprint_a3",
    "sprint_a6",
)


def _figures(vectors: np.ndarray) -> dict[str, Any]:
    """The original's row comes first. A faster copy's cadence is divided by its speed."""
    cadences_spm, _, _, running = gait.shown(vectors).T
    cadences_spm /= [1, *(change.speed for change in CHANGES.values())]
    return {
        "cadence_spm": dict(
            zip(("original", *CHANGES), cadences_spm.round(1).tolist(), strict=True)
        ),
        "running_in": f"{(running == 1).sum()} of {len(running)}",
    }


def run() -> dict[str, Any]:
    folder = settings.BASE_DIR.parent / "shared" / "footage" / "running"
    if not folder.exists():
        return {"skipped": "needs ../shared/footage/running"}
    results = {}
    with TemporaryDirectory() as scratch:
        for name in _CLIPS:
            paths = [folder / f"{name}.mp4"]
            for label, change in CHANGES.items():
                write_copy(paths[0], change, copy := Path(scratch, f"{label}.mp4"))
                paths.append(copy)
            results[name] = _figures(np.array([measured(path).gait for path in paths]))
    return results

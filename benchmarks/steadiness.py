"""How far an estimate, and the scene that it reads, move when a clip is altered a little."""

from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from benchmarks.support import thumbnail_ridge
from benchmarks.support.embedded_races import ESTIMATE, REALISTIC, Way, arrays_of, embedded
from ml.regression import configs, estimate
from ml.regression.protocols import folds_of
from ml.study.dataset import labels_of

CPU_MINUTES = 10
_CHANGES = ("trimmed", "cropped", "encoded again")
_REAL_CLIPS = ("treadmill_side", "walking_side", "track_single_pass", "sprint_a3", "sprint_a6")


def _moved_share(scenes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The distance between scenes, as a share of the first one's length."""
    return np.linalg.norm(scenes - others, axis=-1) / np.linalg.norm(scenes, axis=-1)


def simulated(seed: int) -> dict[str, Any]:
    """Every fourth clip and its copies are read by a model that never saw their runner."""
    plan = REALISTIC._replace(seed=seed)
    race = embedded(plan)
    labels, rows = labels_of(race.rows), np.arange(0, len(race.rows), 4)
    read = {name: race.vectors[name] for name in configs.keys(configs.ESTIMATE)}
    versions = [{name: array[rows] for name, array in read.items()}]
    versions += [dict(embedded(plan, Way(change=each), rows).vectors) for each in _CHANGES]
    scenes = np.array([each[configs.SCENE] for each in versions])
    minutes, ridges = np.zeros((2, len(versions), len(rows)))
    for train, test in folds_of("by_runner", labels):
        model = estimate.fit({name: array[train] for name, array in read.items()}, labels[train])
        is_new = np.isin(rows, test)
        minutes[:, is_new] = [model.read(each).seconds[is_new] / 60 for each in versions]
        ridge = thumbnail_ridge.fit(read[configs.SCENE][train], labels[train])
        ridges[:, is_new] = [ridge(each)[is_new] / 60 for each in scenes]
    moves, shares = np.abs(minutes[1:] - minutes[0]), _moved_share(scenes[0], scenes[1:])
    return {"clips": len(rows)} | {
        change: {
            "mean_minutes": round(float(move.mean()), 1),
            "most_minutes": round(float(move.max()), 1),
            "thumbnail_ridge_mean_minutes": round(float(np.abs(theirs - ridges[0]).mean()), 1),
            "scene_percent": round(100 * float(share.mean()), 2),
        }
        for change, move, theirs, share in zip(_CHANGES, moves, ridges[1:], shares, strict=True)
    }


def real(path: Path) -> dict[str, float]:
    """These have no race time, so it is the scene's movement, in percent."""
    scene = arrays_of(path, ESTIMATE)[configs.SCENE]
    copies = {change: arrays_of(path, Way(change=change))[configs.SCENE] for change in _CHANGES}
    return {name: round(100 * float(_moved_share(scene, copy)), 2) for name, copy in copies.items()}


def run() -> dict[str, Any]:
    folder = settings.BASE_DIR.parent / "shared" / "footage" / "running"
    on_real: dict[str, Any] = {"skipped": "needs ../shared/footage/running"}
    if folder.exists():
        on_real = {name: real(folder / f"{name}.mp4") for name in _REAL_CLIPS}
    on_simulated = {f"simulated, seed {seed}": simulated(seed) for seed in (2001, 2002)}
    return on_simulated | {"real, scene_percent": on_real}

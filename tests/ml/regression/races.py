"""Made-up embeddings whose source of information is known."""

import numpy as np

from ml.encoders import gait
from ml.regression.labels import Labels, with_previous_splits
from ml.simulator import plan_race

WIDTH = 24
CONFIG = f"{2 * WIDTH}-concat-sb"


def steady_gait(seed):
    """A gait vector that differs from clip to clip by noise alone."""
    vector = np.random.default_rng(seed).normal(1, 0.005, gait.MAP + 8)
    vector[: gait.MAP] = [170, 0.05, 1.5, 0.9, 1] * np.r_[vector[: gait.RUNNING], 1]
    return vector.astype(np.float32)


def race_labels(seed=0, runners=30):
    race = plan_race(seed, runners=runners, trouble_share=0)
    names = [point.name for point in race.points]
    rows = [(each.bib, names.index(each.point), each.crt_seconds) for each in race.passages]
    bibs, points, seconds = map(np.array, zip(*rows, strict=True))
    return with_previous_splits(Labels(bibs, points, seconds.astype(float)))


def race_vectors(labels, *, fatigue=0.0, daylight=0.0, identity=0.0, seed=0):
    """The scene shows the point and any daylight. The runner adds any fatigue, and who they are."""
    rng, fixed = np.random.default_rng(seed), np.random.default_rng(99)
    hours = (labels.crt_seconds[:, None] - 45000) / 3600
    who = np.unique(labels.runners, return_inverse=True)[1]
    vectors = {}
    for stream in ("rgb", "flow"):
        scene = fixed.normal(size=(3, WIDTH))[labels.points]
        scene += daylight * hours * fixed.normal(size=WIDTH)
        runner = fatigue * hours * fixed.normal(size=WIDTH)
        runner += identity * rng.normal(size=(who.max() + 1, WIDTH))[who]
        vectors[f"bg_{stream}_{WIDTH}"] = scene + 0.3 * rng.normal(size=scene.shape)
        vectors[f"sb_{stream}_{WIDTH}"] = scene + runner + rng.normal(size=scene.shape)
    return vectors

"""The verdict on simulated races where it is known what tells the race time."""

from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.support.embedded_races import ESTIMATE, EXAGGERATED, REALISTIC, Race, embedded
from ml.regression import configs, race_model
from ml.study.dataset import Dataset, labels_of

CPU_MINUTES = 7
_UNCHANGING = Race(2004, 15, fatigue=False, daylight=False, trouble_share=0)


def _judged(dataset: Dataset) -> dict[str, Any]:
    trained = race_model.train(dataset.vectors, labels_of(dataset.rows), configs.ESTIMATE)
    report = trained.evaluation["protocols"]["by_runner"]
    scores = {"default": report["model"]} | report["baselines"]
    return {
        "clips": len(dataset.rows),
        "verdict": report["verdict"]["kind"],
        **{name: round(each["mae_minutes"], 1) for name, each in scores.items()},
    }


def _shuffled(dataset: Dataset) -> Dataset:
    times = np.random.default_rng(0).permutation([row.crt_seconds for row in dataset.rows])
    rows = [replace(row, crt_seconds=t) for row, t in zip(dataset.rows, times, strict=True)]
    return replace(dataset, rows=rows)


def run() -> dict[str, Any]:
    return {
        "footage": "simulated; errors are in minutes",
        "light and published fatigue": _judged(embedded(REALISTIC)),
        "the same with shuffled labels": _judged(_shuffled(embedded(REALISTIC))),
        "exaggerated fatigue alone": _judged(embedded(EXAGGERATED)),
        "neither": _judged(embedded(_UNCHANGING, ESTIMATE)),
    }

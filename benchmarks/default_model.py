"""Time and memory to train, evaluate and calibrate the default model, with its control.

The features are random, at their true widths: the work does not depend on their values.
"""

import time
import tracemalloc
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ml import gait, simulator
from ml.regression import race_model
from ml.regression.fitting import DEFAULT, regressor_class
from ml.study.dataset import Row, labels_of


def _measure(runners: int) -> dict[str, float]:
    passages = simulator.plan_race(0, runners=runners).passages
    labels = labels_of(
        [Row(each.file, each.bib, each.point, each.crt_seconds) for each in passages]
    )
    widths = {f"{c}_{s}_1024": 1024 for c in ("sb", "bg") for s in ("rgb", "flow")}
    rng = np.random.default_rng(0)
    vectors = {
        key: rng.random((len(labels), width), np.float32)
        for key, width in (widths | {"gait": gait.LENGTH}).items()
    }
    tracemalloc.start()
    start = time.process_time()
    with threadpool_limits(1):
        trained = race_model.train(vectors, labels, "2048-concat-sb")
    seconds, peak_bytes = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "cpu_seconds": seconds,
        "peak_megabytes": peak_bytes / 1e6,
        "stored_megabytes": sum(array.nbytes for array in trained.arrays.values()) / 1e6,
    }


def run() -> dict[str, Any]:
    # Tracing memory would slow the import, and count it.
    regressor_class(DEFAULT)
    return {f"{3 * runners} clips": _measure(runners) for runners in (152, 1520)}

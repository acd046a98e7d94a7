"""What DIS costs or gains in MAE against TV-L1, on one simulated race's clips, tracks and folds.

Only the gait changes with race time in it, so the flow has something to find.
"""

from typing import Any

import numpy as np

from benchmarks.support.embedded_races import EXAGGERATED, Way, embedded
from ml.regression.baselines import point_median
from ml.regression.evaluation import errors, lead
from ml.regression.fitting import DEFAULT, Learner, inputs_for
from ml.regression.protocols import folds_of
from ml.study.dataset import Dataset, labels_of

CPU_MINUTES = 5
_REPEATS = 3
# Regressor and config. The estimate is not among them, since it reads neither stream.
_MODELS = {
    "flow alone, mlp": ("mlp", "1024-flow-sb"),
    "flow alone, kernel ensemble": (DEFAULT, "1024-flow-sb"),
    "both streams, mlp": ("mlp", "2048-concat-sb"),
    "both streams, kernel ensemble": (DEFAULT, "2048-concat-sb"),
}


def compare(dis: Dataset, tvl1: Dataset) -> dict[str, Any]:
    labels = labels_of(dis.rows)
    repeats = [folds_of("by_runner", labels, repeat=repeat) for repeat in range(_REPEATS)]

    def predicted(dataset: Dataset, regressor: str, config: str) -> np.ndarray:
        inputs = inputs_for(regressor, config, dataset.vectors)
        return np.array(
            [Learner(regressor, seed).held_out(inputs, labels, f) for seed, f in enumerate(repeats)]
        )

    def minutes(predictions: np.ndarray) -> float:
        return round(errors(labels, predictions)["mae_minutes"], 1)

    table = {}
    for name, model in _MODELS.items():
        by_dis, by_tvl1 = predicted(dis, *model), predicted(tvl1, *model)
        cost = lead(labels, by_tvl1, rival=by_dis)
        table[name] = {
            "dis": minutes(by_dis),
            "tvl1": minutes(by_tvl1),
            "dis_minus_tvl1": round(cost["minutes"], 1),
            "interval": np.round(cost["interval_minutes"], 1).tolist(),
        }
    medians = np.array([point_median(labels, folds) for folds in repeats])
    return {
        "footage": "simulated",
        "clips": len(labels),
        "flow_stream_starts_from_rgb": (dis.recipe or {})["flow_stream_starts_from_rgb"],
        "point_median_mae_minutes": minutes(medians),
        "mae_minutes": table,
    }


def run() -> dict[str, Any]:
    return compare(*(embedded(EXAGGERATED, Way(("sb",), flow=each)) for each in ("dis", "tvl1")))

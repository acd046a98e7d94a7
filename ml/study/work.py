"""Doing a plan's pieces on all cores. Each is one repeat of one cell, and stands alone."""

from collections.abc import Collection, Iterator

import numpy as np
from joblib import Parallel, delayed

from ml.regression.fitting import Inputs, Learner, inputs_for
from ml.regression.labels import Labels
from ml.regression.protocols import Fold
from ml.study.plan import Plan
from ml.threads import core_count

# For fewer fitted values than this, starting processes takes longer than the work.
_LEAST_VALUES_FOR_PROCESSES = 10**8


def pieces(plan: Plan) -> list[str]:
    return [cell.piece(r) for cell, trial in plan.cells.items() for r in range(len(trial.repeats))]


def _piece(
    name: str, learner: Learner, inputs: Inputs, labels: Labels, folds: list[Fold]
) -> tuple[str, np.ndarray]:
    return name, learner.held_out(inputs, labels, folds)


def work(
    plan: Plan, done: Collection[str] = (), cores: int | None = None
) -> Iterator[tuple[str, np.ndarray]]:
    """The name and held-out predictions of each piece that is not yet done."""

    def due() -> Iterator[tuple[str, Learner, Inputs, Labels, list[Fold]]]:
        for cell, trial in plan.cells.items():
            inputs = inputs_for(cell.regressor, cell.config, trial.dataset.vectors)
            for repeat, folds in enumerate(trial.repeats):
                if cell.piece(repeat) not in done:
                    seed = int(np.random.default_rng([plan.settings.seed, repeat]).integers(2**31))
                    learner = Learner(cell.regressor, seed, forward=cell.protocol == "forward")
                    yield cell.piece(repeat), learner, inputs, trial.labels, folds

    values = sum(inputs.values.size * len(folds) for _, _, inputs, _, folds in due())
    count = (cores or core_count()) if values > _LEAST_VALUES_FOR_PROCESSES else 1
    parallel = Parallel(count, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    return parallel(delayed(_piece)(*arguments) for arguments in due())

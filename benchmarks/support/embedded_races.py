"""Simulated races taken through the real pipeline, on the `paper` weights."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from ml import simulator
from ml.pipeline import embed, find_passages, load_pipeline, open_footage
from ml.recipe import obtain_recipe
from ml.study.dataset import Dataset, Row
from webapp.footage.weight_folders import weight_folders


class Race(NamedTuple):
    seed: int
    runners: int
    fatigue: bool
    daylight: bool

    def plan(self) -> simulator.SimulatedRace:
        return simulator.plan_race(**self._asdict())


# The models' settings were chosen on these two, and are reported on the others.
TUNED_ON = (Race(1, 30, True, False), Race(2, 20, False, True))
REPORTED = {
    "fatigue": Race(201, 40, True, False),
    "daylight": Race(202, 30, False, True),
    "neither": Race(203, 22, False, False),
}


@cache
def embedded(race: Race) -> Dataset:
    """About 2 CPU seconds a clip."""
    recipe = obtain_recipe(weight_folders(), weight_set="paper")
    pipeline, plan, clips = load_pipeline(recipe, weight_folders()), race.plan(), []
    with TemporaryDirectory() as folder:
        for passage in plan.passages:
            path = Path(folder, passage.file)
            simulator.write_clip(plan, passage, path)
            footage = open_footage(path, pipeline)
            clips.append(
                embed(footage, find_passages(footage, pipeline)[0], ["sb", "bg"], pipeline)
            )
    rows = [Row(each.file, each.bib, each.point, each.crt_seconds) for each in plan.passages]
    vectors = {key: np.stack([clip[key] for clip in clips]) for key in clips[0]}
    return Dataset(rows, vectors, recipe.described())

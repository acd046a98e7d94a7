"""Simulated races taken through the real pipeline, on the `paper` weights."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from ml import simulator
from ml.encoders.pipeline import embed, find_passages, load_pipeline, open_footage
from ml.encoders.recipe import obtain_recipe
from ml.study.dataset import Dataset
from ml.study.labelling import Row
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


def embedded_by_flow(
    race: Race, flows: Sequence[str], contexts: Sequence[str]
) -> dict[str, Dataset]:
    """The same clips and tracks, embedded with each of the flow methods."""
    folders, plan = weight_folders(), race.plan()
    pipelines = {
        flow: load_pipeline(obtain_recipe(folders, weight_set="paper", flow=flow), folders)
        for flow in flows
    }
    clips: dict[str, list[dict[str, np.ndarray]]] = {flow: [] for flow in flows}
    with TemporaryDirectory() as folder:
        for passage in plan.passages:
            path = Path(folder, passage.file)
            simulator.write_clip(plan, passage, path)
            footage = open_footage(path, pipelines[flows[0]])
            runner = find_passages(footage, pipelines[flows[0]])[0]
            for flow, pipeline in pipelines.items():
                clips[flow].append(embed(footage, runner, contexts, pipeline))
    rows = [Row(each.file, each.bib, each.point, each.crt_seconds) for each in plan.passages]
    return {
        flow: Dataset(
            rows,
            {key: np.stack([clip[key] for clip in own]) for key in own[0]},
            pipelines[flow].recipe.described(),
        )
        for flow, own in clips.items()
    }


@cache
def embedded(race: Race) -> Dataset:
    """About 2 CPU seconds a clip."""
    return embedded_by_flow(race, ["dis"], ["sb", "bg"])["dis"]

"""Simulated races taken through the real pipeline. Clips and their arrays are kept between runs."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.support.camera_files import FOLDER
from benchmarks.support.copies import CHANGES, write_copy
from ml import simulator
from ml.encoders import pipeline as stages
from ml.encoders.interface import Arrays, encode
from ml.encoders.recipe import obtain_recipe
from ml.files import npz_bytes
from ml.simulator.field import Fatigue
from ml.study.dataset import Dataset
from ml.study.labelling import Row
from webapp.footage.weight_folders import weight_folders


class Race(NamedTuple):
    """Settings were chosen on seeds under 1000, so accuracy is reported on the others."""

    seed: int
    runners: int
    fatigue: Fatigue = True
    daylight: bool = True
    edition: int = 0
    cloud: float | None = None
    trouble_share: float = 0.1

    @cache  # noqa: B019
    def plan(self) -> simulator.SimulatedRace:
        return simulator.plan_race(**self._asdict())

    @property
    def folder(self) -> Path:
        return FOLDER / "-".join(map(str, ("race", *self)))


class Way(NamedTuple):
    """How a clip is embedded. Without a context it gets the scene and the gait alone."""

    contexts: Sequence[str] = ()
    weight_set: str = "paper"
    flow: str = "dis"
    # One of `CHANGES`, made to the clip first.
    change: str | None = None

    @cache  # noqa: B019
    def pipeline(self) -> stages.Pipeline:
        recipe = obtain_recipe(weight_folders(), weight_set=self.weight_set, flow=self.flow)
        return stages.load_pipeline(recipe, weight_folders())


ESTIMATE, WITH_BACKBONE = Way(), Way(("sb",))
REALISTIC = Race(2001, 40)
# The gait is all that changes with race time here, so the runner holds a signal to find.
EXAGGERATED = Race(2003, 20, "exaggerated", daylight=False, trouble_share=0)


def arrays_of(path: Path, way: Way) -> Arrays:
    """Of the likeliest runner, even where a person would be asked."""
    pipeline = way.pipeline()
    with TemporaryDirectory() as scratch:
        if way.change:
            write_copy(path, CHANGES[way.change], path := Path(scratch, "copy.mp4"))
        footage = stages.open_footage(path, pipeline)
        shot = stages.shot_of(footage, stages.find_passages(footage, pipeline)[0])
    encoders = stages.encoders_for(way.contexts, pipeline)
    return encode(shot, encoders or [stages.gait_encoder, stages.scene_encoder])


def _kept_arrays(race: Race, passage: simulator.PlannedPass, way: Way) -> Arrays:
    clip = race.folder / passage.file
    parts = (way.pipeline().recipe.fingerprint, *way.contexts, way.change or "whole")
    kept, unfinished = clip.with_suffix(f".{'-'.join(parts)}.npz"), clip.with_suffix(".part")
    if not clip.exists():
        simulator.write_clip(race.plan(), passage, unfinished)
        unfinished.rename(clip)
    if not kept.exists():
        unfinished.write_bytes(npz_bytes(arrays_of(clip, way)))
        unfinished.rename(kept)
    with np.load(kept) as arrays:
        return dict(arrays)


def embedded(race: Race, way: Way = WITH_BACKBONE, rows: Iterable[int] | None = None) -> Dataset:
    """About 2 CPU seconds a clip, the first time."""
    everyone = race.plan().passages
    passages = everyone if rows is None else [everyone[row] for row in rows]
    clips = [_kept_arrays(race, passage, way) for passage in passages]
    return Dataset(
        [Row(each.file, each.bib, each.point, each.crt_seconds) for each in passages],
        {key: np.stack([clip[key] for clip in clips]) for key in clips[0]},
        way.pipeline().recipe.described(),
    )

"""A video's gait, as the product measures it with the `paper` detector."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from ml import simulator
from ml.encoders import gait
from ml.encoders import pipeline as stages
from ml.encoders.recipe import obtain_recipe
from ml.errors import InputError
from ml.simulator.camera import HEIGHT_PX, WIDTH_PX
from ml.simulator.field import PlannedPass
from ml.tracking.passages import Passage, doubt
from ml.tracking.tracks import overlaps
from webapp.footage.weight_folders import weight_folders

# Nothing was tuned on these seeds. Each has what `plan_race` takes beside its seed.
UNTUNED_RACES = {
    2001: {"runners": 40},
    2006: {"runners": 60, "edition": 1, "cloud": 0.8},
    2007: {"runners": 60, "start_hour": 9},
}


class Measured(NamedTuple):
    # Of the likeliest runner, even where a person would be asked.
    gait: np.ndarray
    needs_help: bool
    passage: Passage


class Filmed(NamedTuple):
    # Whether the runner was chosen: right, wrong, asked or refused.
    outcome: str
    # All zero if the clip waits for a person, as on the site.
    gait: np.ndarray


@cache
def _pipeline() -> stages.Pipeline:
    folders = weight_folders()
    return stages.load_pipeline(obtain_recipe(folders, weight_set="paper"), folders)


def measured(path: Path) -> Measured:
    footage = stages.open_footage(path, _pipeline())
    passages = stages.find_passages(footage, _pipeline())
    vectors = stages.gait_encoder(stages.shot_of(footage, passages[0]))
    return Measured(vectors["gait"], doubt(passages) is not None, passages[0])


def untuned_races(trouble_share: float = 0.1) -> list[simulator.SimulatedRace]:
    return [
        simulator.plan_race(seed, trouble_share=trouble_share, **options)  # type: ignore[arg-type]
        for seed, options in UNTUNED_RACES.items()
    ]


def filmed(race: simulator.SimulatedRace, passage: PlannedPass) -> Filmed:
    """About 0.7 CPU seconds."""
    scene = simulator.stage_passage(race, passage)
    with TemporaryDirectory() as folder:
        simulator.write_scene(scene, path := Path(folder, "clip.mp4"))
        try:
            vector, needs_help, chosen = measured(path)
        except InputError:
            return Filmed("refused", np.zeros(gait.MAP))
    if needs_help:
        return Filmed("asked", np.zeros(gait.MAP))
    true = simulator.true_boxes(scene, scene.runners[0])[chosen.start_frame : chosen.stop_frame]
    overlap = overlaps(chosen.boxes * np.tile((WIDTH_PX, HEIGHT_PX), 2), true).diagonal()
    return Filmed("right" if (overlap > 0.4).mean() > 0.5 else "wrong", vector)

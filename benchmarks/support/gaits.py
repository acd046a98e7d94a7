"""A video's gait, as the product measures it with the `paper` detector."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ml.encoders import pipeline as stages
from ml.encoders.recipe import obtain_recipe
from ml.tracking.passages import doubt
from webapp.footage.weight_folders import weight_folders


class Measured(NamedTuple):
    # Of the likeliest runner, even where a person would be asked.
    gait: np.ndarray
    needs_help: bool


@cache
def _pipeline() -> stages.Pipeline:
    folders = weight_folders()
    return stages.load_pipeline(obtain_recipe(folders, weight_set="paper"), folders)


def measured(path: Path) -> Measured:
    footage = stages.open_footage(path, _pipeline())
    passages = stages.find_passages(footage, _pipeline())
    vectors = stages.gait_encoder(stages.shot_of(footage, passages[0]))
    return Measured(vectors["gait"], doubt(passages) is not None)

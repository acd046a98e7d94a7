"""A race's labelled clips, in the form that `ml.study` takes."""

import numpy as np

from ml.errors import InputError
from ml.language import gettext
from ml.study.dataset import Dataset
from ml.study.labelling import Row
from webapp.analysis.embeddings import stored_vectors
from webapp.analysis.models import Recipe
from webapp.analysis.results import training_clips
from webapp.races.arrays import race_arrays
from webapp.races.models import Race


def labelled_rows(race: Race, recipe: Recipe) -> dict[int, Row]:
    """By clip. Bibs can be blank and names repeat, so ids stand in where they must."""
    arrays, points = race_arrays(race), list(race.points.values_list("name", flat=True))
    waves = dict(zip(arrays.runner_ids.tolist(), arrays.race.start_offset_seconds, strict=True))
    clips = training_clips(race, recipe).values_list(
        "pk", "runner", "runner__bib", "point__name", "point__order", "actual_seconds"
    )
    return {
        pk: Row(
            f"clip-{pk}",
            bib or f"runner-{runner}",
            point if points.count(point) == 1 else f"{point} ({order})",
            seconds,
            float(waves.get(runner, 0)),
        )
        for pk, runner, bib, point, order, seconds in clips
    }


def stored_dataset(
    race: Race, rows: dict[int, Row], recipe: Recipe, contexts: list[str]
) -> Dataset:
    """Without the clips whose embedding failed, which a study then lists as left out."""
    vectors = stored_vectors(race, recipe.pk, contexts, list(rows))
    whole = np.all([np.isfinite(array).all(1) for array in vectors.values()], axis=0)
    if not vectors or not whole.any():
        raise InputError(
            gettext("No clip of {race} could be embedded with {backbone}.").format(
                race=race, backbone=recipe.value.backbone
            )
        )
    kept = [row for row, is_whole in zip(rows.values(), whole, strict=True) if is_whole]
    vectors = {key: array[whole] for key, array in vectors.items()}
    return Dataset(kept, vectors, recipe.value.described(), is_simulated=race.is_simulated)

"""Storing what a model says of a race's clips."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ml.regression import race_model
from ml.regression.race_model import Estimates, Vectors
from webapp.analysis.embeddings import embedding_ids, stored_vectors
from webapp.analysis.models import Model, Prediction, unpacked
from webapp.analysis.scores import renew_stamp
from webapp.analysis.team_models import starts_at_another_hour
from webapp.analysis.timing import clip_timing
from webapp.races.arrays import race_arrays
from webapp.races.models import Race
from webapp.webhooks.news import predictions_created


class Batch(NamedTuple):
    # The clip and embedding ids of the rows.
    ids: Sequence[tuple[int, int]]
    estimates: Estimates
    vectors: Vectors


def _with_interval(prefix: str, seconds: float, margin: float) -> dict[str, float | None]:
    known = np.isfinite(seconds + margin)
    return {
        f"{prefix or 'crt_'}seconds": float(seconds) if np.isfinite(seconds) else None,
        f"{prefix}low_seconds": max(0.0, float(seconds - margin)) if known else None,
        f"{prefix}high_seconds": float(seconds + margin) if known else None,
    }


def save_predictions(race: Race, model: Model, batch: Batch, is_news: bool = True) -> None:
    """Call this inside a transaction. Webhooks hear of the new ones if `is_news`."""
    embeddings, estimates = batch.ids, batch.estimates
    # A clip may have been deleted, or given another runner, since its embedding was read.
    standing = embedding_ids(race, model.recipe_id, "sb").items()
    rivals = {name: seconds.ravel() for name, seconds in estimates.rivals.items()}
    predictions = [
        Prediction(
            model=model,
            clip_id=ids[0],
            is_out_of_fold=bool(estimates.out_of_fold[row]),
            is_out_of_range=bool(estimates.out_of_range[row]),
            is_warm_up=bool(estimates.warm_up[row]),
            rivals={name: float(s[row]) for name, s in rivals.items() if np.isfinite(s[row])},
            **_with_interval("", estimates.video[row], estimates.video_margin[row]),
            **_with_interval("combined_", estimates.combined[row], estimates.combined_margin[row]),
        )
        for row, ids in enumerate(embeddings)
        if ids in standing
    ]
    if is_news:
        known = set(model.predictions.values_list("clip", flat=True))
        predictions_created(race.pk, model.pk, {each.clip_id for each in predictions} - known)
    Prediction.objects.bulk_create(
        predictions,
        update_conflicts=True,
        unique_fields=["model", "clip"],
        update_fields=["rivals", "is_out_of_range", *_with_interval("combined_", np.nan, np.nan)],
    )
    renew_stamp(race.pk)


def new_predictions(race: Race, model: Model, again: bool) -> Batch | None:
    """Of the clips without one or, with `again`, all but the training clips: splits change."""
    done = model.predictions.all()
    done = done.filter(is_out_of_fold=True) if again else done
    embedded = embedding_ids(race, model.recipe_id, "sb")
    clips = race.clips.exclude(pk__in=done.values("clip")).values_list("pk", "runner", "point")
    visits = {pk: (runner, point) for pk, runner, point in clips if pk in embedded}
    vectors = stored_vectors(race, model.recipe_id, ["sb", "bg"], list(visits))
    if not vectors:
        return None
    timing = clip_timing(race_arrays(race), list(visits.values()), model.point_ids)
    # Not through `model`, which would keep its megabytes for as long as the caller keeps it.
    arrays = Model.objects.filter(pk=model.pk).values_list("arrays", flat=True).first()
    if arrays is None:
        return None
    estimates = race_model.predict(
        unpacked(arrays), vectors, timing.points, timing.previous, model.race_id == race.pk
    )
    if starts_at_another_hour(model, race):
        estimates = replace(estimates, out_of_range=np.ones(len(visits), bool))
    return Batch([(pk, embedded[pk]) for pk in visits], estimates, vectors)

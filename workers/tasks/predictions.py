"""Storing what a model says of a race's clips."""

from collections.abc import Sequence

import numpy as np

from ml.encoders import gait
from ml.regression import race_model
from ml.regression.race_model import Estimates, Vectors
from webapp.analysis.embeddings import embedding_ids, stored_vectors
from webapp.analysis.models import Model, Prediction, unpacked
from webapp.analysis.timing import clip_timing
from webapp.races.arrays import race_arrays
from webapp.races.models import Race
from webapp.webhooks.news import predictions_created


def _with_interval(prefix: str, seconds: float, margin: float) -> dict[str, float | None]:
    known = np.isfinite(seconds + margin)
    return {
        f"{prefix or 'crt_'}seconds": float(seconds) if np.isfinite(seconds) else None,
        f"{prefix}low_seconds": max(0.0, float(seconds - margin)) if known else None,
        f"{prefix}high_seconds": float(seconds + margin) if known else None,
    }


def save_predictions(
    race: Race,
    model: Model,
    embeddings: Sequence[tuple[int, int]],
    estimates: Estimates,
    vectors: Vectors,
) -> None:
    """`embeddings` are the clip and embedding ids of the rows. Call this inside a transaction."""
    # A clip may have been deleted, or given another runner, since its embedding was read.
    standing = embedding_ids(race, model.recipe_id, "sb").items()
    predictions = [
        Prediction(
            model=model,
            clip_id=ids[0],
            is_out_of_fold=bool(estimates.out_of_fold[row]),
            is_out_of_range=bool(estimates.out_of_range[row]),
            gait=vectors["gait"][row, : gait.MAP].tolist(),
            **_with_interval("", estimates.video[row], estimates.video_margin[row]),
            **_with_interval("combined_", estimates.combined[row], estimates.combined_margin[row]),
        )
        for row, ids in enumerate(embeddings)
        if ids in standing
    ]
    known = set(model.predictions.values_list("clip", flat=True))
    predictions_created(race.pk, model.pk, {each.clip_id for each in predictions} - known)
    Prediction.objects.bulk_create(
        predictions,
        update_conflicts=True,
        unique_fields=["model", "clip"],
        update_fields=["combined_seconds", "combined_low_seconds", "combined_high_seconds"],
    )


def predict_clips(race: Race, model: Model, again: bool) -> None:
    """Those without a prediction or, with `again`, all but the training clips: splits change."""
    done = model.predictions.all()
    done = done.filter(is_out_of_fold=True) if again else done
    embedded = embedding_ids(race, model.recipe_id, "sb")
    clips = race.clips.exclude(pk__in=done.values("clip")).values_list("pk", "runner", "point")
    visits = {pk: (runner, point) for pk, runner, point in clips if pk in embedded}
    vectors = stored_vectors(race, model.recipe_id, ["sb"], list(visits))
    if vectors:
        timing = clip_timing(race_arrays(race), list(visits.values()), model.point_ids)
        arrays = unpacked(model.arrays)
        estimates = race_model.predict(arrays, vectors, timing.points, timing.previous)
        ids = [(pk, embedded[pk]) for pk in visits]
        save_predictions(race, model, ids, estimates, vectors)

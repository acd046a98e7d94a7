"""Storing what a model says of a race's clips."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ml.regression import configs, race_model
from ml.regression.race_model import Estimates, Vectors
from webapp.analysis.embeddings import embedding_ids, stored_vectors
from webapp.analysis.models import Analysis, Model, Prediction, unpacked
from webapp.analysis.scores import renew_stamp
from webapp.analysis.team_models import starts_at_another_hour
from webapp.analysis.timing import clip_timing
from webapp.footage.models import Clip
from webapp.jobs.models import Job
from webapp.races.arrays import race_arrays
from webapp.races.models import Race
from webapp.webhooks.news import predictions_created
from workers.claims import saving_results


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
    # A clip may have been deleted, or given another runner, since its embedding was read.
    standing = embedding_ids(race, model.recipe_id, "sb").items()
    rows = {row: ids[0] for row, ids in enumerate(batch.ids) if ids in standing}
    _save(race, model, batch.estimates, rows, is_news)


def _save(
    race: Race, model: Model, estimates: Estimates, clip_ids: dict[int, int], is_news: bool
) -> None:
    """`clip_ids` are by row of the estimates. Other rows are left out."""
    rivals = {name: seconds.ravel() for name, seconds in estimates.rivals.items()}
    predictions = [
        Prediction(
            model=model,
            clip_id=clip_id,
            is_out_of_fold=bool(estimates.out_of_fold[row]),
            is_out_of_range=bool(estimates.out_of_range[row]),
            is_warm_up=bool(estimates.warm_up[row]),
            rivals={name: float(s[row]) for name, s in rivals.items() if np.isfinite(s[row])},
            **_with_interval("", estimates.video[row], estimates.video_margin[row]),
            **_with_interval("combined_", estimates.combined[row], estimates.combined_margin[row]),
        )
        for row, clip_id in clip_ids.items()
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
    if vectors and (estimates := _estimates(race, model, vectors, list(visits.values()))):
        return Batch([(pk, embedded[pk]) for pk in visits], estimates, vectors)
    return None


def _estimates(
    race: Race, model: Model, vectors: Vectors, visits: list[tuple[Any, Any]]
) -> Estimates | None:
    """`visits` are each row's runner and point. None if the model has been deleted."""
    timing = clip_timing(race_arrays(race), visits, model.point_ids)
    # Not through `model`, which would keep its megabytes for as long as the caller keeps it.
    arrays = Model.objects.filter(pk=model.pk).values_list("arrays", flat=True).first()
    if arrays is None:
        return None
    estimates = race_model.predict(
        unpacked(arrays), vectors, timing.points, timing.previous, model.race_id == race.pk
    )
    if starts_at_another_hour(model, race):
        estimates = replace(estimates, out_of_range=np.ones(len(visits), bool))
    return estimates


def predict_early(job: Job, clip: Clip, recipe_id: str, arrays: Vectors) -> bool:
    """From the first arrays of a clip's embedding. False if the race has no model that can."""
    race = job.race
    in_use = Analysis.objects.filter(race=race, model__recipe=recipe_id)
    analysis = in_use.select_related("model").defer("model__arrays").first()
    if not (analysis and (model := analysis.model) and configs.is_possible(model.config, arrays)):
        return False
    vectors = {name: array[None].astype(np.float32) for name, array in arrays.items()}
    estimates = _estimates(race, model, vectors, [(clip.runner_id, clip.point_id)])
    with saving_results(job):
        # The training's row before the clip's and the predictions, as training itself takes them.
        race.jobs.select_for_update().filter(kind="train").first()
        unchanged = race.clips.select_for_update(no_key=True).filter(
            pk=clip.pk, track=clip.track_id, runner=clip.runner_id, point=clip.point_id
        )
        if estimates and unchanged.first() and in_use.filter(model=model).exists():
            _save(race, model, estimates, {0: clip.pk}, is_news=True)
            return True
    return False

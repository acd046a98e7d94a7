"""Keeping a race's model and predictions up to date with its clips and labels."""

import hashlib
from importlib.metadata import version

import numpy as np
from django.db import transaction

from ml.progress import Progress
from ml.regression.configs import default_config, features
from ml.regression.labels import Labels, TargetScaling
from ml.regression.training import Fitted, train
from webapp.analysis.models import Analysis, Embedding, Model, Prediction, Report, packed, unpacked
from webapp.analysis.results import training_clips
from webapp.analysis.status import shortfall
from webapp.jobs.claims import saving_results
from webapp.jobs.models import PENDING, Job
from webapp.jobs.queue import enqueue
from webapp.races.models import Race

# While a batch of clips is coming in, training after each one would take the cores from them.
_BATCH_SECONDS = 90


def clip_settled(job: Job) -> None:
    """Predict the job's clip at once, and train again now or, during a batch, soon."""
    with transaction.atomic():
        analysis = Analysis.objects.filter(race_id=job.race_id).first()
        if analysis is None:
            return
        if analysis.model:
            _predict_missing(job.race, analysis.model)
        others = job.race.jobs.filter(kind="embed", status__in=PENDING).exclude(pk=job.pk)
        delay_seconds = _BATCH_SECONDS if analysis.model and others.exists() else 0
        enqueue("train", job.race_id, delay_seconds=delay_seconds)


def _features(config: str, stored_vectors: list[bytes | memoryview]) -> np.ndarray:
    rows = [unpacked(content) for content in stored_vectors]
    return features(config, {key: np.stack([row[key] for row in rows]) for key in rows[0]})


def _save_predictions(
    model: Model, clip_ids: list[int], seconds: np.ndarray, is_out_of_fold: bool
) -> None:
    predictions = (
        Prediction(
            model=model,
            clip_id=clip_id,
            crt_seconds=value,
            low_seconds=max(0, value - model.margin_seconds),
            high_seconds=value + model.margin_seconds,
            is_out_of_fold=is_out_of_fold,
        )
        for clip_id, value in zip(clip_ids, seconds.tolist(), strict=True)
    )
    Prediction.objects.bulk_create(predictions, ignore_conflicts=True)


def _predict_missing(race: Race, model: Model) -> None:
    embeddings = Embedding.objects.filter(clip__race=race, recipe=model.recipe_id, context="sb")
    missing = dict(
        embeddings.exclude(clip__predictions__model=model).values_list("clip", "vectors")
    )
    if missing:
        scaling = TargetScaling(model.target_offset_seconds, model.target_divisor_seconds)
        fitted = Fitted(unpacked(model.arrays), scaling)
        seconds = fitted.predict_seconds(_features(model.config, list(missing.values())))
        _save_predictions(model, list(missing), seconds, is_out_of_fold=False)


def train_model(job: Job, progress: Progress) -> None:
    race = job.race
    analysis = Analysis.objects.filter(race=race).first()
    if analysis is None:
        return
    current = Analysis.objects.filter(race=race, recipe=analysis.recipe)
    if any(shortfall(race, analysis)):
        # The labels that it was trained on have been taken back.
        current.update(model=None)
        return
    rows = list(
        training_clips(race, analysis.recipe).values_list(
            "pk",
            "embeddings__pk",
            "runner",
            "point__order",
            "actual_seconds",
            "embeddings__vectors",
        )
    )
    digest = hashlib.sha256(repr([row[:-1] for row in rows]).encode()).hexdigest()
    if analysis.model and analysis.model.training_digest == digest:
        with saving_results(job):
            _predict_missing(race, analysis.model)
        return
    clip_ids, embedding_ids, runners, points, seconds, vectors = map(list, zip(*rows, strict=True))
    config = default_config(analysis.recipe.value.width)
    labels = Labels(np.array(runners), np.array(points), np.array(seconds))
    trained = train(_features(config, vectors), labels, progress)
    with saving_results(job):
        model = race.fitted_models.create(
            recipe=analysis.recipe,
            config=config,
            regressor="mlp",
            arrays=packed(trained.fitted.arrays),
            target_offset_seconds=trained.fitted.scaling.offset_seconds,
            target_divisor_seconds=trained.fitted.scaling.divisor_seconds,
            margin_seconds=trained.margin_seconds,
            training_digest=digest,
            library_versions={name: version(name) for name in ("numpy", "scikit-learn", "torch")},
        )
        Report.objects.create(model=model, evaluation=trained.evaluation)
        # A clip may have been deleted, or given another runner, while the model was training.
        standing = Embedding.objects.filter(clip__race=race).values_list("pk", flat=True)
        kept = np.isin(embedding_ids, list(standing))
        kept_ids = np.array(clip_ids)[kept].tolist()
        _save_predictions(model, kept_ids, trained.out_of_fold_seconds[kept], is_out_of_fold=True)
        _predict_missing(race, model)
        current.update(model=model)
        race.fitted_models.exclude(pk=model.pk).delete()

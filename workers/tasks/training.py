"""Keeping a race's model and predictions up to date with its clips and labels."""

import hashlib
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from ml.progress import Progress
from ml.regression import race_model
from ml.regression.configs import default_config
from ml.regression.labels import Labels
from ml.study.summary import library_versions
from webapp.analysis.embeddings import request_context, stored_vectors
from webapp.analysis.models import Analysis, Model, Report, packed, unpacked
from webapp.analysis.results import training_clips
from webapp.analysis.status import shortfall
from webapp.analysis.timing import clip_timing, is_live
from webapp.analysis.versions import prune
from webapp.jobs.clock import database_now
from webapp.jobs.models import PENDING, Job
from webapp.jobs.queue import enqueue
from webapp.races.arrays import RaceArrays, race_arrays
from webapp.webhooks.news import report_created
from workers.claims import saving_results
from workers.tasks.predictions import predict_clips, save_predictions

# While a batch of clips is coming in, training after each one would take the cores from them.
_BATCH_SECONDS = 90
# So it would when clips trickle in, unless training rests in between.
_REST_FOR_EACH_SECOND = 4


@dataclass(frozen=True)
class _Labelled:
    # Each clip's id, and that of its embedding.
    ids: list[tuple[int, int]]
    labels: Labels
    vectors: dict[str, np.ndarray]


def train_when_rested(job: Job) -> None:
    """After a job that gave the race more to train on. Its first model does not wait."""
    has_model = Analysis.objects.filter(race=job.race_id, model__isnull=False).exists()
    enqueue("train", job.race_id, delay_seconds=_training_delay_seconds(job, has_model))


def _training_delay_seconds(job: Job, has_model: bool) -> float:
    training = job.race.jobs.filter(kind="train").first()
    is_training = training is not None and training.status == Job.Status.RUNNING
    others = job.race.jobs.filter(kind="embed", status__in=PENDING).exclude(pk=job.pk)
    if (has_model or is_training) and others.exists():
        return _BATCH_SECONDS
    if not (has_model and training and training.started_at):
        return 0
    now = database_now()
    ended_at = now if is_training else training.heartbeat_at or training.started_at
    rest = _REST_FOR_EACH_SECOND * (ended_at - training.started_at) - (now - ended_at)
    return min(max(rest.total_seconds(), 0), _BATCH_SECONDS)


def clip_settled(job: Job) -> None:
    """Predict the job's clip at once, and train again now or, during a batch, soon."""
    with transaction.atomic():
        rows = Analysis.objects.select_related("model").defer("model__arrays")
        analysis = rows.filter(race_id=job.race_id).first()
        if analysis is None:
            return
        # The job's row first, as training locks it before its predictions.
        train_when_rested(job)
        if analysis.model:
            predict_clips(job.race, analysis.model, again=False)


def _labelled(analysis: Analysis, arrays: RaceArrays) -> _Labelled:
    race = analysis.race
    # Not by id, since the order in which clips happened to arrive must not show in the model.
    clips = training_clips(race, analysis.recipe).order_by(
        "point__order", "runner", "recording__sha256", "track__start_frame"
    )
    rows = clips.values_list("pk", "embeddings__pk", "runner", "point", "actual_seconds")
    clip_ids, embedded, runners, points, seconds = zip(*rows, strict=True)
    visits = list(zip(runners, points, strict=True))
    timing = clip_timing(arrays, visits, arrays.point_ids.tolist())
    labels = Labels(
        np.array(runners), timing.points, np.array(seconds), timing.wave_seconds, timing.previous
    )
    request_context(race, analysis.recipe_id, "bg", clip_ids)
    vectors = stored_vectors(race, analysis.recipe_id, ["sb", "bg"], clip_ids)
    return _Labelled(list(zip(clip_ids, embedded, strict=True)), labels, vectors)


def _latest_version(
    job: Job, analysis: Analysis, labelled: _Labelled, arrays: RaceArrays, progress: Progress
) -> Model:
    """Trains a new one, unless the last has these very clips, labels and settings."""
    race, live, point_ids = job.race, is_live(analysis, arrays), arrays.point_ids.tolist()
    digest = hashlib.sha256(repr((labelled.ids, analysis.regressor, live, point_ids)).encode())
    for array in (*vars(labelled.labels).values(), *labelled.vectors.values()):
        digest.update(array.tobytes())
    latest = race.fitted_models.defer("arrays").order_by("version").last()
    if latest and latest.training_digest == digest.hexdigest():
        return latest
    config = default_config(analysis.recipe.value.width)
    trained = race_model.train(
        labelled.vectors,
        labelled.labels,
        config,
        analysis.regressor,
        live=live,
        beside_mlp=True,
        progress=progress,
    )
    with saving_results(job):
        model = race.fitted_models.create(
            version=latest.version + 1 if latest else 1,
            recipe=analysis.recipe,
            config=config,
            regressor=analysis.regressor,
            arrays=packed(trained.arrays),
            point_ids=point_ids,
            training_digest=digest.hexdigest(),
            library_versions=library_versions(),
        )
        report = Report.objects.create(model=model, race=race, evaluation=trained.evaluation)
        report_created(race.pk, model.pk, report.pk)
        save_predictions(race, model, labelled.ids, trained.held_out, labelled.vectors)
    return model


def train_model(job: Job, progress: Progress) -> None:
    race = job.race
    analysis = Analysis.objects.filter(race=race).first()
    if analysis is None:
        return
    arrays, labelled, latest = race_arrays(race), None, None
    pinned = analysis.model if analysis.is_pinned else None
    if not any(shortfall(race, analysis)):
        labelled = _labelled(analysis, arrays)
        latest = _latest_version(job, analysis, labelled, arrays, progress)
    if labelled and pinned and pinned.race_id != race.pk:
        tested = race_model.evaluate_elsewhere(
            unpacked(pinned.arrays), labelled.vectors, labelled.labels
        )
        with saving_results(job):
            report, _ = Report.objects.update_or_create(
                model=pinned, race=race, defaults={"evaluation": tested}
            )
            report_created(race.pk, pinned.pk, report.pk)
    own = Analysis.objects.filter(race=race).select_for_update(no_key=True)
    with saving_results(job, lock_first=own.first):
        for model in filter(None, {latest, pinned}):
            predict_clips(race, model, again=True)
        # The owner may have pinned a model, or switched the weights, during the training.
        current = Analysis.objects.filter(race=race, recipe=analysis.recipe)
        current.exclude(is_pinned=True, model__isnull=False).update(model=latest, is_pinned=False)
        prune(race)

"""Keeping a race's model and predictions up to date with its clips and labels."""

import hashlib
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import Max, Q

from ml.language import gettext
from ml.progress import Progress
from ml.regression import race_model
from ml.regression.configs import ESTIMATE, default_config
from ml.regression.labels import Labels
from ml.versions import library_versions
from webapp.actions.core import event_action
from webapp.analysis.embeddings import request_context, stored_vectors
from webapp.analysis.models import Analysis, Model, Report, ResultsStamp, packed
from webapp.analysis.results import training_clips
from webapp.analysis.scores import read_rows, reports_of, scores_of
from webapp.analysis.status import shortfall
from webapp.analysis.team_models import offer
from webapp.analysis.timing import clip_timing, is_live
from webapp.analysis.versions import choose_model, prune
from webapp.jobs.clock import database_now
from webapp.jobs.models import PENDING, Job
from webapp.jobs.queue import enqueue
from webapp.races.arrays import RaceArrays, race_arrays
from webapp.races.models import Race
from webapp.webhooks.news import report_created
from workers.claims import saving_results
from workers.tasks.predictions import Batch, new_predictions, save_predictions
from workers.tasks.team_models import fitting_model, settle_borrowing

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
        if analysis.model and (batch := new_predictions(job.race, analysis.model, again=False)):
            save_predictions(job.race, analysis.model, batch)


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
    contexts = ["sb"]
    # The estimate has the scene alone among its parts, and any other model needs a control.
    if analysis.config != ESTIMATE:
        request_context(race, analysis.recipe_id, "bg", clip_ids)
        contexts.append("bg")
    vectors = stored_vectors(race, analysis.recipe_id, contexts, clip_ids)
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
    trained = race_model.train(
        labelled.vectors,
        labelled.labels,
        analysis.config,
        analysis.regressor,
        live=live,
        mlp_config=default_config(analysis.recipe.value.width),
        progress=progress,
    )
    with saving_results(job):
        model = race.fitted_models.create(
            version=latest.version + 1 if latest else 1,
            recipe=analysis.recipe,
            config=analysis.config,
            regressor=analysis.regressor,
            arrays=packed(trained.arrays),
            point_ids=point_ids,
            training_digest=digest.hexdigest(),
            library_versions=library_versions(),
            is_simulated=race.is_simulated,
        )
        report = Report.objects.create(model=model, race=race, evaluation=trained.evaluation)
        report_created(race.pk, model.pk, report.pk)
        save_predictions(race, model, Batch(labelled.ids, trained.held_out, labelled.vectors))
    return model


def _test_borrowed(job: Job, model: Model) -> None:
    """Another race's model gets its report here once there are labels to test it on."""
    race = job.race
    if race.reports.filter(model=model).exists():
        return
    if rows := read_rows(race, model.pk, "other_race"):
        evaluation = rows.evaluation
        with saving_results(job):
            report = race.reports.create(model=model, evaluation=evaluation)
            report_created(race.pk, model.pk, report.pk)


def _store_scores(job: Job, progress: Progress) -> None:
    """So that pages need not compute them until the rows change again."""
    ResultsStamp.objects.get_or_create(race=job.race)
    for report in reports_of(job.race).order_by("model"):
        if report.stamp != report.stamp_now and (scores := scores_of(job.race, report)):
            progress(gettext("Scoring each version"), 1)
            stored = {"evaluation": scores.evaluation, "stamp": report.stamp_now}
            with saving_results(job):
                Report.objects.filter(pk=report.pk).update(**stored)


def _seconds_left_to_the_cameras(race: Race) -> float:
    """A live camera labels a clip every few seconds, and needs the cores to name the next."""
    made_at = race.fitted_models.aggregate(last=Max("created_at"))["last"]
    if not (made_at and race.event.recordings.exclude(grows_until=None).exists()):
        return 0
    return max(0, _BATCH_SECONDS - (database_now() - made_at).total_seconds())


def train_model(job: Job, progress: Progress) -> None:
    race = job.race
    analysis = Analysis.objects.filter(race=race).first()
    if analysis is None:
        return
    if seconds := _seconds_left_to_the_cameras(race):
        enqueue("train", race.pk, delay_seconds=seconds)
        return
    own = None
    if not any(shortfall(race, analysis)):
        arrays = race_arrays(race)
        own = _latest_version(job, analysis, _labelled(analysis, arrays), arrays, progress)
    fitting = fitting_model(analysis, own)
    from_elsewhere = {analysis.pinned_model_id or 0, fitting.pk if fitting else 0}
    in_use = {*from_elsewhere, own.pk if own else 0}
    # Every version predicts every clip, so that any can be pinned or compared on the same rows.
    wanted = Q(race=race) | Q(pk__in=from_elsewhere) | Q(reports__race=race)
    for model in Model.objects.filter(wanted, recipe=analysis.recipe).defer("arrays").distinct():
        if batch := new_predictions(race, model, again=model.pk in in_use):
            with saving_results(job):
                # Its own race may have deleted it meanwhile.
                if Model.objects.filter(pk=model.pk).exists():
                    save_predictions(race, model, batch, is_news=model.pk in in_use)
        if model.pk in from_elsewhere:
            _test_borrowed(job, model)
    with event_action(race.event_id), saving_results(job):
        settle_borrowing(race, fitting, own)
        choose_model(race)
        prune(race)
    # Only as its own new version comes into use, or two races would wake each other for ever.
    if own and own.pk != analysis.model_id and Analysis.objects.filter(race=race, model=own):
        offer(race.event.team_id, analysis.recipe_id)
    _store_scores(job, progress)

"""A race's model versions: which there are, which is in use, and how two of them compare."""

from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F, FilteredRelation, Q, QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from ml.regression.evaluation import LEAST_CLIPS, errors, lead
from ml.regression.labels import Labels
from webapp.analysis import codes
from webapp.analysis.models import Analysis, Model, Report
from webapp.analysis.results import training_clips
from webapp.audit.trail import Kind, record
from webapp.base.codes import Coded
from webapp.jobs.models import Job
from webapp.jobs.queue import enqueue
from webapp.races.bulk import plain_rows
from webapp.races.models import Race

KEPT_VERSIONS = 10


def other_races_reports(race: Race) -> QuerySet[Report]:
    """The models that the team's other races trained and use, each with its report from there."""
    others = Analysis.objects.filter(race__event__team=race.event.team_id).exclude(race=race)
    reports = Report.objects.filter(race=F("model__race"), model__in=others.values("model"))
    return reports.exclude(race=race).select_related("model", "race").defer("model__arrays")


def usable_model(race: Race, model_id: str) -> Model:
    models = Model.objects.filter(race__event__team=race.event.team_id).defer("arrays")
    model = models.filter(pk=model_id[:18]).first() if model_id.isdecimal() else None
    if model is None:
        raise InputError(gettext("That model no longer exists; choose another."))
    return model


def _in_use(race: Race) -> Coded:
    rows = Analysis.objects.filter(race=race, is_pinned=True, model__isnull=False)
    pinned = rows.values_list("model__version", "model__race__name").first()
    if not pinned:
        return codes.LATEST()
    version, name = pinned
    return codes.PINNED(version=version, race=name)


@transaction.atomic
def pin(race: Race, model: Model) -> None:
    """Use this version, which may be another race's, until it is unpinned."""
    analysis, old = Analysis.objects.filter(race=race, recipe=model.recipe_id), _in_use(race)
    if not analysis.update(model=model, is_pinned=True):
        raise InputError(
            gettext(
                "That model was trained on embeddings of another recipe than this race's;"
                " give both races the same weights first."
            )
        )
    record(race, Kind.MODEL, codes.MODEL_IN_USE(), old, _in_use(race))
    enqueue("train", race.pk)


@transaction.atomic
def unpin(race: Race) -> None:
    old = _in_use(race)
    Analysis.objects.filter(race=race).update(is_pinned=False)
    record(race, Kind.MODEL, codes.MODEL_IN_USE(), old, _in_use(race))
    enqueue("train", race.pk)


@transaction.atomic
def choose_training(race: Race, regressor: str, timing: str) -> None:
    analysis = Analysis.objects.filter(race=race)
    for old in analysis.values_list("regressor", "timing"):
        record(race, Kind.MODEL, codes.TRAINING(), ", ".join(old), f"{regressor}, {timing}")
    analysis.update(regressor=regressor, timing=timing)
    enqueue("train", race.pk)


@transaction.atomic
def request_weights(race: Race, weight_set: str) -> Job:
    if race.clips.filter(recording__file="").exists() and hasattr(race, "retention"):
        raise InputError(
            gettext("Footage of this race has been deleted, so it cannot be embedded again.")
        )
    analysis = Analysis.objects.filter(race=race).first()
    old = analysis.recipe.value.weight_set if analysis else ""
    record(race, Kind.MODEL, codes.WEIGHTS(), old, weight_set)
    return enqueue("switch_weights", race.pk, arguments={"weight_set": weight_set})


def prune(race: Race) -> None:
    """A race in progress trains after every few clips, and each version holds megabytes."""
    old = list(race.fitted_models.order_by("-version").values_list("pk", flat=True)[KEPT_VERSIONS:])
    in_use = Analysis.objects.filter(model__isnull=False).values("model")
    Model.objects.filter(pk__in=old).exclude(pk__in=in_use).defer("arrays").delete()


def compare(analysis: Analysis, first: Model, second: Model) -> dict[str, Any]:
    """Both models on the labelled clips that both predicted without having trained on them."""
    clips = training_clips(analysis.race, analysis.recipe).annotate(
        first=FilteredRelation("predictions", condition=Q(predictions__model=first)),
        second=FilteredRelation("predictions", condition=Q(predictions__model=second)),
    )
    rows = plain_rows(
        clips.filter(first__isnull=False, second__isnull=False),
        *("runner", "point__order", "actual_seconds", "first__crt_seconds", "second__crt_seconds"),
    )
    if len(rows) < LEAST_CLIPS:
        raise InputError(
            gettext("These two have predicted fewer than {least_clips} of the same clips.").format(
                least_clips=LEAST_CLIPS
            )
        )
    runners, points, actual, *predicted = map(np.array, zip(*rows, strict=True))
    labels = Labels(runners, points, actual)
    scores = [errors(labels, seconds) for seconds in predicted]
    better = int(scores[1]["mae"] < scores[0]["mae"])
    return {
        "rows": list(zip((first, second), scores, strict=True)),
        "better": (first, second)[better],
        "lead": lead(labels, predicted[better], predicted[1 - better]),
    }

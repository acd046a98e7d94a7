"""Pinning a model, choosing how the next is trained, and deleting a race's models.

Each asks for the training before it writes, since a worker locks its job's row first.
"""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from ml.errors import InputError
from webapp.actions.core import BasedOn, Stale, edit, event_action
from webapp.analysis import codes
from webapp.analysis.embeddings import retry_contexts
from webapp.analysis.models import Analysis, Model
from webapp.analysis.versions import choose_model, follow_labels, locked
from webapp.audit.trail import Kind, record
from webapp.base.codes import Code, Coded, in_words
from webapp.jobs.models import Job
from webapp.jobs.queue import cancel, enqueue
from webapp.races.models import Race


def analysis_of(race: Race) -> Analysis:
    if analysis := Analysis.objects.filter(race=race).first():
        return analysis
    raise InputError(gettext("The race has no processed clip yet."))


def _named(model_id: int | None, code: Code = codes.PINNED) -> Coded:
    found = Model.objects.filter(pk=model_id or 0).defer("arrays").first()
    return code(version=found.version, race=found.origin) if found else codes.LATEST()


def pin(race: Race, model: Model | None, based_on: BasedOn | None = None) -> None:
    """Use this version, which may be another race's or the team's, or with None the latest.

    `based_on` may hold the `pinned_model_id` that the caller saw.
    """
    with event_action(race.event_id):
        analysis = analysis_of(race)
        if model and not locked(Model.objects.filter(pk=model.pk)):
            raise InputError(gettext("That model no longer exists; choose another."))
        if model and model.recipe_id != analysis.recipe_id:
            raise InputError(
                gettext(
                    "That model was trained on embeddings of another recipe than this race's;"
                    " give both races the same weights first."
                )
            )
        enqueue("train", race.pk)
        old, model_id = _named(analysis.pinned_model_id), model.pk if model else None
        try:
            edit(analysis, {"pinned_model_id": model_id, "lost_pin": ""}, based_on)
        except Stale as error:
            sentence = gettext(
                "Someone has just changed the model in use to “{theirs}”, so it was not changed "
                "to “{yours}”."
            ).format(theirs=in_words(old), yours=in_words(_named(model_id)))
            raise Stale(error.conflicts, sentence) from error
        record(race, Kind.MODEL, codes.MODEL_IN_USE(), old, _named(model_id))
        choose_model(race)


def choose_training(race: Race, wanted: Mapping[str, Any], based_on: BasedOn | None = None) -> None:
    """`wanted` may name the `regressor` and the `timing`. Even with neither, the race trains."""
    with event_action(race.event_id):
        analysis = analysis_of(race)
        enqueue("train", race.pk)
        old = [analysis.regressor, analysis.timing]
        edit(analysis, wanted, based_on)
        record(race, Kind.MODEL, codes.TRAINING(), old, [analysis.regressor, analysis.timing])


def train_again(race: Race) -> Job:
    with event_action(race.event_id):
        retry_contexts(race)
        return enqueue("train", race.pk)


def borrowers(race: Race) -> QuerySet[Race]:
    """The other races that use one of this race's models, or have pinned one."""
    has_one = Q(analysis__model__race=race) | Q(analysis__pinned_model__race=race)
    return Race.objects.filter(has_one).exclude(pk=race.pk).order_by("pk")


def delete_models(race: Race, why: Code) -> None:
    delete_and_unpin(race.fitted_models.all(), why, race)


def delete_and_unpin(doomed: QuerySet[Model], why: Code, race: Race | None = None) -> None:
    """Inside an action. A race that had pinned one falls back to its own, and says `why`."""
    models = Model.objects.filter(pk__in=locked(doomed))
    is_user = Q(race=race) | Q(pinned_model__in=models) | Q(borrowed_model__in=models)
    affected = list(Analysis.objects.filter(is_user).order_by("pk").select_related("race__event"))
    for analysis in affected:
        # A training under way has read those models, or their clips, already.
        cancel(analysis.race.jobs.filter(kind="train"))
        follow_labels(analysis.race_id)
        if models.filter(pk=analysis.pinned_model_id or 0).exists():
            old = _named(analysis.pinned_model_id)
            record(analysis.race, Kind.MODEL, codes.MODEL_IN_USE(), old, codes.LATEST())
            edit(analysis, {"lost_pin": _named(analysis.pinned_model_id, why)})
    models.defer("arrays").delete()
    for analysis in affected:
        choose_model(analysis.race)

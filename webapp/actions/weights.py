"""Choosing a race's weights, and moving it to them without a gap in its predictions.

The clips are first embedded with the new recipe beside the old. Only then does the race take that
recipe, and its model stays in use until a training replaces it.
"""

from django.db.models import QuerySet

from ml.encoders.recipe import BACKBONES, VERSION
from ml.errors import InputError
from ml.language import gettext, ngettext
from webapp.actions.core import edit, event_action
from webapp.analysis import codes
from webapp.analysis.embeddings import context_jobs, embedding_ids, request_context, retry_contexts
from webapp.analysis.models import Analysis, Recipe
from webapp.analysis.status import has_footage
from webapp.analysis.versions import choose_model
from webapp.audit.trail import Kind, record
from webapp.footage.models import Clip
from webapp.jobs.kinds import KINDS
from webapp.jobs.models import PENDING, Job
from webapp.jobs.queue import cancel, enqueue
from webapp.races.models import Race

# A move that nobody asked for waits for all other video work.
_UNASKED_PRIORITY = 60
_LOOK_AGAIN_SECONDS = 10


def _switch_job(race: Race) -> QuerySet[Job]:
    return race.jobs.filter(kind="switch_weights")


def _require_footage(race: Race) -> None:
    if not has_footage(race):
        raise InputError(
            gettext("Footage of this race has been deleted, so it cannot be embedded again.")
        )


def _ask(race: Race, weight_set: str, priority: int | None = None) -> Job:
    retry_contexts(race)
    arguments = {"weight_set": weight_set}
    return enqueue("switch_weights", race.pk, arguments=arguments, priority=priority)


def choose_weights(race: Race, weight_set: str) -> Job:
    """An owner's choice, which no automatic move undoes. It also brings the newest recipe."""
    with event_action(race.event_id):
        _require_footage(race)
        job, old = _ask(race, weight_set), ""
        # What an automatic move still waits for is either not wanted now, or wanted sooner.
        cancel(context_jobs(race).filter(priority=_UNASKED_PRIORITY))
        if analysis := Analysis.objects.filter(race=race).first():
            old = analysis.chosen_weights or analysis.recipe.value.weight_set
            # Holding a race to the weights that it has is a change too, and needs its entry.
            if edit(analysis, {"chosen_weights": weight_set}) and old == weight_set:
                old = ""
            if (version := analysis.recipe.value.version) < VERSION:
                record(race, Kind.MODEL, codes.RECIPE(), str(version), str(VERSION))
        record(race, Kind.MODEL, codes.WEIGHTS(), old, weight_set)
        return job


def begin_analysis(race: Race, recipe: Recipe) -> Analysis:
    """Give a race its first recipe, unless it has one. Until now only its job held a choice."""
    with event_action(race.event_id):
        asked = _switch_job(race).values_list("arguments", flat=True).first() or {}
        first = {"recipe": recipe, "chosen_weights": asked.get("weight_set", "")}
        return Analysis.objects.get_or_create(race=race, defaults=first)[0]


def awaiting_better_weights() -> QuerySet[Race]:
    """The races on the hub weights, but for those that a person has held to them."""
    hub = [name for name, backbone in BACKBONES.items() if backbone.weight_set == "hub"]
    cancelled = Job.objects.filter(kind="switch_weights", status=Job.Status.CANCELLED)
    return (
        Race.objects.filter(
            analysis__recipe__settings__backbone__in=hub, analysis__pinned_model=None
        )
        .exclude(analysis__chosen_weights="hub")
        .exclude(pk__in=cancelled.values("race"))
        .exclude(pk__in=Clip.objects.filter(recording__file="").values("race"))
    )


def move_up(race: Race, *, after_failure: bool) -> None:
    """Once the paper's weights are on disk."""
    held = [*PENDING] if after_failure else [*PENDING, Job.Status.FAILED]
    with event_action(race.event_id):
        is_free = not _switch_job(race).filter(status__in=held).exists()
        if is_free and awaiting_better_weights().filter(pk=race.pk).exists():
            _ask(race, "paper", _UNASKED_PRIORITY)


def advance_move(race: Race, recipe: Recipe) -> None:
    """One step of the race's `switch_weights` job, which asks for itself until the move is over."""
    with event_action(race.event_id) as touched:
        analysis, weight_set = begin_analysis(race, recipe), recipe.value.weight_set
        is_asked = analysis.chosen_weights == weight_set
        is_wanted = is_asked or awaiting_better_weights().filter(pk=race.pk).exists()
        # Someone has chosen again since this job began.
        is_superseded = _switch_job(race).filter(run_again=True).exists()
        if analysis.recipe == recipe or is_superseded or not is_wanted:
            return
        _require_footage(race)
        priority = KINDS["embed_context"].priority if is_asked else _UNASKED_PRIORITY
        needed = embedding_ids(race, analysis.recipe_id, "sb").keys()
        if request_context(race, recipe.pk, "sb", needed, priority):
            enqueue(
                "switch_weights",
                race.pk,
                arguments={"weight_set": weight_set},
                delay_seconds=_LOOK_AGAIN_SECONDS,
                priority=priority + 1,
            )
            return
        embedded = embedding_ids(race, recipe.pk, "sb").keys()
        if failed := len(needed - embedded):
            sentence = ngettext(
                "The race keeps its weights, since {count} clip could not be embedded with the new "
                "ones; see why on the Status page, then switch again.",
                "The race keeps its weights, since {count} clips could not be embedded with the "
                "new ones; see why on the Status page, then switch again.",
                failed,
            )
            raise InputError(sentence.format(count=failed))
        if not is_asked:
            record(race, Kind.MODEL, codes.WEIGHTS(), analysis.recipe.value.weight_set, weight_set)
        edit(analysis, {"recipe": recipe})
        choose_model(race)
        # Clips that are under way, or that failed with the old weights.
        for clip_id in sorted(set(race.clips.values_list("pk", flat=True)) - embedded):
            enqueue("embed", race.pk, clip_id=clip_id)
        touched.labels(race.pk)

"""Each clip with its actual and its predicted CRT: the one query behind every such page."""

from typing import Any

from django.db.models import F, FilteredRelation, Q, QuerySet, Value

from webapp.analysis.models import Analysis, Model, Recipe
from webapp.footage.labels import with_splits
from webapp.races.models import Race, Split


def clip_results(race: Race, model_id: int | None = None) -> QuerySet[Any]:
    """Adds the prediction of this model, or else of the one in use, to `with_splits`."""
    in_use = Q(pk__in=Analysis.objects.filter(race=race).values("model"))
    models = Model.objects.filter(in_use if model_id is None else Q(pk=model_id))
    model_id, is_simulated = models.values_list("pk", "is_simulated").first() or (0, False)
    clips = race.clips.select_related("recording", "runner", "point")
    return with_splits(clips).annotate(
        own=FilteredRelation("predictions", condition=Q(predictions__model_id=model_id)),
        predicted_seconds=F("own__crt_seconds"),
        low_seconds=F("own__low_seconds"),
        high_seconds=F("own__high_seconds"),
        margin_seconds=F("high_seconds") - F("predicted_seconds"),
        is_out_of_fold=F("own__is_out_of_fold"),
        is_out_of_range=F("own__is_out_of_range"),
        is_warm_up=F("own__is_warm_up"),
        is_simulated=Value(is_simulated),
        combined_seconds=F("own__combined_seconds"),
        combined_low_seconds=F("own__combined_low_seconds"),
        combined_high_seconds=F("own__combined_high_seconds"),
        difference_seconds=F("predicted_seconds") - F("actual_seconds"),
    )


def trusted(clips: QuerySet[Any]) -> QuerySet[Any]:
    """Those of `with_splits` that have a split which nobody doubts."""
    return clips.filter(actual_seconds__isnull=False, split_doubt=Split.Doubt.NONE)


def left_out_because(clip: Any) -> str:
    """Why a predicted clip of `clip_results` counts in no error, or "" if it counts."""
    if clip.actual_seconds is None:
        return "no_split"
    return "doubted_split" if clip.split_doubt else "warm_up" if clip.is_warm_up else ""


def training_clips(race: Race, recipe: Recipe) -> QuerySet[Any]:
    embedded = race.clips.filter(embeddings__recipe=recipe, embeddings__context="sb")
    return trusted(with_splits(embedded)).order_by("pk")


def uses_simulated_model(race: Race) -> bool:
    """Whether the race's predictions come from a model that learnt from drawn runners."""
    return Analysis.objects.filter(race=race, model__is_simulated=True).exists()

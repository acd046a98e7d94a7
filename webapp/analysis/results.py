"""Each clip with its actual and its predicted CRT: the one query behind every such page."""

from typing import Any

from django.db.models import F, FilteredRelation, Q, QuerySet

from webapp.analysis.models import Analysis, Recipe
from webapp.footage.labels import with_splits
from webapp.races.models import Race, Split


def clip_results(race: Race) -> QuerySet[Any]:
    """Adds the prediction of the race's model, if it has one, to `with_splits`."""
    model_id = Analysis.objects.filter(race=race).values_list("model_id", flat=True).first()
    clips = race.clips.select_related("recording", "runner", "point")
    return with_splits(clips).annotate(
        own=FilteredRelation("predictions", condition=Q(predictions__model_id=model_id or 0)),
        predicted_seconds=F("own__crt_seconds"),
        low_seconds=F("own__low_seconds"),
        high_seconds=F("own__high_seconds"),
        margin_seconds=F("high_seconds") - F("predicted_seconds"),
        is_out_of_fold=F("own__is_out_of_fold"),
        is_out_of_range=F("own__is_out_of_range"),
        combined_seconds=F("own__combined_seconds"),
        combined_low_seconds=F("own__combined_low_seconds"),
        combined_high_seconds=F("own__combined_high_seconds"),
        gait=F("own__gait"),
        difference_seconds=F("predicted_seconds") - F("actual_seconds"),
    )


def training_clips(race: Race, recipe: Recipe) -> QuerySet[Any]:
    """The clips that have an embedding, and a split that nobody doubts."""
    embedded = race.clips.filter(embeddings__recipe=recipe, embeddings__context="sb")
    labelled = with_splits(embedded).filter(actual_seconds__isnull=False)
    return labelled.filter(split_doubt=Split.Doubt.NONE).order_by("pk")

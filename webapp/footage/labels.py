"""A clip's label: the split of its runner at its point."""

from typing import Any

from django.db.models import Case, F, FilteredRelation, Q, QuerySet, When
from django.db.models.functions import Coalesce

from webapp.footage.models import Clip, Passage
from webapp.races.models import Side


def with_splits(clips: QuerySet[Clip]) -> QuerySet[Any]:
    """Adds `actual_seconds`, on the side that the camera films, and `split_doubt`."""
    return clips.annotate(
        split=FilteredRelation("runner__splits", condition=Q(runner__splits__point=F("point"))),
        split_doubt=F("split__doubt"),
        actual_seconds=Case(
            When(recording__camera__side=Side.OUT, then=F("split__out_seconds")),
            When(recording__camera__side=Side.IN, then=F("split__in_seconds")),
            default=Coalesce("split__in_seconds", "split__out_seconds"),
        ),
    )


def surely_theirs(clips: QuerySet[Clip]) -> QuerySet[Clip]:
    """Without those matched by time alone that nobody has reviewed, which may show a stranger."""
    automatic = clips.filter(passage__verdict=Passage.Verdict.AUTOMATIC)
    rows = automatic.values_list("pk", "bib", "passage__confidences")
    return clips.exclude(pk__in=[pk for pk, bib, read in rows if bib.upper() not in (read or {})])

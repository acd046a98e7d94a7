"""Flags on impossible and doubtful splits."""

from django.db.models import QuerySet

from ml.forecast.plausibility import judge_splits
from webapp.races.arrays import race_arrays
from webapp.races.bulk import batches
from webapp.races.models import Race, Split


def flag_doubts(race: Race) -> None:
    """Judge every split again, since each is judged against the field. Writes only what differs."""
    arrays = race_arrays(race)
    if not arrays.doubts.size:
        return
    verdicts = judge_splits(arrays.race)
    differs = verdicts != arrays.doubts
    for column in differs.any(axis=0).nonzero()[0]:
        at_point = Split.objects.filter(point=int(arrays.point_ids[column]))
        for doubt in Split.Doubt:
            rows = differs[:, column] & (verdicts[:, column] == doubt)
            for runner_ids in batches(arrays.runner_ids[rows].tolist()):
                at_point.filter(runner__in=runner_ids).update(doubt=doubt)


def doubted_splits(race: Race) -> QuerySet[Split]:
    return Split.objects.filter(point__in=race.points.values("pk"), doubt__gt=0)

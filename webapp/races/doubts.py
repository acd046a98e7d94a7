"""Flags on impossible and doubtful splits."""

from django.db.models import QuerySet

from ml.forecast.plausibility import judge_splits
from webapp.races.arrays import keep_judged, kept_arrays
from webapp.races.bulk import batches
from webapp.races.models import Race, Split
from webapp.races.splits import Changed
from webapp.races.stamps import note_changed_splits


def flag_doubts(race: Race) -> Changed:
    """Judge every split again, against the field."""
    arrays = kept_arrays(race)
    if not arrays.doubts.size:
        return Changed(set(), set())
    verdicts = judge_splits(arrays.race)
    differs = verdicts != arrays.doubts
    if not differs.any():
        return Changed(set(), set())
    for column in differs.any(axis=0).nonzero()[0]:
        at_point = Split.objects.filter(point=int(arrays.point_ids[column]))
        for doubt in Split.Doubt:
            rows = differs[:, column] & (verdicts[:, column] == doubt)
            for runner_ids in batches(arrays.runner_ids[rows].tolist()):
                at_point.filter(runner__in=runner_ids).update(doubt=doubt)
    note_changed_splits(race, arrays.runner_ids[differs.any(axis=1)].tolist())
    keep_judged(race, arrays, verdicts)
    at_finish, point_ids = arrays.runner_ids[differs[:, -1]], arrays.point_ids[differs.any(axis=0)]
    return Changed(set(at_finish.tolist()), set(point_ids.tolist()))


def doubted_splits(race: Race) -> QuerySet[Split]:
    return Split.objects.filter(point__in=race.points.values("pk"), doubt__gt=0)

"""What needs a person's eye: doubted splits, sightings that disagree, and unknown bibs."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, QuerySet

from webapp.audit import codes as common
from webapp.audit.trail import Kind
from webapp.races import codes
from webapp.races.audit import record_for_runner
from webapp.races.doubts import doubted_splits
from webapp.races.models import Race, RecordingPoint, Runner, Sighting, Split
from webapp.races.sightings import waiting_sightings
from webapp.races.splits import lock_timing
from webapp.races.stamps import note_changed_splits

Standing = Sighting.Standing


@dataclass
class Doubt:
    split: Split
    before: Split | None
    after: Split | None


@dataclass
class Disagreement:
    runner: Runner
    point: RecordingPoint
    side: str
    # Each sighting, its CRT, and whether it is the split now.
    options: list[tuple[Sighting, float | None, bool]]


def doubted(race: Race) -> QuerySet[Split]:
    return doubted_splits(race).select_related("runner", "point").order_by("point__order", "runner")


def disputed(race: Race) -> QuerySet[Any]:
    """The runner, point and side of each time that its sightings disagree about."""
    sightings = Sighting.objects.filter(
        point__in=race.points.values("pk"), standing=Standing.DISPUTED
    )
    return sightings.values_list("runner", "point", "side").distinct().order_by("point", "runner")


def unknown_bibs(race: Race) -> QuerySet[Any]:
    by_bib = waiting_sightings(race).values("bib").annotate(count=Count("pk"), latest=Max("pk"))
    return by_bib.order_by("-latest")


def review_counts(race: Race) -> dict[str, int]:
    return {
        "doubted": doubted_splits(race).count(),
        "disputed": disputed(race).count(),
        "unknown": unknown_bibs(race).count(),
    }


def with_neighbours(splits: list[Split]) -> list[Doubt]:
    """Each with the runner's nearest splits that are not in doubt."""
    others = Split.objects.filter(runner__in={each.runner_id for each in splits}, doubt=0)
    by_runner: dict[int, list[tuple[int, int]]] = {each.runner_id: [] for each in splits}
    for runner_id, order, pk in others.values_list("runner", "point__order", "pk"):
        by_runner[runner_id].append((order, pk))
    nearest = []
    for split in splits:
        own, order = by_runner[split.runner_id], split.point.order
        before = max((each for each in own if each[0] < order), default=(0, 0))
        after = min((each for each in own if each[0] > order), default=(0, 0))
        nearest.append((before[1], after[1]))
    found = Split.objects.select_related("point").in_bulk({pk for pair in nearest for pk in pair})
    return [
        Doubt(split, found.get(before), found.get(after))
        for split, (before, after) in zip(splits, nearest, strict=True)
    ]


def disagreements(race: Race, keys: list[tuple[int, int, str]]) -> list[Disagreement]:
    runners = race.runners.select_related("wave").in_bulk({runner_id for runner_id, _, _ in keys})
    points = race.points.in_bulk()
    found = {key: Disagreement(runners[key[0]], points[key[1]], key[2], []) for key in keys}
    splits = Split.objects.filter(runner__in=runners).values_list("in_sighting", "out_sighting")
    accepted = {pk for pair in splits for pk in pair}
    in_play = Sighting.objects.filter(runner__in=runners, standing__in=Sighting.IN_PLAY)
    ids = [
        row[3] for row in in_play.values_list("runner", "point", "side", "pk") if row[:3] in found
    ]
    for sighting in Sighting.objects.filter(pk__in=ids).select_related("created_by").order_by("pk"):
        if each := found.get((sighting.runner_id or 0, sighting.point_id or 0, sighting.side)):
            seconds = sighting.crt_seconds(each.runner.start)
            each.options.append((sighting, seconds, sighting.pk in accepted))
    return list(found.values())


@transaction.atomic
def confirm(split: Split) -> None:
    """A confirmed time counts as a correction, so a later file has to ask before changing it."""
    lock_timing(split.runner.race)
    Split.objects.filter(pk=split.pk).update(confirmed=True)
    note_changed_splits(split.runner.race, [split.runner_id])
    doubt = getattr(codes, Split.Doubt(split.doubt).name)() if split.doubt else ""
    record_for_runner(split.runner, Kind.SPLIT, split.point.name, doubt, common.CONFIRMED())
    accepted = [pk for pk in (split.in_sighting_id, split.out_sighting_id) if pk]
    Sighting.objects.filter(pk__in=accepted).update(standing=Standing.CHOSEN)

"""What needs a person's eye: doubted splits, and sightings that disagree or wait."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, QuerySet

from ml.timing.time_cells import format_duration
from webapp.races.doubts import doubted_splits
from webapp.races.models import Race, RecordingPoint, Runner, Sighting, Split
from webapp.races.sightings import waiting_sightings

Standing = Sighting.Standing
_UNUSED = (*Sighting.IN_PLAY, Standing.EARLY)


@dataclass
class Doubt:
    split: Split
    before: Split | None
    after: Split | None

    @property
    def exact_times(self) -> list[str]:
        """In and out, for a form to say what it was based on."""
        times = (self.split.in_seconds, self.split.out_seconds)
        return ["" if seconds is None else format_duration(seconds) for seconds in times]


@dataclass
class Disagreement:
    runner: Runner
    point: RecordingPoint
    side: str
    # Each sighting, its CRT, and whether it is the split now.
    options: list[tuple[Sighting, float | None, bool]]

    @property
    def in_use_id(self) -> int:
        return next((sighting.pk for sighting, _, is_split in self.options if is_split), 0)


def doubted(race: Race) -> QuerySet[Split]:
    return doubted_splits(race).select_related("runner", "point").order_by("point__order", "runner")


def disputed(race: Race) -> QuerySet[Any]:
    """The runner, point and side of each time that its sightings disagree about."""
    sightings = Sighting.objects.filter(
        point__in=race.points.values("pk"), standing=Standing.DISPUTED
    )
    return sightings.values_list("runner", "point", "side").distinct().order_by("point", "runner")


def unknown_bibs(race: Race) -> QuerySet[Any]:
    by_bib = waiting_sightings(race).values("lookup_bib")
    return by_bib.annotate(count=Count("pk"), latest=Max("pk")).order_by("-latest")


def unused(race: Race) -> QuerySet[Sighting]:
    """Runners' sightings from before their start, or at a place that is not on their course."""
    early = Sighting.objects.filter(point__in=race.points.values("pk"), standing=Standing.EARLY)
    unplaced = Sighting.objects.filter(point=None, runner__race=race, standing__in=_UNUSED)
    either = early.values("pk").union(unplaced.values("pk"))
    return Sighting.objects.filter(pk__in=either).select_related("runner", "place").order_by("-pk")


def review_counts(race: Race) -> dict[str, int]:
    return {
        "doubted": doubted_splits(race).count(),
        "disputed": disputed(race).count(),
        "unknown": unknown_bibs(race).count(),
        "unused": unused(race).count(),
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

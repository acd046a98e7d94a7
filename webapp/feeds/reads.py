"""From chip reads to sightings. `webapp.races.splits` then folds those that repeat."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from ml.timing.wording import words
from webapp.feeds.models import Chip, Mat, Read
from webapp.footage.derived import follow_points
from webapp.races.bulk import batches, update_rows
from webapp.races.derived import follow_times
from webapp.races.models import Event, Race, RecordingPoint, Runner, Side, Sighting
from webapp.races.sightings import Wearers, add_reports

RunnerIds = dict[int, set[int]]
_MOST_LISTED_CHIPS = 50


def place_mats(event_id: int) -> RunnerIds:
    """Give each waiting mat the place of its name, such as "Falcon Pass" or "FALCON_PASS_OUT".

    Returns, by race, the runners who gain sightings.
    """
    waiting = list(Mat.objects.filter(event=event_id, place=None, is_ignored=False))
    if not waiting:
        return {}
    places = defaultdict(set)
    points = RecordingPoint.objects.filter(race__event=event_id)
    for place_id, *names in points.values_list("place", "place__name", "name"):
        for name in map(_spelling, names):
            for suffix, side in (("", Side.IN), ("in", Side.IN), ("out", Side.OUT)):
                places[name + suffix].add((place_id, side))
    placed = [mat for mat in waiting if len(places[_spelling(mat.name)]) == 1]
    for mat in placed:
        [(mat.place_id, mat.side)] = places[_spelling(mat.name)]
        mat.save(update_fields=["place", "side"])
    return follow_reads(event_id, Read.objects.filter(mat__in=placed)) if placed else {}


def follow_wearers(event_id: int) -> RunnerIds:
    """A deleted race takes its sightings along. Their reads count for a bib's next wearer."""
    placed = Mat.objects.filter(event=event_id).exclude(place=None).values("pk")
    worn = Runner.objects.filter(race__event=event_id).exclude(bib="").values("bib")
    chips = Chip.objects.filter(event=event_id, bib__in=worn).values("code")
    unused = Read.objects.filter(sighting=None, is_invalid=False, mat__in=placed)
    found = unused.filter(Q(bib__in=worn) | Q(chip__in=chips))
    return follow_reads(event_id, found) if found.exists() else {}


def _spelling(name: str) -> str:
    return "".join(words(name))


def follow_reads(event_id: int, reads: QuerySet[Read]) -> RunnerIds:
    """Make their sightings agree with the mats and chips. One that a person has ruled on stays.

    Returns, by race, the runners who gain or lose any.
    """
    race = Race.objects.filter(event=event_id).first()
    own = list(reads.select_related("mat", "sighting"))
    listed = bibs_of(event_id, {read.chip for read in own})
    new, old = dict[int, Sighting](), dict[int, int]()
    for read in own:
        mat, before, bib = read.mat, read.sighting, listed.get(read.chip, read.bib)
        wanted = (mat.place_id, mat.side, bib) if mat.place_id and bib else None
        wanted = None if read.is_invalid else wanted
        if before and wanted == (before.place_id, before.side, before.bib):
            continue
        if before:
            old[read.pk] = before.pk
        if wanted:
            said = {"place_id": mat.place_id, "side": mat.side, "bib": bib, "clock_time": read.at}
            new[read.pk] = Sighting(
                source=Sighting.Source.MAT, lookup_bib=bib, point_is_inferred=True, **said
            )
    runner_ids = _remove(old)
    if race and new:
        _name_races(event_id, new.values())
        ids, gaining = add_reports(race, list(new.values()))
        update_rows(Read, ["sighting_id"], list(zip(ids, new, strict=True)))
        for race_id, gained in gaining.items():
            runner_ids[race_id] |= gained
    return runner_ids


def bibs_of(event_id: int, codes: Iterable[str]) -> dict[str, str]:
    chips = Chip.objects.filter(event=event_id).values_list("code", "bib")
    return {
        code: bib for batch in batches(set(codes)) for code, bib in chips.filter(code__in=batch)
    }


def _name_races(event_id: int, reports: Iterable[Sighting]) -> None:
    """A feed serves every race, so a bib that two of them have here is nobody's yet."""
    wearers = Wearers(event_id, {each.bib for each in reports})
    for each in reports:
        if runner_id := wearers.runner_id(each.bib, each.place_id, None):
            each.reported_in_id = wearers.race_of[runner_id]


def _remove(sighting_ids: dict[int, int]) -> RunnerIds:
    """By read. Two chips that are read in one instant share a sighting, which may have to stay."""
    update_rows(Read, ["sighting_id"], [(None, pk) for pk in sighting_ids])
    runner_ids: RunnerIds = defaultdict(set)
    for batch in batches(set(sighting_ids.values())):
        in_use = Read.objects.filter(sighting__in=batch).values("sighting")
        unruled = Sighting.objects.filter(pk__in=batch, ruling=0, is_withdrawn=False)
        unused = unruled.exclude(pk__in=in_use)
        # A runner's move to another race pins their sightings too, but nobody has given them those.
        pinned = unused.filter(lookup_bib="").select_related("runner")
        given = [s.pk for s in pinned if s.runner and s.bib not in _bibs_worn_by(s.runner)]
        unused = unused.exclude(pk__in=given)
        for runner_id, race_id in unused.exclude(runner=None).values_list("runner", "runner__race"):
            runner_ids[race_id].add(runner_id)
        # No split may be left standing on a sighting that is deleted.
        unused.update(is_superseded=True)
    for race in Race.objects.filter(pk__in=runner_ids):
        follow_points(race, follow_times(race, runner_ids[race.pk], have_entries_changed=False), 0)
    for batch in batches(set(sighting_ids.values())):
        Sighting.objects.filter(pk__in=batch, is_superseded=True).delete()
    return runner_ids


def _bibs_worn_by(runner: Runner) -> set[str]:
    return {runner.bib, *(bib for _, bib in runner.former_entries or [])} - {""}


def erase_reads(runner: Runner) -> None:
    """With the chips and the waiting reads of each bib that they have worn, and no other wears."""
    event_id, worn = runner.race.event_id, _bibs_worn_by(runner)
    others = Runner.objects.filter(race__event=event_id, bib__in=worn).exclude(pk=runner.pk)
    bibs = worn.difference(others.values_list("bib", flat=True))
    chips = Chip.objects.filter(event=event_id, bib__in=bibs)
    waits = Q(bib__in=bibs) | Q(chip__in=chips.values("code"))
    # Erasing deletes these sightings, and their reads would then pass to the bib's other wearer.
    on_course = Q(sighting__place__in=runner.race.points.values("place"))
    waits |= on_course & Q(sighting__bib=runner.bib)
    reads = Read.objects.filter(mat__event=event_id)
    reads.filter(Q(sighting__runner=runner) | (Q(sighting__runner=None) & waits)).delete()
    chips.delete()


def mats_of(event: Event) -> QuerySet[Mat]:
    # Each of these walks an index. Grouping a join would sort every read.
    own = Read.objects.filter(mat=OuterRef("pk")).values("mat")
    counted = event.mats.annotate(
        read_count=Coalesce(Subquery(own.annotate(count=Count("*")).values("count")), 0),
        last_read_at=Subquery(own.order_by("-at").values("at")[:1]),
    )
    return counted.select_related("place").order_by("pk")


class Waiting(NamedTuple):
    mat_count: int
    chip_count: int
    # The first few.
    chips: list[str]


def waiting(event: Event) -> Waiting:
    """The timing points that have no place, and the chips that have no bib."""
    places = dict(event.mats.filter(is_ignored=False).values_list("pk", "place"))
    placed = [pk for pk, place_id in places.items() if place_id]
    unused = Read.objects.filter(sighting=None, is_invalid=False, mat__in=placed, bib="")
    chips = list(unused.values_list("chip", flat=True).distinct().order_by("chip"))
    return Waiting(len(places) - len(placed), len(chips), chips[:_MOST_LISTED_CHIPS])

"""What follows for a race's footage from a change to its timing."""

from collections.abc import Set

from django.db.models import F, Q

from webapp.footage.clocks import save_set_clock
from webapp.footage.matching import match_clips
from webapp.footage.models import Statement
from webapp.footage.scans import match_after_rest, race_cameras
from webapp.footage.visits import points_read_by
from webapp.races.models import Race


def follow_points(race: Race, point_ids: Set[int], delay_seconds: float) -> None:
    """After splits or sightings have changed at these points, and nothing else has."""
    for camera in race_cameras(race):
        if not point_ids.isdisjoint(points_read_by(camera, race)):
            match_after_rest(camera, delay_seconds)


def follow_entries(race: Race) -> None:
    """The quick part. Each camera's job then does the rest of `actions.rebuilding`."""
    match_clips(race, race.clips.all())
    # A deleted clip may have to wait under its runner's bib, as any other does.
    renumbered = race.deletions.exclude(runner=None).exclude(bib=F("runner__bib"))
    for pk, bib in renumbered.values_list("pk", "runner__bib"):
        race.deletions.filter(pk=pk).update(bib=bib, bib_is_typed=True)
    statements = Statement.objects.filter(recording__event=race.event_id)
    moved = statements.filter(runner__race=race).exclude(race=race, bib=F("runner__bib"))
    for pk, bib in moved.values_list("pk", "runner__bib"):
        statements.filter(pk=pk).update(race=race, bib=bib)
    # Undoing an import may delete a race, and the next import make it again.
    is_ours = Q(race=race) | Q(race=None, recording__camera__in=race_cameras(race))
    waiting = statements.filter(is_ours, runner=None).exclude(bib="")
    for runner in race.runners.filter(bib__in=waiting.values("bib")):
        waiting.filter(bib=runner.bib).update(runner=runner, race=race)
    clocks = statements.filter(kind=Statement.Kind.CLOCK).values("recording__camera")
    for camera in race_cameras(race).filter(pk__in=clocks):
        save_set_clock(camera)


def stated_about(race: Race) -> tuple[set[int], set[int]]:
    """The ids of the runners, and of the points, that something said about footage refers to."""
    said = list(Statement.objects.filter(race=race).values_list("runner", "point"))
    uploaded = race.clips.filter(passage=None)
    runner_ids = {
        *(runner_id for runner_id, _ in said),
        *uploaded.filter(bib_is_typed=True).values_list("runner", flat=True),
    }
    point_ids = {
        *(point_id for _, point_id in said),
        *uploaded.filter(point_is_chosen=True).values_list("point", flat=True),
        *(point.pk for point in race.points.all() if point.folder_names),
    }
    return set(filter(None, runner_ids)), set(filter(None, point_ids))

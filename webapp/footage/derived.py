"""What follows for a race's footage from a change to its timing."""

from django.db.models import F, Q

from webapp.footage.clocks import save_set_clock
from webapp.footage.matching import match_clips
from webapp.footage.models import Statement
from webapp.footage.scans import race_cameras, rematch_race
from webapp.races.models import Race


def follow_timing(race: Race, have_entries_changed: bool, delay_seconds: float) -> None:
    """The quick part. Each camera's job then does the rest of `actions.rebuilding`."""
    if have_entries_changed:
        follow_entries(race)
    rematch_race(race, delay_seconds)


def follow_entries(race: Race) -> None:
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

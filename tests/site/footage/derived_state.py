"""A race's derived footage state as plain values, for comparing it with a rebuild."""

from webapp.actions.rebuilding import rebuild_footage
from webapp.footage.models import CameraSetup, Passage
from webapp.footage.scans import race_cameras, race_passages, race_scans
from webapp.footage.statements import race_statements
from webapp.races.models import Split


def footage_state(race):
    """Without two caches: a clip that has no runner, and the matcher's opinion under a verdict."""
    passages = {
        (each.scan_id, round(each.seconds, 1)): (
            each.verdict,
            each.clip and each.clip.runner and (each.clip.bib, each.clip.point.name),
            each.doubt if each.verdict == Passage.Verdict.OPEN else "",
        )
        for each in race_passages(race)
    }
    video_splits = Split.objects.filter(runner__race=race, in_sighting__source="video")
    setups = CameraSetup.objects.filter(camera__in=race_cameras(race)).order_by("pk")
    return {
        "passages": passages,
        "uploads": set(race.clips.filter(passage=None).values_list("pk", "bib", "runner", "point")),
        "clocks": list(setups.values_list("clock", "camera__clock_offset_seconds")),
        "starts": dict(race_scans(race).values_list("pk", "start_seconds")),
        "video_splits": set(video_splits.values_list("runner__bib", "point__name", "in_seconds")),
        "waiting": dict(race_statements(race).values_list("pk", "waits_for")),
    }


def assert_equals_a_rebuild(race):
    """Call it once the jobs have run."""
    stored = footage_state(race)
    race_passages(race).update(doubt="", candidates=[], verdict="")
    race_statements(race).update(passage=None, waits_for="")
    race_scans(race).update(start_seconds=None)
    CameraSetup.objects.filter(camera__in=race_cameras(race)).update(clock="")
    rebuild_footage(race)
    assert footage_state(race) == stored

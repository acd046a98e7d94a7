"""The sightings that a live camera's matches give by themselves."""

from datetime import UTC, datetime

from webapp.actions.times import set_video_time, suspend_video_time
from webapp.footage.models import Passage
from webapp.live.models import LiveTime
from webapp.races.models import Camera, Runner, Sighting


def follow_live_matches(camera: Camera) -> None:
    """One for each visit, however often its passage is found anew. Call it inside an action."""
    if not hasattr(camera, "live"):
        return
    named = Passage.objects.filter(
        scan__recording__camera=camera,
        scan__recording__is_live=True,
        scan__start_seconds__isnull=False,
        clip__runner__isnull=False,
        clip__point__isnull=False,
    ).order_by()
    rows = named.values_list(
        "clip__runner", "clip__point", "scan", "scan__start_seconds", "seconds"
    )
    stored = {
        (each.sighting.runner_id, each.sighting.point_id): each
        for each in LiveTime.objects.filter(camera=camera).select_related("sighting")
    }
    for runner_id, point_id, scan_id, start_seconds, seconds in rows:
        at = datetime.fromtimestamp(round((start_seconds or 0) + seconds), UTC)
        own = stored.pop((runner_id, point_id), None)
        sighting = own.sighting if own else None
        if sighting is None or _is_out_of_date(sighting, at, camera.side):
            runner = Runner.objects.select_related("race").get(pk=runner_id)
            sighting = set_video_time(
                sighting, runner, point_id, camera.side, clock_time=at, source=Sighting.Source.LIVE
            )
        if own is None or own.scan_id != scan_id:
            LiveTime.objects.update_or_create(
                sighting=sighting, defaults={"camera": camera, "scan_id": scan_id}
            )
    for each in stored.values():
        if each.scan_id and not (each.sighting.is_suspended or _is_ruled_on(each.sighting)):
            suspend_video_time(each.sighting)


def _is_ruled_on(sighting: Sighting) -> bool:
    """A person has chosen, rejected or withdrawn it, and the camera has no more say."""
    return bool(sighting.ruling or sighting.is_withdrawn)


def _is_out_of_date(sighting: Sighting, at: datetime, side: str) -> bool:
    differs = sighting.is_suspended or (sighting.clock_time, sighting.side) != (at, side)
    return differs and not _is_ruled_on(sighting)

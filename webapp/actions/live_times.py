"""The sightings that a live camera's matches give by themselves."""

from datetime import UTC, datetime

from webapp.actions.times import set_video_time, suspend_video_time
from webapp.footage.models import Passage
from webapp.live.models import LiveTime
from webapp.races.models import Camera, Runner, Sighting
from webapp.races.splits import AGREEMENT_SECONDS


def follow_live_matches(camera: Camera) -> None:
    """One for each visit, however often its passage is found anew. Call it inside an action."""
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
    left = set(LiveTime.objects.filter(camera=camera).select_related("sighting"))
    stored = {(each.sighting.runner_id, each.sighting.point_id): each for each in left}
    for runner_id, point_id, scan_id, start_seconds, seconds in rows:
        at = datetime.fromtimestamp(round((start_seconds or 0) + seconds), UTC)
        own = stored.get((runner_id, point_id)) or _adopted(camera, runner_id, point_id, at)
        if own:
            left.discard(own)
        sighting = own.sighting if own else None
        if own and not own.scan_id and _is_of_another_passage(own.sighting, at):
            continue
        if sighting is None or _is_out_of_date(sighting, at, camera.side):
            runner = Runner.objects.select_related("race").get(pk=runner_id)
            sighting = set_video_time(
                sighting, runner, point_id, camera.side, clock_time=at, source=Sighting.Source.LIVE
            )
        if own is None or own.scan_id != scan_id:
            LiveTime.objects.update_or_create(
                sighting=sighting, defaults={"camera": camera, "scan_id": scan_id}
            )
    for each in left:
        if each.scan_id and not (each.sighting.is_suspended or _is_ruled_on(each.sighting)):
            suspend_video_time(each.sighting)


def _adopted(camera: Camera, runner_id: int, point_id: int, at: datetime) -> LiveTime | None:
    """An archive brings the sightings, and not which camera each follows."""
    own = Sighting.objects.filter(runner=runner_id, point=point_id, source=Sighting.Source.LIVE)
    free = [each for each in own if not LiveTime.objects.filter(sighting=each).exists()]
    nearest = min(free, key=lambda each: abs((each.clock_time or at) - at), default=None)
    return LiveTime.objects.create(sighting=nearest, camera=camera) if nearest else None


def _is_of_another_passage(sighting: Sighting, at: datetime) -> bool:
    """Than the one at this time, which is then not its footage restored."""
    apart_seconds = abs((sighting.clock_time or at) - at).total_seconds()
    return not sighting.is_suspended and apart_seconds > AGREEMENT_SECONDS


def _is_ruled_on(sighting: Sighting) -> bool:
    """A person has chosen, rejected or withdrawn it, and the camera has no more say."""
    return bool(sighting.ruling or sighting.is_withdrawn)


def _is_out_of_date(sighting: Sighting, at: datetime, side: str) -> bool:
    differs = sighting.is_suspended or (sighting.clock_time, sighting.side) != (at, side)
    return differs and not _is_ruled_on(sighting)

"""Clips that come to a race, or pass to another with their runner."""

from webapp.footage.models import Clip, Deletion
from webapp.footage.scans import live_priority
from webapp.jobs.kinds import FROM_A_RECORDING
from webapp.jobs.queue import enqueue
from webapp.races.models import Race, Runner


def embed_for_its_race(clip: Clip) -> None:
    """Video work is repeated only if that race has another recipe."""
    clip.jobs.all().delete()
    clip.predictions.all().delete()
    priority = live_priority("embed", clip.recording) or FROM_A_RECORDING
    enqueue("embed", clip.race_id, clip_id=clip.pk, priority=priority)


def move_clips(runner: Runner, target: Race, counterparts: dict[int, int]) -> None:
    """`counterparts` has the target's point for each point of the runner's race that has one."""
    clips: list[Clip | Deletion] = [*runner.clips.all(), *Deletion.objects.filter(runner=runner)]
    for clip in clips:
        clip.race, clip.point_id = target, counterparts.get(clip.point_id or 0)
        # The file's name may fit none of the other race's points, or the wrong lap. A chosen
        # point that the other race lacks is waited for by its name.
        clip.point_is_chosen |= clip.point_id is not None
        clip.save(update_fields=["race", "point", "point_is_chosen"])
        if isinstance(clip, Clip):
            embed_for_its_race(clip)

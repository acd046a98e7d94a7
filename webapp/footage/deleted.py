"""Clips and raw recordings that are deleted, but can be restored for some days."""

from django.db.models import Q, QuerySet

from webapp.footage.erased import appearances
from webapp.footage.matching import match_clips
from webapp.footage.models import Clip, Deletion, Recording, Scan, Track
from webapp.footage.removal import delete_pictures, delete_scan
from webapp.footage.scans import begin_scan, find_again, match_again, race_cameras
from webapp.footage.stretches import same_camera, with_neighbours
from webapp.jobs.queue import enqueue
from webapp.races.models import Race


def race_deletions(race: Race) -> QuerySet[Deletion]:
    """With the raw recordings that came in by another race, and were filmed at its places."""
    shared = Q(is_raw=True, recording__camera__in=race_cameras(race))
    return Deletion.objects.filter(Q(race=race) | shared).defer("appearances")


def put_clip_away(clip: Clip) -> None:
    said = {name: getattr(clip, name) for name in Deletion.CLIP_FIELDS}
    Deletion.objects.create(former_clip_id=clip.pk, **said)
    Clip.objects.filter(pk=clip.pk).delete()
    if not Clip.objects.filter(recording=clip.recording_id).exists():
        delete_pictures(Track.objects.filter(recording=clip.recording_id))


def put_scan_away(scan: Scan, replaced_by: Recording | None = None) -> None:
    near = with_neighbours(scan) if scan.recording.is_live and scan.part_count else None
    others = [each for each in near or same_camera(scan) if each != scan]
    Deletion.objects.create(
        recording_id=scan.pk,
        race_id=scan.race_id,
        is_raw=True,
        camera_time=scan.camera_time,
        appearances=list(appearances(scan)),
        replaced_by=replaced_by,
    )
    delete_scan(scan)
    find_again(others)
    match_again(scan.recording.camera)


def bring_back(deletion: Deletion) -> None:
    """The jobs find, cut and embed everything again, and the statements then apply as before."""
    race, recording = deletion.race, deletion.recording
    if deletion.is_raw:
        begin_scan(race, recording)
    elif not recording.clips.filter(race=race).exists():
        said = {name: getattr(deletion, name) for name in Deletion.CLIP_FIELDS}
        clip = Clip.objects.create(pk=deletion.former_clip_id, **said)
        match_clips(race, Clip.objects.filter(pk=clip.pk))
        enqueue("embed", race.pk, clip_id=clip.pk)
    Deletion.objects.filter(pk=deletion.pk).delete()


def better_copy(recording: Recording) -> Recording | None:
    """The recording that replaced this damaged one, if it is still in use."""
    deletion = recording.deletions.filter(replaced_by__scan__isnull=False).first()
    return deletion.replaced_by if deletion else None

"""Saving what a person says of a clip, a camera or a recording, with all that must follow it."""

from typing import Any

from django.db import transaction

from ml.scanning.rules import checked_rules
from webapp.actions.consequences import labels_changed
from webapp.audit.trail import Kind, record
from webapp.footage import codes, scans
from webapp.footage.audit import match_of, record_match
from webapp.footage.matching import match_clips
from webapp.footage.models import CameraSetup, Clip, Recording, Scan, Track
from webapp.footage.removal import delete_recordings
from webapp.footage.stretches import same_camera
from webapp.jobs.kinds import URGENT
from webapp.jobs.queue import enqueue
from webapp.races.models import Camera, Race


@transaction.atomic
def correct_clip(clip: Clip, given: dict[str, Any]) -> None:
    """`given` may hold a `bib` and a `point`, which the file's name then no longer decides."""
    this = Clip.objects.filter(pk=clip.pk)
    if given.get("bib", clip.bib) != clip.bib:
        this.update(bib=given["bib"], bib_is_typed=True, runner=None)
    if given.get("point", clip.point) != clip.point:
        this.update(point=given["point"], point_is_chosen=True)
    match_clips(clip.race, this)
    record_match(
        clip.race,
        codes.CLIP(id=clip.pk),
        match_of(clip),
        match_of(this.get()),
    )
    labels_changed(clip.race)


def set_rules(camera: Camera, rules: dict[str, Any]) -> None:
    checked = vars(checked_rules(rules))
    CameraSetup.objects.update_or_create(camera=camera, defaults={"rules": checked})
    scans.find_again(list(Scan.objects.filter(recording__camera=camera)))


def set_side(camera: Camera, side: str) -> None:
    camera.side = side
    camera.save(update_fields=["side"])
    scans.match_again(camera)
    for race in Race.objects.filter(points__place=camera.place_id).distinct():
        labels_changed(race)


def set_clock(camera: Camera, offset_seconds: float | None) -> None:
    """With None, the offset is estimated from the splits again."""
    clock = CameraSetup.Clock.UNCHECKED if offset_seconds is None else CameraSetup.Clock.SET
    CameraSetup.objects.update_or_create(camera=camera, defaults={"clock": clock})
    if offset_seconds is not None:
        Camera.objects.filter(pk=camera.pk).update(clock_offset_seconds=offset_seconds)
    scans.match_again(camera)


@transaction.atomic
def delete_recording(recording: Recording) -> None:
    scan = getattr(recording, "scan", None)
    others = [each for each in same_camera(scan) if each != scan] if scan else []
    for race in Race.objects.filter(clips__recording=recording).distinct():
        labels_changed(race)
    delete_recordings(Recording.objects.filter(pk=recording.pk))
    scans.find_again(others)


@transaction.atomic
def choose_track(clip: Clip, track: Track) -> None:
    if clip.track_id == track.pk:
        return
    # The jobs' rows first, as a worker locks its job before the clip and its predictions.
    enqueue("embed", clip.race_id, clip_id=clip.pk, priority=URGENT)
    labels_changed(clip.race)
    Clip.objects.filter(pk=clip.pk).update(track=track)
    old = codes.TRACK(id=clip.track_id) if clip.track_id else ""
    record(clip.race, Kind.MATCH, codes.PERSON_OF_CLIP(id=clip.pk), old, codes.TRACK(id=track.pk))
    clip.embeddings.all().delete()
    clip.predictions.all().delete()

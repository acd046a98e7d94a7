"""Taking in a whole file, and removing one."""

import hashlib
from pathlib import Path

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from webapp.footage.matching import match_clips
from webapp.footage.models import Clip, Recording
from webapp.footage.removal import delete_recordings
from webapp.footage.scans import begin_scan, camera_at
from webapp.jobs.queue import enqueue
from webapp.races.models import Event, Place, Race


class _Movable(File):
    """Django's file storage moves, and does not copy, a file that can say where it is."""

    def temporary_file_path(self) -> str:
        return self.file.name  # type: ignore[union-attr]


def take_in(
    race: Race, name: str, path: Path, is_raw: bool = False, place: Place | None = None
) -> tuple[Recording, bool]:
    """Store a video and queue it. Returns its recording, and whether that is new.

    The file at `path` is used up. Unless it `is_raw`, its first job tells which kind it is.
    """
    with path.open("rb") as file:
        sha256, size_bytes = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
        with transaction.atomic():
            # Two copies that arrive together take turns here.
            Event.objects.select_for_update().get(pk=race.event_id)
            recording, is_new = Recording.objects.get_or_create(
                event=race.event, sha256=sha256, defaults={"name": name, "size_bytes": size_bytes}
            )
            if place and is_new:
                recording.camera = camera_at(place, recording.folder)
                recording.save(update_fields=["camera"])
            if is_raw:
                begin_scan(race, recording)
            elif not hasattr(recording, "scan") and not recording.clips.filter(race=race).exists():
                clip = recording.clips.create(race=race)
                match_clips(race, Clip.objects.filter(pk=clip.pk))
                if place:
                    _hold_to(place, clip)
                enqueue("embed", race.pk, clip_id=clip.pk)
            if not recording.file:
                stored_name = f"recordings/{recording.pk}-{sha256[:16]}"
                recording.file.save(stored_name, _Movable(file), save=False)
                # Only this field, since `begin_scan` may have given the row a camera.
                recording.save(update_fields=["file"])
    path.unlink(missing_ok=True)
    return recording, is_new


def _hold_to(place: Place, clip: Clip) -> None:
    """On a loop its name may say which visit it is. If not, an editor has to."""
    visits = clip.race.points.filter(place=place)
    point = visits.get() if visits.count() == 1 else visits.filter(clips=clip).first()
    Clip.objects.filter(pk=clip.pk).update(point=point, point_is_chosen=True)


def delete_clips(clips: QuerySet[Clip]) -> None:
    """With them go the single runners' recordings that no other clip needs."""
    with transaction.atomic():
        recording_ids = set(clips.values_list("recording_id", flat=True))
        clips.delete()
        delete_recordings(Recording.objects.filter(pk__in=recording_ids, clips=None, scan=None))

"""Taking in a whole file, and removing one."""

import hashlib
from functools import partial
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from webapp.footage.matching import match_clips
from webapp.footage.models import Clip, Recording, Track
from webapp.jobs.queue import enqueue
from webapp.races.models import Event, Race


class _Movable(File):
    """Django's file storage moves, and does not copy, a file that can say where it is."""

    def temporary_file_path(self) -> str:
        return self.file.name  # type: ignore[union-attr]


def take_in(race: Race, name: str, path: Path) -> tuple[Recording, bool]:
    """Store a single runner's video and queue it. Returns its recording, and whether that is new.

    The file at `path` is used up.
    """
    with path.open("rb") as file:
        sha256, size_bytes = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()
        with transaction.atomic():
            # Two copies that arrive together take turns here.
            Event.objects.select_for_update().get(pk=race.event_id)
            recording, is_new = Recording.objects.get_or_create(
                event=race.event, sha256=sha256, defaults={"name": name, "size_bytes": size_bytes}
            )
            clip = recording.clips.filter(race=race).first()
            if clip is None:
                clip = recording.clips.create(race=race)
                match_clips(race, Clip.objects.filter(pk=clip.pk))
                enqueue("embed", race.pk, clip_id=clip.pk)
            if is_new:
                recording.file.save(f"recordings/{recording.pk}-{sha256[:16]}", _Movable(file))
    path.unlink(missing_ok=True)
    return recording, is_new


def delete_clips(clips: QuerySet[Clip]) -> None:
    """With them go the recordings that no other clip needs, and every file made from those."""
    with transaction.atomic():
        recording_ids = set(clips.values_list("recording_id", flat=True))
        clips.delete()
        unused = Recording.objects.filter(pk__in=recording_ids, clips=None)
        previews = Track.objects.filter(recording__in=unused).values_list(*Track.PREVIEWS)
        names = [*unused.values_list("file", flat=True), *(n for row in previews for n in row)]
        unused.delete()
        for name in filter(None, names):
            transaction.on_commit(partial(default_storage.delete, name))

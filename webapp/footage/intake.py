"""Taking in a whole file, and removing one."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from webapp.footage import codes
from webapp.footage.audit import record_deletion
from webapp.footage.deleted import better_copy, bring_back, race_deletions
from webapp.footage.erased import is_wholly_erased
from webapp.footage.matching import match_clips
from webapp.footage.models import Clip, Recording
from webapp.footage.removal import delete_unused
from webapp.footage.scans import LIKELY_RAW_SECONDS, begin_scan, camera_at
from webapp.jobs.queue import enqueue
from webapp.races.models import Event, Place, Race
from webapp.storage.errors import StorageUnavailable
from webapp.storage.files import ORIGINALS, attach, new_file
from webapp.storage.folder import FinishedFile

# An erased runner's video is not stored again. Its upload ends at a row of this name, with no file.
_ERASED_NAME = "(erased)"


@dataclass(frozen=True)
class Original:
    """A video that is in the storage, and waits for its recording."""

    sha256: str
    size_bytes: int
    # Empty if the event holds these bytes already, or must never hold them again.
    stored_name: str


def _is_held(recording: Recording) -> bool:
    """If its stored copy is lost or cut short, sending the video again mends it."""
    name = recording.file.name or ""
    is_there = bool(name) and default_storage.exists(name)
    return is_there and default_storage.size(name) == recording.size_bytes


@contextmanager
def stored_original(race: Race, file: File, label: str = "video") -> Iterator[Original]:
    """The slow half, for outside any transaction. Without a `record` in the block it is undone."""
    digest, size_bytes = hashlib.sha256(), 0
    for chunk in file.chunks(1024**2):
        digest.update(chunk)
        size_bytes += len(chunk)
    sha256 = digest.hexdigest()
    same = Recording.objects.filter(event=race.event_id, sha256=sha256, size_bytes__gt=0)
    if is_wholly_erased(race.event_id, sha256) or any(map(_is_held, same)):
        yield Original(sha256, size_bytes, "")
    else:
        with new_file(f"{ORIGINALS}{label}", file) as stored_name:
            yield Original(sha256, size_bytes, stored_name)


@transaction.atomic
def record(
    race: Race, name: str, original: Original, is_raw: bool = False, place: Place | None = None
) -> tuple[Recording, bool]:
    """Queue a stored video. Returns its recording, and whether that is new.

    Unless it `is_raw`, its first job tells which kind it is.
    """
    # Two copies that arrive together take turns here.
    Event.objects.select_for_update(no_key=True).get(pk=race.event_id)
    is_erased = is_wholly_erased(race.event_id, original.sha256)
    recording, is_new = Recording.objects.get_or_create(
        event=race.event,
        sha256=original.sha256,
        # Empty files are all alike, and each needs a row in which to fail.
        **({} if original.size_bytes else {"name": name}),
        defaults={"name": _ERASED_NAME if is_erased else name, "size_bytes": original.size_bytes},
    )
    if is_erased:
        return recording, False
    if better := better_copy(recording):
        return better, False
    if original.stored_name and not _is_held(recording):
        attach(recording, "file", original.stored_name)
    if not recording.file:
        # The copy that it counted on was deleted meanwhile. The next try stores its own.
        raise StorageUnavailable
    is_new |= _take_back_deletion(race, recording, name, is_raw)
    if place and is_new:
        recording.camera = camera_at(place, recording.folder)
        recording.save(update_fields=["camera"])
    if is_raw:
        # A clip that has a label is not given up just because its file came again.
        if not recording.clips.exclude(bib="", point_is_chosen=False).exists():
            begin_scan(race, recording)
    elif not recording.is_raw:
        clips = recording.clips.filter(race=race)
        if not clips.exists():
            clip = recording.clips.create(race=race)
            match_clips(race, clips)
            if place:
                _hold_to(place, clip)
        # A clip that has outlived its video has no job, and now gets its previews again.
        for clip in clips.exclude(jobs__kind="embed"):
            enqueue("embed", race.pk, clip_id=clip.pk)
    return recording, is_new


def _take_back_deletion(race: Race, recording: Recording, name: str, is_raw: bool) -> bool:
    """A deleted file that is sent again as it was is restored. Otherwise it starts afresh."""
    deletion = race_deletions(race).filter(recording=recording).first()
    if deletion is None:
        return False
    record_deletion(deletion, codes.RESTORED())
    # Dropped among clips, a long video is taken for a raw one just as it was the first time.
    is_long = bool(recording.measured) and recording.info.seconds > LIKELY_RAW_SECONDS
    if (recording.name, deletion.is_raw) == (name, is_raw or (deletion.is_raw and is_long)):
        bring_back(deletion)
        return True
    deletion.delete()
    if recording.name != name and not recording.clips.exists():
        recording.name, recording.camera = name, None
        recording.save(update_fields=["name", "camera"])
    return not recording.clips.exists()


def take_in(race: Race, name: str, path: Path, is_raw: bool = False) -> tuple[Recording, bool]:
    """Both halves, for a file that is then used up."""
    with path.open("rb") as file, stored_original(race, FinishedFile(file)) as original:
        result = record(race, name, original, is_raw)
    path.unlink()
    return result


def _hold_to(place: Place, clip: Clip) -> None:
    """On a loop its name may say which visit it is. If not, an editor has to."""
    visits = clip.race.points.filter(place=place)
    point = visits.get() if visits.count() == 1 else visits.filter(clips=clip).first()
    Clip.objects.filter(pk=clip.pk).update(
        point=point, point_name=point.name if point else "", point_is_chosen=True
    )


def delete_clips(clips: QuerySet[Clip]) -> None:
    """With them go the single runners' recordings that no other clip needs."""
    with transaction.atomic():
        recording_ids = set(clips.values_list("recording_id", flat=True))
        clips.delete()
        delete_unused(recording_ids)

"""Noticing the files in a folder that a camera or a copy has finished writing."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.db import Error as DatabaseFailure
from django.db import close_old_connections

from ml.files import VIDEO_NAME
from ml.video.source import looks_whole
from webapp.footage import uploads
from webapp.footage.card_files import NotFootage, require_original
from webapp.footage.intake import record, stored_original
from webapp.footage.models import FILE_NAME_LENGTH, Recording
from webapp.races.models import Race
from webapp.storage.errors import StorageUnavailable

# Nobody chose the files of a folder, and a copy may be called take.mp4.part until it is whole.
# A file that is still and not whole may be a copy that has stalled, so it gets longer.
_PATIENCE = 30
_COMPARED_BYTES = 1024**2


def _is_footage(name: str) -> bool:
    try:
        require_original(name)
    except NotFootage:
        return False
    return bool(VIDEO_NAME.search(name))


def _begins_alike(recording: Recording, path: Path) -> bool:
    """A camcorder splits its takes at one size, and uses the same names on every card."""
    if not recording.file:
        # Its video was deleted on purpose, and must not come back.
        return True
    with suppress(FileNotFoundError), recording.file.open("rb") as stored, path.open("rb") as found:
        return stored.read(_COMPARED_BYTES) == found.read(_COMPARED_BYTES)
    return False


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class Watcher:
    def __init__(self, race: Race, folder: Path, still_seconds: float) -> None:
        self._race, self._folder, self._still_seconds = race, folder.resolve(), still_seconds
        # For each file, its size and modification time, and when they were first seen.
        self._waiting: dict[Path, tuple[tuple[int, int], float]] = {}
        self._handled: dict[Path, tuple[int, int]] = {}

    def look(self, now_seconds: float) -> Iterator[str]:
        """Take in what has finished, and say so in a line for each file."""
        for path in sorted(self._folder.rglob("*")):
            inside = path.relative_to(self._folder)
            if not _is_footage(inside.as_posix()) or path.is_relative_to(settings.HOME_DIR):
                continue
            name = Path(self._folder.name, inside).as_posix()[-FILE_NAME_LENGTH:]
            try:
                if self._has_finished(path, now_seconds) and (line := self._take(path, name)):
                    yield line
            except (OSError, StorageUnavailable, DatabaseFailure) as error:
                if isinstance(error, DatabaseFailure):
                    close_old_connections()
                # The disk may get room, and a card that was pulled may come back.
                self._handled.pop(path, None)
                self._waiting.pop(path, None)
                yield f"{name}: {getattr(error, 'strerror', None) or error}"

    def _has_finished(self, path: Path, now_seconds: float) -> bool:
        if not path.is_file():
            return False
        state = _state(path)
        if self._handled.get(path) == state or not state[0]:
            return False
        if path not in self._waiting or self._waiting[path][0] != state:
            self._waiting[path] = state, now_seconds
        waited = now_seconds - self._waiting[path][1]
        if waited < self._still_seconds:
            return False
        if waited < _PATIENCE * self._still_seconds and not looks_whole(path):
            return False
        self._handled[path] = state
        return True

    def _take(self, path: Path, name: str) -> str:
        size_bytes = path.stat().st_size
        alike = Recording.objects.filter(event=self._race.event, name=name, size_bytes=size_bytes)
        if any(_begins_alike(recording, path) for recording in alike):
            return ""
        if size_bytes > uploads.MAX_BYTES:
            return f"{name}: {uploads.too_large()}"
        if not settings.STORAGE_URL:
            uploads.require_room(size_bytes)
        with path.open("rb") as file, stored_original(self._race, File(file)) as original:
            if _state(path) != self._handled[path]:
                # It was written to again, so what was stored may not be what was hashed.
                return ""
            recording, is_new = record(self._race, name, original)
        return f"Took in {name}." if is_new else f"{name} is the same file as {recording.name}."

"""Stored videos."""

from pathlib import PurePosixPath

from django.db import models

from ml.video import VideoInfo
from ml.video.joined import Joined
from ml.video.recovery import Indexed
from ml.video.source import Source
from webapp.races.models import (
    Camera,
    Event,
)
from webapp.storage.files import StoredVideo

FILE_NAME_LENGTH = 1000


_IS_GROWING = models.Q(grows_until__isnull=False)


class Recording(models.Model):
    """One uploaded video. The original is never altered."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="recordings")
    camera = models.ForeignKey(Camera, models.SET_NULL, null=True, related_name="recordings")
    # As uploaded, with its folders. It is shown and read for a bib, and never used as a path.
    name = models.CharField(max_length=FILE_NAME_LENGTH)
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    size_bytes = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    # An `ml.video.VideoInfo`, since measuring reads the whole file. None until that is done.
    measured = models.JSONField(null=True)
    # It came from a live camera, and the server's clock gave its time.
    is_live = models.BooleanField(default=False, db_default=False)
    # Set while `pieces` follow the file, whose hash and size these still are. After this instant
    # no more are expected, and a job joins them into one file.
    grows_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["event", "sha256"], condition=~models.Q(size_bytes=0), name="stored_once"
            )
        ]
        indexes = [
            models.Index(fields=["sha256"], name="recording_by_hash"),
            models.Index(fields=["name"], name="recording_by_name"),
            models.Index(fields=["grows_until"], name="growing", condition=_IS_GROWING),
        ]

    @property
    def folder(self) -> str:
        return PurePosixPath(self.name).parent.name

    @property
    def original(self) -> StoredVideo:
        return StoredVideo(self.file.name or "")

    @property
    def end_offset(self) -> int:
        """Where its next piece would go."""
        last = self.pieces.last()
        return max(self.size_bytes, last.offset + last.size_bytes if last else 0)

    @property
    def source(self) -> Source:
        """What is decoded: the original, with the index or the pieces that it may have."""
        if self.grows_until:
            pieces = list(self.pieces.filter(offset__gte=self.size_bytes))
            files = [self.original, *(StoredVideo(each.file.name or "") for each in pieces)]
            return Joined(files, [0, *(each.offset for each in pieces)])
        index = self.recovered_index.content if hasattr(self, "recovered_index") else b""
        return Indexed(bytes(index), self.original) if index else self.original

    @property
    def info(self) -> VideoInfo:
        return VideoInfo(**(self.measured or {}))

    @property
    def is_raw(self) -> bool:
        return hasattr(self, "scan")


class Piece(models.Model):
    """Some seconds of a live recording, as they arrived."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="pieces")
    offset = models.PositiveBigIntegerField()
    size_bytes = models.PositiveIntegerField()
    file = models.FileField(max_length=200)
    # When the recording's own file took it in. It stays a while, since a job may be reading it.
    joined_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["offset"]


class RecoveredIndex(models.Model):
    """For a recording that was never closed; see `ml.video.recovery`. It may be some megabytes."""

    recording = models.OneToOneField(
        Recording, models.CASCADE, primary_key=True, related_name="recovered_index"
    )
    # Empty while it waits for a whole file from the same camera.
    content = models.BinaryField(default=b"")

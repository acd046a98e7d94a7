import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath

import numpy as np
from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy

from ml.doubts import Doubt
from ml.tracking import passages
from ml.tracking.trails import Trail, trail_of_window
from ml.video import VideoInfo
from ml.video.joined import Joined
from ml.video.recovery import Indexed
from ml.video.source import Source
from webapp.base.addresses import address_of
from webapp.races.models import (
    BIB_LENGTH,
    NAME_LENGTH,
    Camera,
    Event,
    Race,
    RecordingPoint,
    Runner,
    Sighting,
)
from webapp.storage.files import StoredVideo

FILE_NAME_LENGTH = 1000
# Tells seconds since a start from seconds since 1970.
LONGEST_RACE_SECONDS = 100 * 86400
DELETED_KEPT_FOR = timedelta(days=7)
DOUBTS = [(doubt.code, gettext_lazy(doubt.value)) for doubt in Doubt]


def packed_floats(array: np.ndarray) -> bytes:
    return array.astype("<f8").tobytes()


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


class Track(models.Model):
    """The stored window of an `ml.tracking.passages.Passage`, and the pictures made from it."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="tracks")
    start_frame = models.PositiveIntegerField()
    # Little-endian float64: left, top, right and bottom of each frame, as shares of its size.
    boxes = models.BinaryField()
    interest = models.FloatField()
    still = models.FileField(max_length=200)
    video = models.FileField(max_length=200)
    masked_video = models.FileField(max_length=200)

    # Only for a passage in a raw recording.
    bib_picture = models.FileField(max_length=200, blank=True)
    # For the runner's own link, and what it was made to show; see `webapp.sharing.keepsakes`.
    shared_video = models.FileField(max_length=200, blank=True)
    shared_stamp = models.CharField(max_length=64, blank=True, default="", db_default="")

    PREVIEWS = ("still", "video", "masked_video", "bib_picture", "shared_video")

    class Meta:
        ordering = ["-interest", "pk"]

    @classmethod
    def of(cls, recording: Recording, window: passages.Passage) -> "Track":
        """Unsaved."""
        return cls(
            recording=recording,
            start_frame=window.start_frame,
            boxes=packed_floats(window.boxes),
            interest=window.interest,
        )

    @property
    def box_array(self) -> np.ndarray:
        return np.frombuffer(self.boxes, "<f8").reshape(-1, 4)

    @property
    def window(self) -> passages.Passage:
        return passages.Passage(self.start_frame, self.box_array, self.interest)

    @property
    def trail(self) -> Trail:
        return trail_of_window(self.start_frame, self.box_array)


class Clip(models.Model):
    """One passage as a race's runner. It has a track once they are found, and then a label."""

    race = models.ForeignKey(Race, models.CASCADE, related_name="clips")
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="clips")
    track = models.ForeignKey(Track, models.SET_NULL, null=True, related_name="clips")
    # Why a person has to choose the track.
    doubt = models.CharField(max_length=200, choices=DOUBTS, blank=True)

    # A bib that is not on the start list waits here for its runner.
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="clips")
    point = models.ForeignKey(RecordingPoint, models.SET_NULL, null=True, related_name="clips")
    # If the chosen point is deleted, the clip waits for a point of this name.
    point_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    # False where the file's name gave it. The name is read again only while that finds nothing.
    bib_is_typed = models.BooleanField(default=False)
    point_is_chosen = models.BooleanField(default=False)

    class Meta:
        # Every new split asks which of the race's points are filmed.
        indexes = [models.Index(fields=["race", "point"], name="filmed")]

    def get_absolute_url(self) -> str:
        return address_of("clip", self.race_id, self.pk)

    @property
    def own_tracks(self) -> models.QuerySet[Track]:
        """The people from whom its runner may be chosen. A raw recording's passages offer none."""
        return self.recording.tracks.filter(passage=None)


class Scan(models.Model):
    """What makes a recording a raw one, in which everyone who passes is looked for."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    # The race that it came in by. Its passages may be of any race that visits the camera's place.
    race = models.ForeignKey(Race, models.CASCADE, related_name="scans")
    part_count = models.PositiveIntegerField(null=True)
    still = models.FileField(max_length=200)
    # The first frame by the camera's clock; None while it has to be asked for.
    camera_time = models.DateTimeField(null=True)
    # The first frame on the splits' clock, as last matched; see `webapp.footage.visits`.
    start_seconds = models.FloatField(null=True)
    # Pairs of seconds between which the file is damaged.
    lost = models.JSONField(default=list)
    # Each an `ml.bibs.reading.BibChange`, at which a track is cut.
    bib_changes = models.JSONField(default=list)

    @property
    def info(self) -> VideoInfo:
        return self.recording.info

    @property
    def needs_time(self) -> bool:
        """Neither the file nor its runners' splits say when it was filmed."""
        return bool(self.part_count) and not self.camera_time and self.start_seconds is None


class ScanPart(models.Model):
    """A stored `ml.scanning.parts.Part`. With these, a new line or a crash repeats no scanning."""

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="parts", db_index=False)
    index = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scan", "index"], name="scanned_once")]


class CameraSetup(models.Model):
    """What a user drew on a camera's still, and where its clock's offset comes from."""

    class Clock(models.TextChoices):
        UNCHECKED = ""
        ESTIMATED = "estimated"
        SET = "set"

    camera = models.OneToOneField(Camera, models.CASCADE, primary_key=True, related_name="setup")
    # The fields of `ml.scanning.rules.Rules`.
    rules = models.JSONField(default=dict)
    # An owner has said that it films a public finish, so runners' clips from it blur nobody.
    is_public = models.BooleanField(default=False, db_default=False)
    # An offset given as a number. A runner who sets the clock later counts before it.
    typed_offset_seconds = models.FloatField(null=True)
    # These two, and the camera's offset, are derived.
    clock = models.CharField(max_length=9, choices=Clock, default=Clock.UNCHECKED)
    agreeing_runners = models.PositiveIntegerField(default=0)

    @property
    def error_seconds(self) -> float:
        return abs(self.camera.clock_offset_seconds)


class Passage(models.Model):
    """Who a track in a raw recording is. All of it is derived. With a runner it gets a clip."""

    class Verdict(models.TextChoices):
        OPEN = "", gettext_lazy("To review")
        AUTOMATIC = "automatic", gettext_lazy("Matched")
        CONFIRMED = "confirmed", gettext_lazy("Confirmed")
        NOT_A_RUNNER = "nobody", gettext_lazy("Not a runner")

    # For `defer`, where many are loaded.
    BULKY = ("views", "colours", "whole_trail")

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="passages")
    track = models.OneToOneField(Track, models.CASCADE)
    clip = models.OneToOneField(Clip, models.SET_NULL, null=True)
    # Times count from the start of this file, and may reach into the one before or after.
    seconds = models.FloatField()
    # An `ml.tracking.trails.Trail` in little-endian float64, or empty for just the track's window.
    whole_trail = models.BinaryField(default=b"")
    # Each an `ml.bibs.views.View`.
    views = models.JSONField()
    # Little-endian float32; see `ml.tracking.appearance.colours`.
    colours = models.BinaryField()
    is_cyclist = models.BooleanField(default=False)
    # For each text that was read; None until the bib has been looked for.
    confidences = models.JSONField(null=True)

    verdict = models.CharField(max_length=9, choices=Verdict, default=Verdict.OPEN)
    # These two are the matcher's last opinion, which a person's verdict overrides but keeps.
    doubt = models.CharField(max_length=200, choices=DOUBTS, blank=True)
    # Rows of runner id, point id, chance, and seconds after their split or None.
    candidates = models.JSONField(default=list)

    class Meta:
        ordering = ["scan__camera_time", "scan__recording__name", "seconds", "pk"]

    @property
    def colour_array(self) -> np.ndarray:
        return np.frombuffer(self.colours, "<f4")

    @property
    def trail(self) -> Trail:
        whole = np.frombuffer(self.whole_trail, "<f8").reshape(-1, 5)
        return whole if len(whole) else self.track.trail

    @property
    def matched_seconds(self) -> float | None:
        """On the splits' clock."""
        return None if self.scan.start_seconds is None else self.scan.start_seconds + self.seconds

    @property
    def clock_time(self) -> datetime | None:
        """None too where the splits' clock counts from a start that is unknown."""
        seconds = self.matched_seconds or 0
        return datetime.fromtimestamp(seconds, UTC) if seconds > LONGEST_RACE_SECONDS else None


class Statement(models.Model):
    """What a person said of someone in a raw recording.

    It is anchored to an instant and a box, so it outlives the passage, which is found anew whenever
    the camera's line or the neighbouring files change.
    """

    class Kind(models.TextChoices):
        RUNNER = "runner"
        NOT_A_RUNNER = "nobody"
        # Leaves the passage to the matcher again.
        REOPENED = "reopened"
        # This is the runner, and their split is the instant at which they pass.
        CLOCK = "clock"
        # While the passage is this runner's, its time is their split.
        SPLIT = "split"

    class Wait(models.TextChoices):
        NOTHING = "", ""
        PASSAGE = "passage", gettext_lazy("Nobody passes there now. Check the camera's line.")
        RUNNER = "runner", gettext_lazy("No runner with that bib passes this place.")
        RIVAL = "rival", gettext_lazy("Another passage was confirmed as that runner later.")
        MATCH = "match", gettext_lazy("The passage is not matched to that runner now.")
        SPLIT = "split", gettext_lazy("That runner has no split here.")
        CLOCK = "clock", gettext_lazy("The camera's clock gives no race time for it.")

    # Of these, the last on a passage says who it is.
    VERDICTS = (Kind.RUNNER, Kind.NOT_A_RUNNER, Kind.REOPENED, Kind.CLOCK)

    kind = models.CharField(max_length=8, choices=Kind)
    recording = models.ForeignKey(Recording, models.CASCADE, related_name="statements")
    seconds = models.FloatField()
    # Left, top, right and bottom, as shares of the frame.
    box = models.JSONField()
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="+")
    point = models.ForeignKey(RecordingPoint, models.SET_NULL, null=True, related_name="+")
    # These find the runner and the point again after either is deleted and comes back.
    race = models.ForeignKey(Race, models.SET_NULL, null=True, related_name="+")
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    lap_index = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(db_default=Now())
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )

    # The rest is derived.
    passage = models.ForeignKey(Passage, models.SET_NULL, null=True, related_name="statements")
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="+")
    waits_for = models.CharField(max_length=7, choices=Wait, blank=True)

    class Meta:
        ordering = ["pk"]

    @property
    def trail(self) -> Trail:
        return np.array([[self.seconds, *self.box]])


class Erasure(models.Model):
    """Where an erased runner is in a file. It says nothing of who they were.

    It knows the file by its hash, so it holds when the recording is deleted and uploaded again.
    """

    event = models.ForeignKey(Event, models.CASCADE, related_name="erasures")
    sha256 = models.CharField(max_length=64)
    # As a passage's. Empty if the whole file was theirs.
    whole_trail = models.BinaryField(default=b"")
    # False where nobody had reviewed the passage, and it was only likely to be the runner.
    is_certain = models.BooleanField(default=True)
    # When they pass, from the start of the file. None in a single runner's video.
    seconds = models.FloatField(null=True)

    class Meta:
        indexes = [models.Index(fields=["event", "sha256"], name="erasure_by_hash")]

    @property
    def trail(self) -> Trail:
        return np.frombuffer(self.whole_trail, "<f8").reshape(-1, 5)


class Deletion(models.Model):
    """A deleted clip or raw recording that an owner can still restore.

    The original and what people said of it are kept. All that was derived is gone, and is made
    again on restoring, so no other query has to leave deleted rows out.
    """

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="deletions")
    race = models.ForeignKey(Race, models.CASCADE, related_name="deletions")
    deleted_at = models.DateTimeField(db_default=Now())
    is_raw = models.BooleanField(default=False)

    # Of a raw recording.
    camera_time = models.DateTimeField(null=True)
    # Each a `webapp.footage.erased.Appearance`, so that erasing a runner reaches this file too.
    appearances = models.JSONField(default=list)
    # A more complete copy of the same file.
    replaced_by = models.ForeignKey(Recording, models.SET_NULL, null=True, related_name="+")

    # Of a clip.
    former_clip_id = models.PositiveBigIntegerField(null=True)
    track = models.ForeignKey(Track, models.SET_NULL, null=True, related_name="+")
    bib = models.CharField(max_length=BIB_LENGTH, blank=True)
    runner = models.ForeignKey(Runner, models.SET_NULL, null=True, related_name="+")
    point = models.ForeignKey(RecordingPoint, models.SET_NULL, null=True, related_name="+")
    point_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    bib_is_typed = models.BooleanField(default=False)
    point_is_chosen = models.BooleanField(default=False)

    CLIP_FIELDS = (
        *("race_id", "recording_id", "track_id", "bib", "runner_id", "point_id", "point_name"),
        *("bib_is_typed", "point_is_chosen"),
    )

    @property
    def purged_at(self) -> datetime:
        return self.deleted_at + DELETED_KEPT_FOR


class Upload(models.Model):
    """A file on its way in. How much has arrived is the size of its partial file."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    race = models.ForeignKey(Race, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    # Set where a volunteer's link sent it, whose footage is of that place whatever it is called.
    place = models.ForeignKey("races.Place", models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=FILE_NAME_LENGTH)
    size_bytes = models.PositiveBigIntegerField()
    # The Upload-Metadata header, which tus says to give back unchanged.
    metadata = models.TextField()
    # Said to be a raw recording, whatever its length and name.
    is_raw = models.BooleanField(default=False)
    expires_at = models.DateTimeField()
    # Set once all of it is stored.
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="+")
    is_duplicate = models.BooleanField(default=False)

    @property
    def partial_path(self) -> Path:
        return settings.UPLOADS_DIR / str(self.id)

    @property
    def lock_path(self) -> Path:
        return self.partial_path.with_suffix(".lock")


class SpentUpload(models.Model):
    """An upload whose partial file may go. A file that the database knows nothing of stays."""

    id = models.UUIDField(primary_key=True)

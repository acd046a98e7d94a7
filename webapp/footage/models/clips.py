"""One person in a recording, and the runner whom they are."""

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy

from ml.doubts import Doubt
from ml.tracking import passages
from ml.tracking.trails import Trail, trail_of_window
from webapp.base.addresses import address_of
from webapp.footage.models.recordings import Recording
from webapp.races.models import (
    BIB_LENGTH,
    NAME_LENGTH,
    Race,
    RecordingPoint,
    Runner,
)

DOUBTS = [(doubt.code, gettext_lazy(doubt.value)) for doubt in Doubt]


def packed_floats(array: np.ndarray) -> bytes:
    return array.astype("<f8").tobytes()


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

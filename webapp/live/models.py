from django.db import models

from webapp.footage.models import Scan
from webapp.races.models import NAME_LENGTH, Camera, Sighting


class LiveCamera(models.Model):
    """A camera whose footage comes as it is filmed, and how that is going."""

    camera = models.OneToOneField(Camera, models.CASCADE, primary_key=True, related_name="live")
    # What its sender knows it by at its place, so that the camera can be renamed.
    key = models.CharField(max_length=NAME_LENGTH)
    # When its sender last said anything, and when footage last came.
    noted_at = models.DateTimeField()
    heard_at = models.DateTimeField(null=True)
    # An `ml.live.rtsp.Trouble`, until footage comes again.
    trouble = models.CharField(max_length=16, blank=True)
    # An editor has taken it off the board, until footage comes again.
    is_dismissed = models.BooleanField(default=False)

    # The rest describes the newest footage that has been scanned, which ends at this instant.
    filmed_until = models.DateTimeField(null=True)
    bytes_per_second = models.FloatField(default=0)
    # See `ml.live.view.judge`. The usual view is in little-endian float32.
    view = models.CharField(max_length=8, blank=True)
    view_since = models.DateTimeField(null=True)
    usual_view = models.BinaryField(default=b"")


class LiveTime(models.Model):
    """A sighting that follows a live camera's match."""

    sighting = models.OneToOneField(Sighting, models.CASCADE, related_name="+")
    camera = models.ForeignKey(Camera, models.CASCADE, related_name="+")
    # None once the footage is deleted. The time then stays as it is.
    scan = models.ForeignKey(Scan, models.SET_NULL, null=True, related_name="+")

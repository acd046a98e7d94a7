"""Clips with their matches, and the tracks of the people in a recording."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.response import Response

from ml.errors import InputError
from webapp.actions.deletion import delete_clip
from webapp.actions.footage import choose_track, correct_clip
from webapp.analysis.results import clip_results
from webapp.api.base import FILE, Readable, operation, takes
from webapp.api.fields import DoubtText, Id, Row, Visible, maybe, point_field
from webapp.api.resources.jobs import JobSerializer, accepted
from webapp.api.resources.recordings import TakesVideos, VideoSerializer
from webapp.footage.models import Clip, Track
from webapp.footage.scans import recordings_of
from webapp.footage.stages import STATES, with_state
from webapp.races.models import BIB_LENGTH
from webapp.transfer import files


class ClipSerializer(Row):
    name = serializers.CharField(source="recording.name", read_only=True)
    state = serializers.ChoiceField(list(STATES), read_only=True)
    job = maybe(serializers.IntegerField, source="job_id")
    doubt = DoubtText(read_only=True)
    point = point_field(required=False, allow_null=True)
    track = Visible(
        lambda view: view.get_object().recording.tracks,
        required=False,
        allow_null=True,
        help_text="Who the runner is, among the tracks of its recording.",
    )
    actual_seconds = maybe(serializers.FloatField)
    predicted_seconds = maybe(serializers.FloatField)
    low_seconds = maybe(serializers.FloatField)
    high_seconds = maybe(serializers.FloatField)
    is_simulated = serializers.BooleanField(
        read_only=True, help_text="The model in use learnt from a simulated race."
    )

    class Meta:
        model = Clip
        fields = [
            *("id", "recording", "name", "state", "job", "doubt", "track"),
            *("bib", "runner", "point"),
            *("actual_seconds", "predicted_seconds", "low_seconds", "high_seconds"),
            "is_simulated",
        ]
        read_only_fields = ["recording", "runner"]


class NewClipSerializer(VideoSerializer):
    bib = serializers.CharField(
        max_length=BIB_LENGTH, required=False, help_text="By default read from the name."
    )
    point = point_field(required=False, help_text="By default read from the name.")


class ClipFilters(serializers.Serializer):
    state = serializers.ChoiceField(list(STATES), required=False)
    bib = serializers.CharField(required=False)
    runner = Id(required=False)
    point = Id(required=False)
    recording = Id(required=False)


class Clips(TakesVideos, mixins.UpdateModelMixin, mixins.DestroyModelMixin, Readable):
    """One person's passage. Correcting its bib or point repeats no video work."""

    serializer_class = ClipSerializer
    lookup_url_kwarg = "clip_id"
    filters = ClipFilters

    def get_queryset(self) -> QuerySet[Clip]:
        return with_state(clip_results(self.race)).select_related(None).select_related("recording")

    @takes({"multipart/form-data": NewClipSerializer}, {202: JobSerializer})
    def create(self, request: Any, **_: int) -> Response:
        """Post a video of one runner. The job that comes back ends with the prediction."""
        given = self.body(NewClipSerializer)
        recording = self.record_video(given, is_raw=False)
        clips = recording.clips.filter(race=self.race)
        # A raw recording's clips outlive its video.
        if recording.is_raw or clips.count() > 1:
            raise InputError(f"That video is already stored, as raw recording {recording.pk}.")
        correct_clip(clip := clips.get(), given)
        return accepted(clip.jobs.get(kind="embed"))

    def perform_update(self, serializer: Any) -> None:
        clip, given = serializer.instance, serializer.validated_data
        correct_clip(clip, given)
        if given.get("track"):
            choose_track(clip, given["track"])
        serializer.instance = self.get_object()

    def perform_destroy(self, instance: Clip) -> None:
        delete_clip(instance)


class TrackSerializer(Row):
    previews = serializers.SerializerMethodField(help_text="The kinds that have been made.")

    class Meta:
        model = Track
        fields = ["id", "recording", "start_frame", "interest", "previews"]
        read_only_fields = fields

    def get_previews(self, track: Track) -> list[str]:
        return [kind for kind in Track.PREVIEWS if getattr(track, kind)]


class TrackFilters(serializers.Serializer):
    recording = Id(required=False)


class Tracks(Readable):
    """One person's window of 1 to 7 s in a recording, at 25 frames a second."""

    serializer_class = TrackSerializer
    lookup_url_kwarg = "track_id"
    filters = TrackFilters

    def get_queryset(self) -> QuerySet[Track]:
        return Track.objects.filter(recording__in=recordings_of(self.race)).defer("boxes")

    @operation("get", None, FILE, url_path="previews/<str:kind>")
    def preview(self, request: Any, race_id: int, track_id: int, kind: str) -> Any:
        """A JPEG or an MP4, with byte ranges."""
        return files.preview(request, race_id, track_id=self.get_object().pk, kind=kind)

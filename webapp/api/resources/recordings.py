"""Stored videos."""

from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import mixins, serializers
from rest_framework.response import Response

from ml.errors import InputError
from webapp.actions.consequences import labels_changed
from webapp.actions.footage import delete_recording
from webapp.api.base import FILE, Readable, Resource, operation, takes
from webapp.api.fields import Id, Instant, Row, Visible
from webapp.footage import scans, uploads
from webapp.footage.intake import Original, record, stored_original
from webapp.footage.models import FILE_NAME_LENGTH, Recording
from webapp.races.models import Camera, Race
from webapp.transfer import files


def recordings_of(race: Race) -> QuerySet[Recording]:
    own = Q(pk__in=race.clips.values("recording")) | Q(pk__in=scans.race_scans(race).values("pk"))
    return Recording.objects.filter(own)


def camera_field(**options: Any) -> Visible:
    return Visible(lambda view: Camera.objects.filter(place__in=view.places), **options)


class VideoSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=FILE_NAME_LENGTH)
    name = serializers.CharField(
        max_length=FILE_NAME_LENGTH,
        required=False,
        help_text="With any folders, such as `Falcon Pass/417.mp4`. By default the file's own.",
    )


class TakesVideos(Resource):
    """A posted video is stored before the write's transaction, which others would wait for."""

    uploads = ("create",)
    _original: Original

    def guard_write(self, method: str) -> None:
        super().guard_write(method)
        write = getattr(self, method)

        def storing_first(request: Any, **ids: int) -> Response:
            if not (file := request.FILES.get("file")):
                return write(request, **ids)
            uploads.require_room(file.size)
            with stored_original(self.race, file) as self._original:
                file.seek(0)
                return write(request, **ids)

        if self.action == "create":
            setattr(self, method, storing_first)

    def record_video(self, given: dict[str, Any], is_raw: bool) -> Recording:
        return record(self.race, given.get("name") or given["file"].name, self._original, is_raw)[0]


class NewRecordingSerializer(VideoSerializer):
    camera = camera_field(required=False, help_text="By default read from the name.")


class RecordingSerializer(Row):
    is_raw = serializers.SerializerMethodField(help_text="Everyone who passes is looked for.")
    camera = camera_field(required=False, allow_null=True)
    camera_time = Instant(
        source="scan.camera_time",
        required=False,
        allow_null=True,
        help_text="Its first frame, by the camera's clock.",
    )

    class Meta:
        model = Recording
        fields = [
            "id",
            "name",
            "sha256",
            "size_bytes",
            "created_at",
            "is_raw",
            "camera",
            "camera_time",
        ]
        read_only_fields = ["name", "sha256", "size_bytes"]

    def get_is_raw(self, recording: Recording) -> bool:
        return hasattr(recording, "scan")


class RecordingFilters(serializers.Serializer):
    camera = Id(required=False)
    sha256 = serializers.CharField(required=False)


class Recordings(TakesVideos, mixins.UpdateModelMixin, mixins.DestroyModelMixin, Readable):
    """One uploaded video. The original is never altered, and the same bytes are stored once."""

    serializer_class = RecordingSerializer
    lookup_url_kwarg = "recording_id"
    filters = RecordingFilters

    def get_queryset(self) -> QuerySet[Recording]:
        return recordings_of(self.race).select_related("scan")

    def _require_its_races(self, recording: Recording) -> None:
        self.require_every_race(
            Race.objects.filter(Q(clips__recording=recording) | Q(scans=recording.pk))
        )

    @takes({"multipart/form-data": NewRecordingSerializer}, {201: RecordingSerializer})
    def create(self, request: Any, **_: int) -> Response:
        """Post a raw recording, in which everyone who passes is looked for."""
        given = self.body(NewRecordingSerializer)
        recording = self.record_video(given, is_raw=True)
        self._require_its_races(recording)
        self._describe(self.get_queryset().get(pk=recording.pk), given)
        return self.shown(recording.pk, 201)

    def perform_update(self, serializer: Any) -> None:
        self._require_its_races(serializer.instance)
        self._describe(serializer.instance, serializer.validated_data)
        serializer.instance = self.get_object()

    def _describe(self, recording: Recording, given: dict[str, Any]) -> None:
        if not hasattr(recording, "scan"):
            raise InputError("Only a raw recording has a camera and a time.")
        if camera_time := given.get("scan", {}).get("camera_time"):
            if not recording.scan.part_count:
                raise InputError("The recording has not been measured yet; try again shortly.")
            scans.set_camera_time(recording.scan, camera_time, carry_on=False)
        if given.get("camera") not in (None, recording.camera):
            scans.give_camera([recording.scan], given["camera"])

    def perform_destroy(self, instance: Recording) -> None:
        self._require_its_races(instance)
        delete_recording(instance)

    @operation("post", None, RecordingSerializer)
    def scan(self, request: Any, **_: int) -> Response:
        """Treat it as raw, if it was taken for one runner's clip."""
        self._require_its_races(recording := self.get_object())
        scans.begin_scan(self.race, recording)
        labels_changed(self.race)
        return self.shown(recording.pk)

    @operation("get", None, FILE)
    def original(self, request: Any, **_: int) -> Any:
        """With byte ranges."""
        return files.serve_original(request._request, self.get_object())

    @operation("get", None, FILE)
    def still(self, request: Any, race_id: int, recording_id: int) -> Any:
        """The JPEG of a raw recording on which its camera's `rules` are drawn."""
        if not hasattr(self.get_object(), "scan"):
            raise InputError("Only a raw recording has a still.")
        return files.scan_still(request._request, race_id, scan_id=recording_id)

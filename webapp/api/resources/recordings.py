"""Stored videos."""

from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import mixins, serializers
from rest_framework.response import Response

from ml.errors import InputError
from webapp.accounts.models import Role
from webapp.actions import cameras, deletion, footage
from webapp.api.base import FILE, Readable, Resource, operation, takes
from webapp.api.fields import Id, Instant, Row, Visible
from webapp.footage import uploads
from webapp.footage.card_files import require_original
from webapp.footage.deleted import race_deletions
from webapp.footage.intake import Original, stored_original
from webapp.footage.models import FILE_NAME_LENGTH, Deletion, Recording
from webapp.footage.scans import recordings_of
from webapp.races.models import Camera, Race
from webapp.transfer import files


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
        name = given.get("name") or given["file"].name
        require_original(name)
        recording, _ = footage.record_video(self.race, name, self._original, is_raw)
        if not recording.file:
            raise InputError("That video shows a runner who was erased, and is not stored again.")
        return recording


class NewRecordingSerializer(VideoSerializer):
    camera = camera_field(required=False, help_text="By default read from the name.")


class RecordingSerializer(Row):
    is_raw = serializers.BooleanField(
        read_only=True, help_text="Everyone who passes is looked for."
    )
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
        if not recording.is_raw:
            raise InputError(
                f"That video is already a labelled clip. To look for everyone in it instead, post"
                f" to recordings/{recording.pk}/scan/."
            )
        self._require_its_races(recording)
        self._describe(self.get_queryset().get(pk=recording.pk), given)
        return self.shown(recording.pk, 201)

    def perform_update(self, serializer: Any) -> None:
        self._require_its_races(serializer.instance)
        self._describe(serializer.instance, serializer.validated_data)
        serializer.instance = self.get_object()

    def _describe(self, recording: Recording, given: dict[str, Any]) -> None:
        if not recording.is_raw:
            raise InputError("Only a raw recording has a camera and a time.")
        if camera_time := given.get("scan", {}).get("camera_time"):
            cameras.set_first_frame(recording.scan, camera_time)
        if given.get("camera"):
            cameras.give_camera(recording.scan, given["camera"])

    def perform_destroy(self, instance: Recording) -> None:
        self._require_its_races(instance)
        deletion.delete_recording(instance)

    @operation("post", None, RecordingSerializer)
    def scan(self, request: Any, **_: int) -> Response:
        """Treat it as raw, if it was taken for one runner's clip."""
        self._require_its_races(recording := self.get_object())
        footage.scan_instead(self.race, recording)
        return self.shown(recording.pk)

    @operation("get", None, FILE)
    def original(self, request: Any, **_: int) -> Any:
        """With byte ranges."""
        return files.serve_original(request, self.get_object())

    @operation("get", None, FILE)
    def still(self, request: Any, race_id: int, recording_id: int) -> Any:
        """The JPEG of a raw recording on which its camera's `rules` are drawn."""
        if not self.get_object().is_raw:
            raise InputError("Only a raw recording has a still.")
        return files.scan_still(request, race_id, scan_id=recording_id)


class DeletionSerializer(Row):
    name = serializers.CharField(source="recording.name", read_only=True)
    purged_at = serializers.DateTimeField(read_only=True, help_text="When it goes for good.")

    class Meta:
        model = Deletion
        fields = ["id", "recording", "name", "is_raw", "bib", "point", "deleted_at", "purged_at"]
        read_only_fields = fields


class Deletions(mixins.DestroyModelMixin, Readable):
    """A deleted clip or raw recording. For 7 days an owner can restore it or purge it."""

    serializer_class = DeletionSerializer
    lookup_url_kwarg = "deletion_id"
    read_role, write_role = Role.EDITOR, Role.OWNER

    def get_queryset(self) -> QuerySet[Deletion]:
        return race_deletions(self.race).select_related("recording")

    def perform_destroy(self, instance: Deletion) -> None:
        self.require_every_race([instance.race])
        deletion.purge(instance)

    @operation("post", None, {204: None})
    def restore(self, request: Any, **_: int) -> Response:
        """It keeps its id, and its jobs run again."""
        self.require_every_race([(own := self.get_object()).race])
        deletion.restore(own)
        return Response(status=204)

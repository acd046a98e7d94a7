"""Timing files: previewing, importing and undoing one."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from ml.timing import Meaning, limits
from webapp.accounts.models import Role
from webapp.api.base import ImpactSerializer, Readable, operation, takes
from webapp.api.errors import blamed_on
from webapp.api.fields import Row, maybe
from webapp.races.models import TimingImport
from webapp.timing.importing import Preview, import_file, preview_file
from webapp.timing.plan import ALL, Consent
from webapp.timing.reading import File
from webapp.timing.undo import undo_impact, undo_import


class TimingImportSerializer(Row):
    class Meta:
        model = TimingImport
        fields = ["id", "file_name", "summary", "created_at"]
        read_only_fields = fields


class TimingFileSerializer(serializers.Serializer):
    file = serializers.FileField()
    answers = serializers.JSONField(
        required=False,
        help_text="A JSON object with text for the `field` of each question. "
        "The question `columns` is answered by `column:HEADER`, with what that column holds. "
        "By default, the answers for the race's last file of this shape.",
    )
    overwrite = serializers.BooleanField(default=False, help_text="What people have corrected.")
    remove_missing = serializers.BooleanField(default=False, help_text="Times no longer in it.")
    add_runners = serializers.BooleanField(
        default=False, help_text="Add new runners even though one was erased from the race."
    )
    emergency_phones = serializers.BooleanField(
        default=False, help_text="Import the file's emergency phones. It takes an owner's key."
    )

    def validate_answers(self, answers: Any) -> dict[str, str]:
        texts = serializers.DictField(child=serializers.CharField(allow_blank=True))
        checked = texts.run_validation(answers)
        serializers.ListField(child=serializers.CharField()).run_validation(list(checked))
        return checked


_AS_FORM = {"multipart/form-data": TimingFileSerializer}


class QuestionSerializer(serializers.Serializer):
    field = serializers.CharField()
    sentence = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())


class ProblemSerializer(serializers.Serializer):
    row = maybe(serializers.IntegerField)
    column = maybe(serializers.IntegerField)
    sentence = serializers.CharField()


class ColumnSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    header = serializers.CharField()
    meaning = serializers.CharField(
        help_text=f"One of {', '.join(Meaning)}. The answer `column:HEADER` changes it."
    )


class PreviewSerializer(serializers.Serializer):
    summary = serializers.ListField(child=serializers.CharField())
    questions = QuestionSerializer(source="reading.questions", many=True)
    problems = ProblemSerializer(many=True)
    columns = ColumnSerializer(source="reading.timing.columns", many=True)
    left_out = serializers.ListField(
        source="reading.timing.left_out",
        child=serializers.CharField(),
        help_text="The headers of the columns that are not stored.",
    )
    first_rows = serializers.ListField(
        source="reading.timing.first_rows",
        child=serializers.ListField(child=serializers.CharField(allow_blank=True)),
        help_text="The header and up to five rows, as the file has them.",
    )


class TimingImports(Readable):
    """A timing file that was imported. Deleting it undoes the import."""

    serializer_class = TimingImportSerializer
    lookup_url_kwarg = "import_id"
    uploads = ("create", "preview")
    previews = ("preview",)

    def get_queryset(self) -> QuerySet[TimingImport]:
        return self.race.imports.defer("journal")

    def _posted(self) -> tuple[File, dict[str, str] | None, Consent]:
        given = self.body(TimingFileSerializer)
        # One byte more is enough for the reader to refuse it.
        file = File(given["file"].name, given["file"].read(limits.MAX_BYTES + 1))
        overwrite = frozenset([ALL] if given["overwrite"] else [])
        if given["emergency_phones"]:
            self.check_access(Role.OWNER)
        consent = Consent(
            overwrite, given["remove_missing"], given["add_runners"], given["emergency_phones"]
        )
        return file, given.get("answers"), consent

    def _previewed(self, *posted: Any) -> Preview:
        with blamed_on("file"):
            preview = preview_file(self.race, *posted)
        self.require_every_race(preview.reading.races.values())
        return preview

    @takes(_AS_FORM, {201: TimingImportSerializer, 204: None})
    def create(self, request: Any, **_: int) -> Response:
        """All or nothing. A file that changes nothing gets 204, and an open question 400."""
        posted = self._posted()
        if self.key.race_id:
            # First, since a question about another race would name it.
            self._previewed(*posted)
        with self.joining_no_other_race(), blamed_on("file"):
            record = import_file(self.race, *posted)
        if record is None:
            return Response(status=204)
        self.require_every_race(record.races.all())
        return self.shown(record.pk, 201)

    @operation("post", _AS_FORM, PreviewSerializer, detail=False)
    def preview(self, request: Any, **_: int) -> Response:
        """What importing the file would do, and what it needs answered. Nothing is stored."""
        return Response(PreviewSerializer(self._previewed(*self._posted())).data)

    @operation("get", None, ImpactSerializer)
    def impact(self, request: Any, **_: int) -> Response:
        """What undoing the import would remove or set aside."""
        record = self.get_object()
        self.require_every_race(record.races.all())
        return Response(ImpactSerializer(undo_impact(record)).data)

    def destroy(self, request: Any, **_: int) -> Response:
        record = self.get_object()
        self.require_every_race(record.races.all())
        undo_import(record)
        return Response(status=204)

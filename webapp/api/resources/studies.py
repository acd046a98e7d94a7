"""For researchers: the study, and the embeddings."""

from io import BytesIO
from math import isfinite
from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, Http404
from rest_framework import serializers
from rest_framework.response import Response

from ml.errors import InputError
from ml.regression.protocols import PROTOCOLS
from webapp.actions.studies import cancel_study, resume_study, start_study
from webapp.analysis import studies
from webapp.analysis.models import Embedding, Study, unpacked
from webapp.api.base import FILE, Readable, operation, takes
from webapp.api.fields import Id, Row, Visible
from webapp.races.access import races_of


class StudySerializer(Row):
    files = serializers.SerializerMethodField(help_text="Empty, like `results`, until it is done.")
    results = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = [
            "id",
            "recipe",
            "settings",
            "contexts",
            "other_race",
            "created_at",
            "files",
            "results",
        ]
        read_only_fields = fields

    def get_results(self, study: Study) -> dict[str, Any]:
        return study.results and studies.worded_results(study)

    def get_files(self, study: Study) -> list[str]:
        return studies.file_names(study) if study.results else []


class NewStudySerializer(serializers.Serializer):
    preset = serializers.ChoiceField(list(studies.PRESETS), default="quick")
    protocols = serializers.ListField(
        child=serializers.ChoiceField([name for name in PROTOCOLS if name != "other_race"]),
        min_length=1,
        max_length=len(PROTOCOLS),
        default=["by_runner"],
    )
    seed = serializers.IntegerField(min_value=0, max_value=2**31, default=0)
    backbones = serializers.BooleanField(default=False, help_text="Embed with the others too.")
    other_race = Visible(
        lambda view: races_of(view.request).exclude(pk=view.race.pk), required=False
    )

    def validate_protocols(self, names: list[str]) -> list[str]:
        return list(dict.fromkeys(names))


class Studies(Readable):
    """The paper's tables for this race. Its job is of kind `study`.

    The newest comes first. A finished study stays until a newer one is finished.
    """

    serializer_class = StudySerializer
    lookup_url_kwarg = "study_id"
    ordering = ("-pk",)

    def get_queryset(self) -> QuerySet[Study]:
        return Study.objects.filter(race=self.race)

    @takes(NewStudySerializer, {201: StudySerializer})
    def create(self, request: Any, **_: int) -> Response:
        return self.shown(start_study(self.race, **self.body(NewStudySerializer)).pk, 201)

    @operation("post", None, StudySerializer)
    def cancel(self, request: Any, **_: int) -> Response:
        """What is done is kept."""
        study = self.get_object()
        cancel_study(study)
        return self.shown(study.pk)

    @operation("post", None, StudySerializer)
    def resume(self, request: Any, **_: int) -> Response:
        study = self.get_object()
        resume_study(study)
        return self.shown(study.pk)

    @operation("get", None, FILE, url_path="files/<str:file_name>")
    def file(self, request: Any, file_name: str, **_: int) -> Any:
        """A table, a figure, or the embeddings and labels as `./run study` reads them."""
        study = self.get_object()
        if not study.results:
            raise InputError("The study is not finished.")
        if file_name not in studies.file_names(study):
            raise Http404
        content = studies.file_content(study, file_name, paper=False) or b""
        return FileResponse(BytesIO(content), as_attachment=True, filename=file_name)


class EmbeddingSerializer(Row):
    class Meta:
        model = Embedding
        fields = ["id", "clip", "recipe", "context"]
        read_only_fields = fields


class VectorsSerializer(EmbeddingSerializer):
    vectors = serializers.SerializerMethodField(help_text="Named as by `./run embed`.")

    class Meta(EmbeddingSerializer.Meta):
        fields = [*EmbeddingSerializer.Meta.fields, "vectors"]

    def get_vectors(self, embedding: Embedding) -> dict[str, list[float | None]]:
        # JSON has no NaN, which stands for a gait measure that could not be taken.
        arrays = unpacked(embedding.vectors).items()
        return {name: [x if isfinite(x) else None for x in each.tolist()] for name, each in arrays}


class EmbeddingFilters(serializers.Serializer):
    clip = Id(required=False)
    recipe = serializers.CharField(required=False)
    context = serializers.CharField(required=False)  # type: ignore[assignment]


class Embeddings(Readable):
    """A clip's features under one recipe and context. Reading one gives its vectors."""

    lookup_url_kwarg = "embedding_id"
    filters = EmbeddingFilters

    def get_serializer_class(self) -> type[Row]:
        return VectorsSerializer if self.detail else EmbeddingSerializer

    def get_queryset(self) -> QuerySet[Embedding]:
        return Embedding.objects.filter(clip__race=self.race).defer("vectors")

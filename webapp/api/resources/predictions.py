"""What the models say of clips: predictions and the leaderboard."""

from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from rest_framework import mixins, serializers

from webapp.analysis.models import Analysis, Model, Prediction
from webapp.analysis.results import clip_results, left_out_because
from webapp.api.base import Readable, Resource
from webapp.api.fields import Id, Row, maybe
from webapp.base.addresses import address_of

_SIMULATED = "The model learnt from a simulated race, so this says nothing about real footage."


def model_in_use(race_id: int) -> QuerySet[Any]:
    return Analysis.objects.filter(race=race_id).values("model")


class PredictionSerializer(Row):
    """`low_seconds` to `high_seconds` is the 80% interval. `combined` also uses earlier splits."""

    url = serializers.SerializerMethodField()
    is_simulated = serializers.SerializerMethodField(help_text=_SIMULATED)

    class Meta:
        model = Prediction
        fields = [
            *("id", "url", "clip", "model", "crt_seconds", "low_seconds", "high_seconds"),
            *("is_out_of_fold", "is_out_of_range", "is_warm_up", "is_simulated"),
            *("combined_seconds", "combined_low_seconds", "combined_high_seconds"),
        ]
        read_only_fields = fields

    def get_is_simulated(self, prediction: Prediction) -> bool:
        # One query for a list, whichever resource it is nested in.
        if "simulated_models" not in self.context:
            simulated = Model.objects.filter(is_simulated=True).values_list("pk", flat=True)
            self.context["simulated_models"] = set(simulated)  # type: ignore[index]
        return prediction.model_id in self.context["simulated_models"]

    def get_url(self, prediction: Prediction) -> str:
        return address_of("api:predictions-detail", prediction.clip.race_id, prediction.pk)


class PredictionFilters(serializers.Serializer):
    model = Id(required=False, help_text="By default the model in use.")
    clip = Id(required=False)
    runner = Id(source="clip__runner", required=False)
    point = Id(source="clip__point", required=False)


class Predictions(Readable):
    """A model's race time for a clip. For a clip that it was trained on, the out-of-fold value."""

    serializer_class = PredictionSerializer
    lookup_url_kwarg = "prediction_id"
    filters = PredictionFilters

    def get_queryset(self) -> QuerySet[Prediction]:
        own = Prediction.objects.filter(clip__race=self.race).select_related("clip")
        if self.action == "list" and "model" not in self.request.query_params:
            return own.filter(model__in=model_in_use(self.race.pk))
        return own


class ResultSerializer(serializers.Serializer):
    clip = serializers.IntegerField(source="pk")
    bib = serializers.CharField()
    runner = maybe(serializers.IntegerField, source="runner_id")
    name = maybe(serializers.CharField, source="runner.name")
    point = maybe(serializers.IntegerField, source="point_id")
    predicted_seconds = serializers.FloatField()
    low_seconds = serializers.FloatField()
    high_seconds = serializers.FloatField()
    actual_seconds = maybe(serializers.FloatField)
    difference_seconds = maybe(serializers.FloatField)
    is_out_of_fold = serializers.BooleanField()
    is_out_of_range = serializers.BooleanField()
    is_simulated = serializers.BooleanField(help_text=_SIMULATED)
    left_out_because = serializers.SerializerMethodField(
        help_text="Empty if it counts in the errors, else no_split, doubted_split or warm_up."
    )

    def get_left_out_because(self, clip: Any) -> str:
        return left_out_because(clip)


class ResultFilters(serializers.Serializer):
    point = Id(required=False)
    bib = serializers.CharField(required=False)


class Leaderboard(mixins.ListModelMixin, Resource):
    """Each predicted clip beside its split: by point, and fastest first."""

    serializer_class = ResultSerializer
    filters = ResultFilters
    ordering = ("point_order", "seconds", "pk")

    def get_queryset(self) -> QuerySet[Any]:
        return (
            clip_results(self.race)
            .select_related(None)
            .prefetch_related("runner")
            .filter(predicted_seconds__isnull=False)
            .annotate(
                point_order=Coalesce("point__order", 2**30),
                seconds=Coalesce("actual_seconds", "predicted_seconds"),
            )
        )

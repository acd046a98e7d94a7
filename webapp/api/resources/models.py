"""A race's models, what it uses now, and their reports."""

from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from ml.encoders.recipe import DETECTOR_FILES
from ml.regression.fitting import REGRESSORS
from webapp.accounts.models import Role
from webapp.actions import models
from webapp.actions.core import event_action
from webapp.actions.weights import choose_weights
from webapp.analysis import team_models, versions
from webapp.analysis.models import Analysis, Model, Report
from webapp.analysis.scores import reports_of, scores_of
from webapp.analysis.status import shortfall
from webapp.api.base import FILE, Readable, operation
from webapp.api.errors import blamed_on
from webapp.api.fields import Id, Row, Visible, maybe
from webapp.api.resources.jobs import JobSerializer, accepted
from webapp.races.access import races_of


def _model_field(**options: Any) -> Visible:
    """Of any race that the key can see, or the team's if the key is for every race."""

    def visible(view: Any) -> QuerySet[Model]:
        is_teams = Q(team=0 if view.key.race_id else view.key.team_id)
        return Model.objects.filter(Q(race__in=races_of(view.request)) | is_teams).defer("arrays")

    return Visible(visible, **options)


class ModelVersionSerializer(Row):
    class Meta:
        model = Model
        fields = [
            "id",
            "version",
            "recipe",
            "config",
            "regressor",
            "library_versions",
            "is_simulated",
            "created_at",
        ]
        read_only_fields = fields


class StatusSerializer(serializers.Serializer):
    """All but the two counts are null until the race has a clip.

    `is_simulated`: the model learnt from a simulated race. `pinned_model` waits while the race has
    other weights than that model's. `lost_pin` says why a pinned model was deleted, or is empty.
    `borrowed_model` is another race's or the team's, which the race uses unless one is pinned.
    """

    model = maybe(serializers.IntegerField, source="analysis.model_id")
    is_pinned = maybe(serializers.BooleanField, source="analysis.is_pinned")
    borrowed_model = maybe(serializers.IntegerField, source="analysis.borrowed_model_id")
    is_simulated = maybe(serializers.BooleanField, source="analysis.model.is_simulated")
    pinned_model = maybe(serializers.IntegerField, source="analysis.pinned_model_id")
    lost_pin = maybe(serializers.CharField, source="analysis.lost_pin")
    regressor = maybe(serializers.CharField, source="analysis.regressor")
    timing = maybe(serializers.CharField, source="analysis.timing")
    recipe = maybe(serializers.CharField, source="analysis.recipe_id")
    weight_set = maybe(serializers.CharField, source="analysis.recipe.value.weight_set")
    recipe_version = maybe(
        serializers.IntegerField,
        source="analysis.recipe.value.version",
        help_text="From 2, the default model reads the scene. Post to `weights` to switch.",
    )
    clips_needed = serializers.IntegerField(help_text="More labelled ones, before training.")
    runners_needed = serializers.IntegerField()


class SettingsSerializer(serializers.Serializer):
    pinned_model = _model_field(
        required=False,
        allow_null=True,
        help_text="It may be another race's, or the team's. Null unpins.",
    )
    regressor = serializers.ChoiceField(list(REGRESSORS), required=False)
    timing = serializers.ChoiceField(Analysis.Timing.choices, required=False)


class WeightsSerializer(serializers.Serializer):
    weight_set = serializers.ChoiceField(list(DETECTOR_FILES))


class PairSerializer(serializers.Serializer):
    first = _model_field()
    second = _model_field()


class ComparisonSerializer(serializers.Serializer):
    better = serializers.IntegerField(help_text="The id of the model with the lower error.")
    first = serializers.JSONField()
    second = serializers.JSONField()
    lead = serializers.JSONField()


class Models(Readable):
    """The versions of a race's regressor. Training follows new labels by itself."""

    serializer_class = ModelVersionSerializer
    lookup_url_kwarg = "model_id"

    def get_queryset(self) -> QuerySet[Model]:
        return self.race.fitted_models.defer("arrays")

    @operation("get", None, FILE)
    def file(self, request: Any, **_: int) -> Any:
        """The file that `predict` and `team-models/` take. Only `scene+gait` has one."""
        return team_models.attachment(self.get_object())

    @operation("get", None, StatusSerializer, detail=False)
    def status(self, request: Any, **_: int) -> Response:
        """The model in use, and what training still lacks."""
        rows = Analysis.objects.select_related("model").defer("model__arrays")
        analysis = rows.filter(race=self.race).first()
        clips, runners = shortfall(self.race, analysis)
        status = {"analysis": analysis, "clips_needed": clips, "runners_needed": runners}
        return Response(StatusSerializer(status).data)

    @operation("post", SettingsSerializer, StatusSerializer, detail=False, write_role=Role.OWNER)
    def configure(self, request: Any, **_: int) -> Response:
        """Pin a model, or choose how the next is trained. It takes an owner's key."""
        given = self.body(SettingsSerializer)
        with event_action(self.race.event_id):
            models.analysis_of(self.race)
            if "pinned_model" in given:
                with blamed_on("pinned_model"):
                    models.pin(self.race, given.pop("pinned_model"))
            if given:
                models.choose_training(self.race, given)
        return self.status(request)

    @operation("post", None, {202: JobSerializer}, detail=False)
    def train(self, request: Any, **_: int) -> Response:
        return accepted(models.train_again(self.race))

    @operation("post", WeightsSerializer, {202: JobSerializer}, detail=False, write_role=Role.OWNER)
    def weights(self, request: Any, **_: int) -> Response:
        """Embed every clip again with these weights and the newest recipe. It takes an owner's key.

        Send the race's own `weight_set` to switch the recipe alone. The present predictions stay
        until the new ones are ready.
        """
        return accepted(choose_weights(self.race, **self.body(WeightsSerializer)))

    @operation("get", None, ComparisonSerializer, detail=False, query=PairSerializer)
    def compare(self, request: Any, **_: int) -> Response:
        """Two models on the same labelled clips, none predicted by a fit that saw it."""
        pair = self.query(PairSerializer)
        found = versions.compare(self.race, pair["first"], pair["second"])
        (_first, first), (_second, second) = found["rows"]
        return Response(
            {"better": found["better"].pk, "first": first, "second": second, "lead": found["lead"]}
        )


class ReportSerializer(Row):
    """The figures are those of the rows as they stand, and null while too few have a split."""

    protocol = serializers.CharField(read_only=True)
    is_simulated = serializers.BooleanField(source="model.is_simulated", read_only=True)
    mae_minutes = maybe(serializers.FloatField, source="scores.mae_minutes")
    evaluation = maybe(serializers.JSONField, source="scores.evaluation")

    class Meta:
        model = Report
        fields = ["id", "model", "is_simulated", "protocol", "mae_minutes", "evaluation"]
        read_only_fields = fields

    def to_representation(self, report: Any) -> dict[str, Any]:
        report.scores = scores_of(report.race, report)
        return super().to_representation(report)


class ReportFilters(serializers.Serializer):
    model = Id(required=False)


class Reports(Readable):
    """How a model does on this race, beside the baselines."""

    serializer_class = ReportSerializer
    lookup_url_kwarg = "report_id"
    filters = ReportFilters

    def get_queryset(self) -> QuerySet[Report]:
        return reports_of(self.race).select_related("model").defer("model__arrays")

"""The models that belong to the team, and not to one race."""

from pathlib import PurePath
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from ml.regression.model_file import MOST_BYTES
from webapp.accounts.models import Role
from webapp.actions import team_models as actions
from webapp.analysis import team_models
from webapp.analysis.models import Model
from webapp.api.base import FILE, Readable, operation, takes
from webapp.api.errors import blamed_on
from webapp.api.fields import Row, Visible
from webapp.api.resources.jobs import JobSerializer, accepted
from webapp.races.access import races_of
from webapp.races.models import NAME_LENGTH


class TeamModelSerializer(Row):
    """`card` says what it learnt from, and how it did there on clips that it had not seen."""

    class Meta:
        model = Model
        fields = ["id", "name", "version", "recipe", "config", "card", "is_simulated", "created_at"]
        read_only_fields = fields


class ModelFileSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="As `train` writes it, or as it was downloaded.")
    name = serializers.CharField(max_length=NAME_LENGTH, required=False)


class TeamTrainingSerializer(serializers.Serializer):
    races = serializers.ListField(
        child=Visible(lambda view: races_of(view.request)), max_length=actions.MOST_RACES
    )
    name = serializers.CharField(max_length=NAME_LENGTH, required=False)


class TeamModels(Readable):
    """A race with no model of its own uses the one that fits it. Changes take an owner's key."""

    serializer_class = TeamModelSerializer
    lookup_url_kwarg = "team_model_id"
    write_role = Role.OWNER
    uploads = ("create",)

    def get_queryset(self) -> QuerySet[Model]:
        return team_models.of_team(self.key.team_id)

    @takes({"multipart/form-data": ModelFileSerializer}, {201: TeamModelSerializer})
    def create(self, request: Any) -> Response:
        """Upload a model file. One that is damaged, newer or from another recipe is refused."""
        given = self.body(ModelFileSerializer)
        name = given.get("name") or PurePath(given["file"].name).stem
        with blamed_on("file"):
            model = actions.upload_model(self.key.team, name, given["file"].read(MOST_BYTES + 1))
        return self.shown(model.pk, 201)

    def destroy(self, request: Any, **_: int) -> Response:
        """Its predictions go too, and races that used it choose again."""
        actions.delete_team_model(self.key.team, self.get_object())
        return Response(status=204)

    @operation("post", TeamTrainingSerializer, {202: JobSerializer}, detail=False)
    def train(self, request: Any) -> Response:
        """Train one model on these races' labelled clips. It is listed once the job is done."""
        return accepted(
            actions.train_team_model(self.key.team, **self.body(TeamTrainingSerializer))
        )

    @operation("get", None, FILE)
    def file(self, request: Any, **_: int) -> Any:
        """The file that `predict` and another site take."""
        return team_models.attachment(self.get_object())

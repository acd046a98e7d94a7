"""A race's entrants."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from ml.timing.details import BIRTH_YEARS, OLDEST_AGE
from webapp.accounts.models import Role
from webapp.actions.erasure import erase_runner
from webapp.actions.impact import of_deleting_runner, of_moving_runner
from webapp.actions.runners import add_runner, delete_runner, edit_runner, move_runner
from webapp.api.base import Editable, ImpactSerializer, operation
from webapp.api.errors import blamed_on
from webapp.api.fields import Id, Row, Seconds, Visible, maybe, point_field
from webapp.races.access import races_of
from webapp.races.models import PHONE, Runner
from webapp.races.search import runners_named


class RunnerSerializer(Row):
    wave = Visible(lambda view: view.race.waves, required=False, allow_null=True)
    drop_point = point_field(required=False, allow_null=True)
    drop_seconds = Seconds(required=False, allow_null=True)

    class Meta:
        model = Runner
        fields = [
            "id",
            "race",
            "bib",
            *Runner.PERSONAL,
            "status",
            "wave",
            "own_start",
            "drop_point",
            "drop_seconds",
        ]
        read_only_fields = ["race"]
        extra_kwargs = {
            "age": {"min_value": 1, "max_value": OLDEST_AGE},
            "birth_year": {"min_value": BIRTH_YEARS[0], "max_value": BIRTH_YEARS[-1]},
            # Or else any key would read it, and the kept answers to writes would hold it.
            PHONE: {"write_only": True, "help_text": "It is read at `emergency-phone/`."},
        }


class PhoneSerializer(serializers.Serializer):
    emergency_phone = serializers.CharField(read_only=True, allow_blank=True)


class RunnerFilters(serializers.Serializer):
    bib = serializers.CharField(required=False)
    name = serializers.CharField(
        required=False, help_text="Any words of it, in any case and with or without accents."
    )
    status = serializers.ChoiceField(Runner.Status.choices, required=False)
    wave = Id(required=False)


class MoveSerializer(serializers.Serializer):
    race = Visible(lambda view: races_of(view.request), help_text="Another of the same event.")


class ImpactQuery(serializers.Serializer):
    race = Visible(lambda view: races_of(view.request), required=False, help_text="To move to.")


class StillShownSerializer(serializers.Serializer):
    recording = serializers.IntegerField(source="recording.pk")
    seconds = maybe(serializers.FloatField, help_text="From the start of the file.")
    is_certain = serializers.BooleanField()


class ErasureSerializer(serializers.Serializer):
    still_shown = StillShownSerializer(
        many=True, help_text="They stay, since they show others too."
    )


class Runners(Editable):
    """An entrant of one race. The bib is text. Many at once come in as a timing file."""

    serializer_class = RunnerSerializer
    lookup_url_kwarg = "runner_id"
    filters = RunnerFilters

    def get_queryset(self) -> QuerySet[Runner]:
        return self.race.runners.all()

    def filter_queryset(self, queryset: Any) -> Any:
        wanted = self.query(RunnerFilters) if self.action == "list" else {}
        return queryset.filter(runners_named(wanted.pop("name", "")), **wanted)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = add_runner(self.race, serializer.validated_data)

    def perform_update(self, serializer: Any) -> None:
        serializer.instance = edit_runner(serializer.instance, serializer.validated_data)

    def perform_destroy(self, instance: Runner) -> None:
        delete_runner(instance)

    @operation("post", MoveSerializer, RunnerSerializer)
    def move(self, request: Any, **_: int) -> Response:
        """Their times go with them."""
        runner = self.get_object()
        with blamed_on("race"):
            runner = move_runner(runner, self.body(MoveSerializer)["race"])
        return Response(self.get_serializer(runner).data)

    @operation("get", None, PhoneSerializer, url_path="emergency-phone", read_role=Role.EDITOR)
    def emergency_phone(self, request: Any, **_: int) -> Response:
        """It takes an editor's or an owner's key."""
        return Response(PhoneSerializer(self.get_object()).data)

    @operation("get", None, ImpactSerializer, query=ImpactQuery)
    def impact(self, request: Any, **_: int) -> Response:
        """What deleting the runner would set aside, or moving them to the given race."""
        runner, target = self.get_object(), self.query(ImpactQuery).get("race")
        impact = of_moving_runner(runner, target) if target else of_deleting_runner(runner)
        return Response(ImpactSerializer(impact).data)

    @operation("post", None, ErasureSerializer, write_role=Role.OWNER)
    def erase(self, request: Any, **_: int) -> Response:
        """Remove their details, clips, embeddings and predictions. It takes an owner's key."""
        return Response(ErasureSerializer({"still_shown": erase_runner(self.get_object())}).data)

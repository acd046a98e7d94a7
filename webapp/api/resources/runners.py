"""A race's entrants."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from webapp.accounts.models import Role
from webapp.actions.erasure import erase_runner
from webapp.actions.runners import add_runner, delete_runner, move_runner, save_runner
from webapp.api.base import Editable, operation
from webapp.api.errors import blamed_on
from webapp.api.fields import Id, Row, Seconds, Visible, maybe, point_field
from webapp.races.access import races_of
from webapp.races.models import Runner
from webapp.races.runner_form import RunnerForm
from webapp.races.splits import lock_timing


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
            "name",
            "status",
            "wave",
            "own_start",
            "drop_point",
            "drop_seconds",
        ]
        read_only_fields = ["race"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        race, runner = self.context["view"].race, self.instance or Runner()
        lock_timing(race)
        given = {name: attrs.get(name, getattr(runner, name)) for name in ("bib", "name")}
        form = RunnerForm(given, instance=Runner(pk=runner.pk, race=race))
        if not form.is_valid():
            raise serializers.ValidationError(
                {k: list(map(str, v)) for k, v in form.errors.items()}
            )
        return attrs | form.cleaned_data


class RunnerFilters(serializers.Serializer):
    bib = serializers.CharField(required=False)
    name = serializers.CharField(source="name__icontains", required=False, help_text="Any part.")
    status = serializers.ChoiceField(Runner.Status.choices, required=False)
    wave = Id(required=False)


class MoveSerializer(serializers.Serializer):
    race = Visible(lambda view: races_of(view.request), help_text="Another of the same event.")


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

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = Runner(race=self.race, **serializer.validated_data)
        add_runner(serializer.instance)

    def perform_update(self, serializer: Any) -> None:
        runner, given = serializer.instance, serializer.validated_data
        old_bib, changed = runner.bib, [k for k, new in given.items() if getattr(runner, k) != new]
        for name in changed:
            setattr(runner, name, given[name])
        save_runner(runner, changed, old_bib)

    def perform_destroy(self, instance: Runner) -> None:
        delete_runner(instance)

    @operation("post", MoveSerializer, RunnerSerializer)
    def move(self, request: Any, **_: int) -> Response:
        """Their times go with them."""
        runner = self.get_object()
        with blamed_on("race"):
            move_runner(runner, self.body(MoveSerializer)["race"])
        return Response(self.get_serializer(runner).data)

    @operation("post", None, ErasureSerializer, write_role=Role.OWNER)
    def erase(self, request: Any, **_: int) -> Response:
        """Remove their details, clips, embeddings and predictions. It takes an owner's key."""
        return Response(ErasureSerializer({"still_shown": erase_runner(self.get_object())}).data)

"""Drops, and the station at each point."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import mixins, serializers
from rest_framework.response import Response

from webapp.accounts.models import Role
from webapp.actions.drops import record_drop, report_drop, withdraw_drop
from webapp.actions.stations import CLOCK_TOLERANCE, set_closed
from webapp.api.base import Readable, takes
from webapp.api.fields import Id, Instant, Row, maybe, place_field, runner_field
from webapp.board.moments import moment_of
from webapp.board.standing import Standing
from webapp.races.models import RecordingPoint
from webapp.stations.drops import drops_of
from webapp.stations.models import Closure, Drop


class DropSerializer(Row):
    runner = runner_field(allow_null=True, help_text="Null while the bib is nobody's, or shared.")

    class Meta:
        model = Drop
        fields = ["id", "runner", "bib", "place", "at", "received_at", "reason", "note"]
        read_only_fields = fields


class NewDropSerializer(Row):
    runner = runner_field()
    place = place_field(required=False, help_text="With `at`. By default at their last point, now.")
    at = Instant(required=False)

    class Meta:
        model = Drop
        fields = ["runner", "reason", "note", "place", "at"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("place" in attrs) != ("at" in attrs):
            raise serializers.ValidationError({"at": ["Give both this and place, or neither."]})
        if "at" in attrs and attrs["at"] > timezone.now() + CLOCK_TOLERANCE:
            raise serializers.ValidationError({"at": ["That lies in the future."]})
        if "at" in attrs and (start := attrs["runner"].start) and attrs["at"] < start:
            raise serializers.ValidationError({"at": ["That is before the runner's start."]})
        if "place" in attrs and not attrs["runner"].bib:
            raise serializers.ValidationError({"place": ["A station knows runners by their bibs."]})
        return attrs


class DropFilters(serializers.Serializer):
    runner = Id(required=False)
    place = Id(required=False)


class Drops(mixins.DestroyModelMixin, Readable):
    """A report that a runner has left the race. Deleting it restores the status before."""

    serializer_class = DropSerializer
    lookup_url_kwarg = "drop_id"
    filters = DropFilters
    read_role = Role.EDITOR

    def get_queryset(self) -> QuerySet[Drop]:
        return drops_of(self.race).filter(is_withdrawn=False)

    @takes(NewDropSerializer, {201: DropSerializer})
    def create(self, request: Any, **_: int) -> Response:
        said = self.body(NewDropSerializer)
        runner, words = said["runner"], (said.get("reason", "other"), said.get("note", ""))
        if "place" in said:
            where = (said["place"], runner.bib, said["at"])
            drop = report_drop(self.race, *where, *words, reported_in=self.race)
        else:
            drop = record_drop(runner, *words)
        return self.shown(drop.pk, 201)

    def perform_destroy(self, instance: Drop) -> None:
        withdraw_drop(self.race, instance)


class PointStationSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="pk", read_only=True, help_text="The point's.")
    is_closed = serializers.BooleanField()
    closed_at = maybe(serializers.DateTimeField)
    awaited = serializers.ListField(
        child=serializers.IntegerField(),
        read_only=True,
        help_text="The runners who are still to come. Once it is closed they are unaccounted for.",
    )

    @cached_property
    def _standing(self) -> Standing | None:
        moment = moment_of(self.context["view"].race, live=True)
        return moment.standing if moment else None

    def to_representation(self, instance: RecordingPoint) -> dict[str, Any]:
        closure, awaited = getattr(instance, "closure", Closure(is_closed=False)), []
        if (standing := self._standing) and instance in standing.snapshot.points:
            column = standing.snapshot.points.index(instance)
            awaited = standing.snapshot.runner_ids[standing.awaited[:, column]].tolist()
        shown = {"pk": instance.pk, "is_closed": closure.is_closed, "awaited": awaited}
        return super().to_representation(
            shown | {"closed_at": closure.at if closure.is_closed else None}
        )


class Stations(mixins.UpdateModelMixin, Readable):
    """The station at each point: whom it awaits, and whether it has closed."""

    serializer_class = PointStationSerializer
    lookup_url_kwarg = "point_id"
    ordering = ("order", "pk")

    def get_queryset(self) -> QuerySet[RecordingPoint]:
        return self.race.points.select_related("closure")

    def perform_update(self, serializer: Any) -> None:
        if "is_closed" in serializer.validated_data:
            set_closed(serializer.instance, serializer.validated_data["is_closed"])
        serializer.instance = self.get_object()

"""Cameras, and the passages in their raw recordings."""

from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import mixins, serializers
from rest_framework.response import Response

from webapp.accounts.models import Role
from webapp.actions import cameras, verdicts
from webapp.api.base import Readable, operation
from webapp.api.errors import blamed_on
from webapp.api.fields import (
    DoubtText,
    Id,
    Row,
    Seconds,
    maybe,
    place_field,
    point_field,
    runner_field,
)
from webapp.footage import scans
from webapp.footage.comparison import without_split
from webapp.footage.models import Passage, Statement
from webapp.footage.statements import race_statements
from webapp.races.models import Camera, Race

# A camera whose battery was out starts again in 1970.
_MOST_OFFSET_SECONDS = 2**32


class CameraSerializer(Row):
    place = place_field(help_text="It cannot be changed.")
    clock_offset_seconds = Seconds(
        min_value=-_MOST_OFFSET_SECONDS,
        max_value=_MOST_OFFSET_SECONDS,
        required=False,
        allow_null=True,
        help_text="Added to its clock to give the true time. Null estimates it from the splits.",
    )
    rules = serializers.JSONField(
        source="setup.rules",
        required=False,
        help_text="`line`, `both_ways` and `ignored`, as shares of the picture.",
    )

    is_public = serializers.BooleanField(
        source="setup.is_public",
        required=False,
        help_text="It films a public finish, so runners' clips blur nobody. For an owner's key.",
    )

    class Meta:
        model = Camera
        fields = ["id", "place", "name", "side", "clock_offset_seconds", "rules", "is_public"]


class TakenSerializer(serializers.Serializer):
    split_count = serializers.IntegerField()


class Cameras(mixins.CreateModelMixin, mixins.UpdateModelMixin, Readable):
    """Films one place, on the way in or out. Posting the same place and name again edits it."""

    serializer_class = CameraSerializer
    lookup_url_kwarg = "camera_id"

    def get_queryset(self) -> QuerySet[Camera]:
        return Camera.objects.filter(place__in=self.places).select_related("setup")

    def perform_create(self, serializer: Any) -> None:
        given = serializer.validated_data
        serializer.instance = cameras.add_camera(given["place"], given["name"])
        self.perform_update(serializer)

    def perform_update(self, serializer: Any) -> None:
        camera, given = serializer.instance, serializer.validated_data
        self.require_every_race(Race.objects.filter(points__place=camera.place_id))
        if given.get("place", camera.place) != camera.place:
            raise serializers.ValidationError({"place": ["Make a new camera for another place."]})
        if name := given.get("name"):
            with blamed_on("name"):
                cameras.rename_camera(camera, name)
        if "side" in given:
            cameras.set_side(camera, given["side"])
        if "clock_offset_seconds" in given:
            cameras.set_clock(camera, given["clock_offset_seconds"])
        setup = given.get("setup", {})
        if "rules" in setup:
            with blamed_on("rules"):
                cameras.set_rules(camera, setup["rules"])
        is_public = hasattr(camera, "setup") and camera.setup.is_public
        if setup.get("is_public", is_public) != is_public:
            self.check_access(Role.OWNER)
            cameras.set_public(camera, setup["is_public"])
        serializer.instance = self.get_queryset().get(pk=camera.pk)

    @operation("post", None, TakenSerializer, url_path="take-splits")
    def take_splits(self, request: Any, **_: int) -> Response:
        """Where a matched passage has no split, take the video's time, if its clock is checked."""
        offers = without_split(self.race, self.get_object())
        return Response({"split_count": verdicts.take_as_splits(self.race, offers, None)})


class CandidateSerializer(serializers.Serializer):
    runner = serializers.IntegerField()
    point = serializers.IntegerField()
    chance = serializers.FloatField()
    late_seconds = maybe(serializers.FloatField)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return dict(zip(self.fields, instance, strict=True))


class PassageSerializer(Row):
    recording = serializers.IntegerField(source="scan_id", read_only=True)
    clock_time = maybe(serializers.DateTimeField)
    verdict = serializers.CharField(
        read_only=True, help_text="Empty while open, else automatic, confirmed or nobody."
    )
    doubt = DoubtText(read_only=True)
    runner = maybe(serializers.IntegerField, source="clip.runner_id")
    point = maybe(serializers.IntegerField, source="clip.point_id")
    candidates = CandidateSerializer(many=True, read_only=True)

    class Meta:
        model = Passage
        fields = [
            *("id", "recording", "track", "seconds", "clock_time", "verdict", "doubt"),
            *("clip", "runner", "point", "candidates"),
        ]
        read_only_fields = fields


class PassageFilters(serializers.Serializer):
    recording = Id(source="scan", required=False)
    verdict = serializers.ChoiceField(Passage.Verdict.choices, required=False)


class VisitSerializer(serializers.Serializer):
    runner = runner_field()
    point = point_field()


class Passages(Readable):
    """Someone going by in a raw recording. It gets a clip once it has a runner."""

    serializer_class = PassageSerializer
    lookup_url_kwarg = "passage_id"
    filters = PassageFilters

    def get_queryset(self) -> QuerySet[Passage]:
        passages = scans.race_passages(self.race)
        if self.action == "list":
            return passages.select_related(None).prefetch_related("scan", "clip")
        return passages

    def _own_passage(self) -> Passage:
        passage = self.get_object()
        self.require_every_race([passage.clip.race] if passage.clip else [])
        return passage

    @operation("post", VisitSerializer, PassageSerializer)
    def confirm(self, request: Any, **_: int) -> Response:
        passage, visit = self._own_passage(), self.body(VisitSerializer)
        verdicts.confirm(passage, visit["runner"].pk, visit["point"].pk, None)
        return self.shown(passage.pk)

    @operation("post", None, PassageSerializer, url_path="not-a-runner")
    def not_a_runner(self, request: Any, **_: int) -> Response:
        verdicts.mark_not_a_runner(passage := self._own_passage(), None)
        return self.shown(passage.pk)

    @operation("post", None, PassageSerializer)
    def reopen(self, request: Any, **_: int) -> Response:
        verdicts.reopen(passage := self._own_passage())
        return self.shown(passage.pk)

    @operation("post", None, PassageSerializer, url_path="set-clock")
    def set_clock(self, request: Any, **_: int) -> Response:
        """Set the camera's clock by the split of this passage's runner."""
        verdicts.set_clock_from(passage := self._own_passage())
        return self.shown(passage.pk)


class StatementSerializer(Row):
    class Meta:
        model = Statement
        fields = [
            *("id", "kind", "recording", "seconds", "box", "bib", "runner", "point"),
            *("created_at", "passage", "waits_for"),
        ]
        read_only_fields = fields


class StatementFilters(serializers.Serializer):
    recording = Id(required=False)
    passage = Id(required=False)
    kind = serializers.ChoiceField(Statement.Kind.choices, required=False)


class Statements(mixins.DestroyModelMixin, Readable):
    """What was said of someone in a raw recording. Deleting one undoes it.

    `waits_for` is empty while it can apply. Otherwise it is kept, and applies again when it can.
    """

    serializer_class = StatementSerializer
    lookup_url_kwarg = "statement_id"
    filters = StatementFilters

    def get_queryset(self) -> QuerySet[Statement]:
        return race_statements(self.race)

    def perform_destroy(self, instance: Statement) -> None:
        self.require_every_race(
            Race.objects.filter(Q(pk=instance.race_id) | Q(clips__passage=instance.passage_id or 0))
        )
        verdicts.withdraw(instance)

"""Timing feeds, their timing points and the chip list. All are of the race's whole event."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.response import Response

from ml.timing.passings import BIB_LENGTH, CHIP_LENGTH
from webapp.accounts.models import Role
from webapp.actions import feeds
from webapp.api.base import Readable, Resource, SecretLinks, operation
from webapp.api.fields import Instant, Row, Visible
from webapp.feeds.models import Chip, Feed, Mat
from webapp.feeds.reads import mats_of


class OfEvent(Resource):
    read_role = Role.EDITOR

    def check_access(self, least_role: Role) -> None:
        super().check_access(least_role)
        self.require_every_race(self.race.event.races.all())


class FeedSerializer(Row):
    id = serializers.CharField(read_only=True)
    url = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Feed
        read_only_fields = ["heard_at", "read_count", "refusal", "refused_at"]
        fields = ["id", "name", "url", *read_only_fields]


class Feeds(OfEvent, SecretLinks):
    """An address to which RACE RESULT's exporter posts. Deleting it revokes it."""

    serializer_class = FeedSerializer
    lookup_url_kwarg = "feed_id"

    def get_queryset(self) -> QuerySet[Feed]:
        return self.race.event.feeds.all()

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = feeds.open_feed(self.race, **serializer.validated_data)

    def perform_destroy(self, instance: Feed) -> None:
        feeds.revoke_feed(self.race, instance)


class MatSerializer(Row):
    place = Visible(lambda view: view.race.event.places, required=False, allow_null=True)
    read_count = serializers.IntegerField(read_only=True)
    last_read_at = Instant(read_only=True, allow_null=True)

    class Meta:
        model = Mat
        fields = ["id", "name", "place", "side", "is_ignored", "read_count", "last_read_at"]
        read_only_fields = ["name"]


class Mats(OfEvent, mixins.UpdateModelMixin, Readable):
    """A timing point that a feed has named. Its reads wait until it has a place."""

    serializer_class = MatSerializer
    lookup_url_kwarg = "mat_id"

    def get_queryset(self) -> QuerySet[Mat]:
        return mats_of(self.race.event)

    def perform_update(self, serializer: Any) -> None:
        feeds.set_mat(self.race, serializer.instance, serializer.validated_data)
        serializer.instance = self.get_object()


class ChipSerializer(serializers.Serializer):
    code = serializers.RegexField(r"\A[^\x00-\x1f\x7f]*\Z", max_length=CHIP_LENGTH)
    bib = serializers.RegexField(
        r"\A[^\x00-\x1f\x7f]*\Z",
        max_length=BIB_LENGTH,
        allow_blank=True,
        help_text="Empty takes the chip off the list.",
    )


class ChipListSerializer(serializers.Serializer):
    chips = ChipSerializer(many=True)


class Chips(OfEvent, mixins.ListModelMixin):
    """Whose each chip is. This counts before the bib that a feed gives."""

    serializer_class = ChipSerializer

    def get_queryset(self) -> QuerySet[Chip]:
        return self.race.event.chips.all()

    @operation("post", ChipListSerializer, {204: None}, detail=False)
    def bulk(self, request: Any, **_: int) -> Response:
        """Chips that are not named stay as they are."""
        given = self.body(ChipListSerializer)["chips"]
        feeds.set_chips(self.race, {each["code"].upper(): each["bib"] for each in given})
        return Response(status=204)

"""Who else may see a race, for how long its footage stays, and who changed what."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.response import Response

from webapp.accounts.models import Role
from webapp.actions import links
from webapp.actions.publishing import publish, unpublish
from webapp.actions.retention import keep_footage_until
from webapp.api.base import Readable, Resource, SecretLinks, operation
from webapp.api.errors import blamed_on
from webapp.api.fields import Id, Row, maybe, place_field, runner_field
from webapp.audit.models import Change
from webapp.base.codes import source_of
from webapp.races.models import Race
from webapp.sharing.models import RunnerLink, VolunteerLink


class PrivacySerializer(serializers.Serializer):
    public_url = maybe(serializers.CharField, source="publication.get_absolute_url")
    shows_names = maybe(serializers.BooleanField, source="publication.shows_names")
    shows_details = maybe(serializers.BooleanField, source="publication.shows_details")
    allows_following = maybe(serializers.BooleanField, source="publication.allows_following")
    joins_event = maybe(serializers.BooleanField, source="publication.joins_event")
    footage_last_day = maybe(serializers.DateField, source="retention.last_day")
    footage_deleted_at = maybe(serializers.DateTimeField, source="retention.deleted_at")


class PublicationSerializer(serializers.Serializer):
    shows_names = serializers.BooleanField(default=False)
    shows_details = serializers.BooleanField(
        default=False, help_text="Sex, category, club and country, and the podiums."
    )
    allows_following = serializers.BooleanField(
        default=False, help_text="The start list, each runner's splits and arrivals, and the route."
    )
    joins_event = serializers.BooleanField(
        default=False, help_text="The event's races that have this share one page and one search."
    )


class RetentionSerializer(serializers.Serializer):
    last_day = serializers.DateField(allow_null=True, help_text="In its zone. Null is for ever.")


class Privacy(Resource):
    """A race is private, and keeps its footage, until an owner's key says otherwise."""

    write_role = Role.OWNER

    @operation("get", None, PrivacySerializer, detail=False)
    def status(self, request: Any, **_: int) -> Response:
        return Response(PrivacySerializer(Race.objects.get(pk=self.race.pk)).data)

    @operation("post", PublicationSerializer, PrivacySerializer, detail=False)
    def publish(self, request: Any, **_: int) -> Response:
        """Open the leaderboard to everyone. An option that is left out is turned off."""
        publish(self.race, **self.body(PublicationSerializer))
        return self.status(request)

    @operation("post", None, PrivacySerializer, detail=False)
    def unpublish(self, request: Any, **_: int) -> Response:
        unpublish(self.race)
        return self.status(request)

    @operation("post", RetentionSerializer, PrivacySerializer, detail=False)
    def retention(self, request: Any, **_: int) -> Response:
        """After this day the footage is deleted. Results and models stay."""
        with blamed_on("last_day"):
            keep_footage_until(self.race, **self.body(RetentionSerializer))
        return self.status(request)


class RunnerLinkSerializer(Row):
    runner = runner_field()
    url = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = RunnerLink
        fields = ["runner", "url"]


class RunnerLinks(mixins.CreateModelMixin, mixins.DestroyModelMixin, Readable):
    """A runner's way to their own splits, forecast and blurred clips. Deleting it revokes it."""

    serializer_class = RunnerLinkSerializer
    lookup_field, lookup_url_kwarg = "runner__pk", "runner_id"
    ordering = ("runner_id",)
    read_role = Role.EDITOR

    def get_queryset(self) -> QuerySet[RunnerLink]:
        return RunnerLink.objects.filter(runner__race=self.race)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = links.link_runner(serializer.validated_data["runner"])

    def perform_destroy(self, instance: RunnerLink) -> None:
        links.revoke_runner(instance.runner)

    @operation("post", None, {204: None}, detail=False, url_path="for-all")
    def for_all(self, request: Any, **_: int) -> Response:
        """Those who have a link keep it."""
        links.link_all_runners(self.race)
        return Response(status=204)

    @operation("post", None, {204: None}, detail=False, url_path="revoke-all")
    def revoke_all(self, request: Any, **_: int) -> Response:
        links.revoke_all_runners(self.race)
        return Response(status=204)


class VolunteerLinkSerializer(Row):
    id = serializers.CharField(read_only=True)
    place = place_field()
    url = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = VolunteerLink
        fields = ["id", "place", "note", "url"]


class VolunteerLinks(SecretLinks):
    """Types bibs and uploads footage at one place. Deleting it revokes it."""

    serializer_class = VolunteerLinkSerializer
    lookup_url_kwarg = "link_id"

    def get_queryset(self) -> QuerySet[VolunteerLink]:
        # At a shared place, a link types the bibs of every race that comes by.
        withheld = self.shared_places if self.key.race_id else []
        return self.race.volunteer_links.exclude(place__in=withheld)

    def perform_create(self, serializer: Any) -> None:
        given = serializer.validated_data
        self.require_every_race(Race.objects.filter(points__place=given["place"]))
        serializer.instance = links.link_volunteer(self.race, **given)

    def perform_destroy(self, instance: VolunteerLink) -> None:
        links.revoke_volunteer(instance)

    @operation(
        "post",
        None,
        VolunteerLinkSerializer(many=True),
        detail=False,
        url_path="for-all",
        pagination_class=None,
    )
    def for_all(self, request: Any, **_: int) -> Response:
        """A link for each place of the whole event, as on the sheet of QR codes."""
        self.require_every_race(self.race.event.races.all())
        made = links.link_all_stations(self.race.event)
        return Response(self.get_serializer(made, many=True).data)


class CodesSerializer(serializers.Serializer):
    """Each is plain text, an object with a `code` or a `message` and its values, or a list."""

    who, subject, old, new = (serializers.JSONField() for _ in range(4))

    def to_representation(self, change: Change) -> dict[str, Any]:
        return {name: source_of(getattr(change, name)) for name in dict(self.fields)}


class ChangeSerializer(Row):
    codes = CodesSerializer(source="*", read_only=True, help_text="What the English is made from.")

    class Meta:
        model = Change
        fields = ["id", "at", "kind", "who", "subject", "old", "new", "runner", "codes"]
        read_only_fields = fields


class ChangeFilters(serializers.Serializer):
    kind = serializers.ChoiceField(Change.Kind.choices, required=False)
    runner = Id(required=False)


class Changes(mixins.ListModelMixin, Resource):
    """The race's audit trail, oldest first."""

    serializer_class = ChangeSerializer
    filters = ChangeFilters
    read_role = Role.EDITOR

    def get_queryset(self) -> QuerySet[Change]:
        return self.race.changes.all()

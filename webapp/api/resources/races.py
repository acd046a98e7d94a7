"""Events, races and their earlier editions."""

from contextlib import AbstractContextManager
from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.response import Response

from ml.errors import InputError
from ml.timing.limits import MAX_POINTS
from ml.timing.model import Point
from webapp.accounts.models import Role
from webapp.actions import editions
from webapp.actions.core import locked
from webapp.actions.impact import of_deleting_race
from webapp.actions.next_year import copy_event
from webapp.actions.races import create_event, create_race, delete_race, edit_event, edit_race
from webapp.api.base import ImpactSerializer, Readable, operation, takes
from webapp.api.errors import blamed_on
from webapp.api.fields import Id, Row, Visible
from webapp.api.resources.course import NewPointSerializer
from webapp.base.zones import zone_choices
from webapp.races.access import races_of
from webapp.races.models import NAME_LENGTH, Event, Race, RecordingPoint


class TimeZone(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if (name := super().to_internal_value(data)) not in dict(zone_choices()):
            raise serializers.ValidationError("Name an IANA time zone, such as Europe/Madrid.")
        return name


class EventSerializer(Row):
    time_zone = TimeZone(required=False)

    class Meta:
        model = Event
        fields = ["id", "name", "time_zone", "units", "copied_from"]
        read_only_fields = ["copied_from"]
        extra_kwargs = {"units": {"help_text": "What pages show. The API keeps to km and metres."}}


class CopySerializer(serializers.Serializer):
    name = serializers.CharField(
        max_length=NAME_LENGTH, default="", help_text="By default its own, with the new year."
    )
    first_day = serializers.DateField(
        default=None, allow_null=True, help_text="By default the same weekend of the next year."
    )


class Events(mixins.CreateModelMixin, mixins.UpdateModelMixin, Readable):
    """One year's meeting. It goes when its last race is deleted."""

    serializer_class = EventSerializer
    lookup_url_kwarg = "event_id"

    def get_queryset(self) -> QuerySet[Event]:
        return self.key.team.events.all()

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = create_event(self.key.team, **serializer.validated_data)

    def team_lock(self) -> AbstractContextManager[None]:
        return locked(Event, self.get_object().pk) if self.detail else super().team_lock()

    def perform_update(self, serializer: Any) -> None:
        edit_event(serializer.instance, serializer.validated_data)
        serializer.instance.refresh_from_db()

    @operation("post", CopySerializer, {200: EventSerializer, 201: EventSerializer})
    def copy(self, request: Any, **_: int) -> Response:
        """Copy it for next year. An event has one copy, and asking again gives that with 200."""
        event, given = self.get_object(), self.body(CopySerializer)
        copy, is_new = copy_event(event, given["name"], given["first_day"])
        return self.shown(copy.pk, 201 if is_new else 200)


class RaceSerializer(Row):
    time_zone = TimeZone(source="event.time_zone", required=False, help_text="That of its event.")

    class Meta:
        model = Race
        fields = ["id", "event", "name", "start", "time_zone", "is_simulated", "earlier_editions"]
        read_only_fields = ["event", "is_simulated", "earlier_editions"]


class NewRaceSerializer(Row):
    event = Visible(
        lambda view: view.key.team.events, required=False, help_text="By default a new one."
    )
    time_zone = TimeZone(default="UTC", help_text="For a new event.")
    points = serializers.ListField(child=NewPointSerializer(), max_length=MAX_POINTS, default=list)

    class Meta:
        model = Race
        fields = ["name", "start", "event", "time_zone", "points"]


class RaceFilters(serializers.Serializer):
    event = Id(required=False)
    name = serializers.CharField(required=False)


class EditionSerializer(serializers.Serializer):
    edition = Visible(lambda view: races_of(view.request))


class MatchedEditionSerializer(EditionSerializer):
    points = serializers.ListField(
        child=Id(allow_null=True),
        max_length=MAX_POINTS,
        required=False,
        help_text="For each point of this race, that of the edition. By default, by name.",
    )


class Races(mixins.UpdateModelMixin, Readable):
    """One distance of an event. Deleting one takes an owner's key."""

    serializer_class = RaceSerializer
    lookup_url_kwarg = "race_id"
    filters = RaceFilters

    def check_access(self, least_role: Role) -> None:
        # Any key may list the races that it can see.
        if self.detail or least_role > Role.VIEWER:
            super().check_access(Role.OWNER if self.action == "destroy" else least_role)

    def get_queryset(self) -> QuerySet[Race]:
        return races_of(self.request).select_related("event").prefetch_related("earlier_editions")

    @takes(NewRaceSerializer, {201: RaceSerializer})
    def create(self, request: Any) -> Response:
        given = self.body(NewRaceSerializer)
        points = [Point(**point) for point in given["points"]]
        event = given.get("event") or create_event(self.key.team, given["name"], given["time_zone"])
        with blamed_on("points"):
            race = create_race(event, given["name"], given.get("start"), points)
        return self.shown(race.pk, 201)

    def perform_update(self, serializer: Any) -> None:
        race, given = serializer.instance, serializer.validated_data
        given |= given.pop("event", {})
        if given.get("time_zone", race.event.time_zone) != race.event.time_zone:
            self.require_every_race(race.event.races.all())
        edit_race(race, given)
        serializer.instance = self.get_object()

    def destroy(self, request: Any, **_: int) -> Response:
        delete_race(self.race)
        return Response(status=204)

    @operation("get", None, ImpactSerializer)
    def impact(self, request: Any, **_: int) -> Response:
        """What deleting the race would take with it."""
        return Response(ImpactSerializer(of_deleting_race(self.race)).data)

    @operation("post", MatchedEditionSerializer, RaceSerializer, url_path="add-edition")
    def add_edition(self, request: Any, **_: int) -> Response:
        """Let forecasts learn from an earlier edition, or match its points anew."""
        given = self.body(MatchedEditionSerializer)
        with blamed_on("edition"):
            editions.add_edition(self.race, given["edition"])
        if "points" in given:
            with blamed_on("points"):
                editions.match_points(self.race, given["edition"], self._matches(**given))
        return self.shown(self.race.pk)

    def _matches(self, edition: Race, points: list[int | None]) -> list[RecordingPoint | None]:
        own = edition.points.in_bulk()
        if len(points) != self.race.points.count() or set(points) - {*own, None}:
            raise InputError("Give a point of the edition, or null, for each point of this race.")
        return [own.get(pk) for pk in points]

    @operation("post", EditionSerializer, RaceSerializer, url_path="remove-edition")
    def remove_edition(self, request: Any, **_: int) -> Response:
        editions.remove_edition(self.race, self.body(EditionSerializer)["edition"])
        return self.shown(self.race.pk)

"""Recording points, their places, and waves."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.response import Response

from ml.timing.limits import MAX_POINTS
from webapp.actions.course import PointEdit, edit_course
from webapp.actions.impact import of_removing_point
from webapp.actions.races import edit_wave
from webapp.api.base import Editable, ImpactSerializer, Readable, operation
from webapp.api.fields import Number, Row, Seconds
from webapp.races.models import MOST_KM, NAME_LENGTH, Place, RecordingPoint, Wave


class NewPointSerializer(Row):
    km = Number(min_value=0, max_value=MOST_KM, required=False, allow_null=True)
    cutoff_seconds = Seconds(required=False, allow_null=True)

    class Meta:
        model = RecordingPoint
        fields = ["name", "km", "cutoff_seconds"]


class PointSerializer(NewPointSerializer):
    order = serializers.IntegerField(
        min_value=1,
        max_value=MAX_POINTS,
        required=False,
        help_text="By default where its distance says, or else the last.",
    )
    course_goes_on = serializers.BooleanField(
        required=False,
        help_text="Only the last point's counts. While it is true, the race has no known finish.",
    )
    place_name = serializers.CharField(
        source="place.name",
        max_length=NAME_LENGTH,
        required=False,
        help_text="By default the point's name, less any lap number.",
    )

    class Meta:
        model = RecordingPoint
        fields = [
            "id",
            "name",
            "order",
            "km",
            "cutoff_seconds",
            "course_goes_on",
            "place",
            "place_name",
            "route_km",
            "climb_m",
            "altitude_m",
        ]
        read_only_fields = ["place", "route_km", "climb_m", "altitude_m"]
        extra_kwargs = {
            "route_km": {"help_text": "Along the race's route. Null unless it is placed on one."},
            "climb_m": {"help_text": "From the start, by the route or else a course list."},
        }


class Points(Editable):
    """One race's visit to a place, in course order."""

    serializer_class = PointSerializer
    lookup_url_kwarg = "point_id"
    ordering = ("order", "pk")

    def get_queryset(self) -> QuerySet[RecordingPoint]:
        return self.race.points.select_related("place")

    def perform_create(self, serializer: Any) -> None:
        self.perform_update(serializer)

    def perform_update(self, serializer: Any) -> None:
        point, given = serializer.instance, serializer.validated_data
        if place := given.pop("place", None):
            given["place_name"] = place["name"]
        with self.joining_no_other_race():
            edited = edit_course(self.race, [PointEdit(point and point.pk, given)])
        serializer.instance = self.get_queryset().get(pk=edited[0].pk) if edited else point

    def perform_destroy(self, instance: RecordingPoint) -> None:
        edit_course(self.race, [PointEdit(instance.pk, None)])

    @operation("get", None, ImpactSerializer)
    def impact(self, request: Any, **_: int) -> Response:
        """What deleting the point would set aside."""
        return Response(ImpactSerializer(of_removing_point(self.get_object())).data)


class PlaceSerializer(Row):
    class Meta:
        model = Place
        fields = ["id", "event", "name"]


class Places(Readable):
    """Where cameras and volunteers stand. A point's `place_name` makes or renames one."""

    serializer_class = PlaceSerializer
    lookup_url_kwarg = "place_id"

    def get_queryset(self) -> QuerySet[Place]:
        return self.places


class WaveSerializer(Row):
    class Meta:
        model = Wave
        fields = ["id", "name", "start"]
        read_only_fields = ["name"]


class Waves(mixins.UpdateModelMixin, Readable):
    """Timing files make waves. One without a start starts with the gun."""

    serializer_class = WaveSerializer
    lookup_url_kwarg = "wave_id"

    def get_queryset(self) -> QuerySet[Wave]:
        return self.race.waves.all()

    def perform_update(self, serializer: Any) -> None:
        edit_wave(serializer.instance, serializer.validated_data)
        serializer.instance.refresh_from_db()

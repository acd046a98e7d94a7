"""Recording points, their places, and waves."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers

from ml.errors import InputError
from ml.timing.limits import MAX_POINTS
from webapp.actions.consequences import timing_changed
from webapp.actions.races import check_course, save_course
from webapp.api.base import Editable, Readable
from webapp.api.errors import blamed_on
from webapp.api.fields import Number, Row, Seconds
from webapp.races.models import MOST_KM, NAME_LENGTH, Place, RecordingPoint, Wave
from webapp.races.splits import lock_timing, recount_clock_splits


class NewPointSerializer(Row):
    km = Number(min_value=0, max_value=MOST_KM, required=False, allow_null=True)
    cutoff_seconds = Seconds(required=False, allow_null=True)

    class Meta:
        model = RecordingPoint
        fields = ["name", "km", "cutoff_seconds"]


class PointSerializer(NewPointSerializer):
    order = serializers.IntegerField(
        min_value=1, max_value=MAX_POINTS, required=False, help_text="By default the last."
    )
    place_name = serializers.CharField(
        source="place.name",
        max_length=NAME_LENGTH,
        required=False,
        help_text="By default the point's name, less any lap number.",
    )

    class Meta:
        model = RecordingPoint
        fields = ["id", "name", "order", "km", "cutoff_seconds", "place", "place_name"]
        read_only_fields = ["place"]


class Points(Editable):
    """One race's visit to a place, in course order."""

    serializer_class = PointSerializer
    lookup_url_kwarg = "point_id"
    ordering = ("order", "pk")

    def get_queryset(self) -> QuerySet[RecordingPoint]:
        return self.race.points.select_related("place")

    def _course_without(self, point: RecordingPoint) -> list[tuple[RecordingPoint, str]]:
        lock_timing(self.race)
        return [(each, each.place.name) for each in self.get_queryset() if each != point]

    def perform_create(self, serializer: Any) -> None:
        if self.race.points.count() >= MAX_POINTS:
            raise InputError(f"A race has at most {MAX_POINTS} points.")
        serializer.instance = RecordingPoint(order=MAX_POINTS)
        self.perform_update(serializer)

    def perform_update(self, serializer: Any) -> None:
        point, given = serializer.instance, serializer.validated_data
        own_place = point.place.name if point.pk and point.place.name != point.name else ""
        place_name = given.pop("place", {}).get("name", own_place)
        vars(point).update(given)
        course = self._course_without(point)
        course.insert(point.order - 1, (point, place_name))
        with blamed_on("name"):
            check_course(each.name for each, _ in course)
        with self.joining_no_other_race():
            save_course(self.race, course)

    def perform_destroy(self, instance: RecordingPoint) -> None:
        course = self._course_without(instance)
        check_course([], [instance])
        save_course(self.race, course, [instance])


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
        lock_timing(self.race)
        serializer.save()
        recount_clock_splits(self.race)
        timing_changed(self.race)

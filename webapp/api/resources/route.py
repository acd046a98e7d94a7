"""A race's route, from a GPX file."""

from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.response import Response

from ml.route.gpx import MAX_BYTES, read_gpx
from webapp.actions.routes import remove_route, reverse_route, set_route
from webapp.api.base import Resource, operation
from webapp.api.errors import blamed_on
from webapp.races.routes import remarks, stored_fit


def _samples(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), help_text=help_text)


class RouteSerializer(serializers.Serializer):
    """The line as up to 2,000 evenly spaced samples. Of a lapped course it is one lap."""

    file_name = serializers.CharField()
    version = serializers.CharField(help_text="Changes whenever the line does.")
    remarks = serializers.ListField(child=serializers.CharField(), help_text="What to check.")
    length_km = serializers.FloatField()
    latitude = _samples("Degrees.")
    longitude = _samples("Degrees. They pass 180 where the course does.")
    altitude_m = _samples("Empty if the file has no elevation.")
    climb_m = _samples("From the start. Empty if the file has no elevation.")


class GpxSerializer(serializers.Serializer):
    file = serializers.FileField()


class RouteVersionSerializer(serializers.Serializer):
    version = serializers.CharField(required=False, help_text="Refuse if the route has another.")


class Routes(Resource):
    """The course as a GPX file drew it. It gives the points their climb and altitude."""

    uploads = ("upload",)

    @operation("get", None, RouteSerializer, detail=False)
    def line(self, request: Any, **_: int) -> Response:
        if not (fit := stored_fit(self.race)):
            raise NotFound("This race has no route.")
        about: dict[str, Any] = {"file_name": fit.route.file_name, "version": fit.version}
        about["remarks"] = remarks(fit, self.race.event.units)
        return Response(about | fit.line.as_json())

    @operation("post", {"multipart/form-data": GpxSerializer}, RouteSerializer, detail=False)
    def upload(self, request: Any, **_: int) -> Response:
        """Replaces the route, unless that fits the points' distances and this one does not."""
        file = self.body(GpxSerializer)["file"]
        with blamed_on("file"):
            set_route(self.race, file.name, read_gpx(file.read(MAX_BYTES + 1)))
        return self.line(request)

    @operation("post", RouteVersionSerializer, RouteSerializer, detail=False)
    def reverse(self, request: Any, **_: int) -> Response:
        """For a file that was drawn from the finish to the start."""
        reverse_route(self.race, **self.body(RouteVersionSerializer))
        return self.line(request)

    @operation("post", RouteVersionSerializer, {204: None}, detail=False)
    def remove(self, request: Any, **_: int) -> Response:
        """Distances that came from the route go with it."""
        remove_route(self.race, **self.body(RouteVersionSerializer))
        return Response(status=204)

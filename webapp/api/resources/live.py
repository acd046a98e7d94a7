"""How each live camera is doing."""

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import mixins, serializers

from webapp.api.base import Resource
from webapp.api.fields import Id, Instant, Row
from webapp.jobs.clock import database_now
from webapp.live.models import LiveCamera
from webapp.live.state import State, filming_of, state_of


class GapSerializer(serializers.Serializer):
    began_at = Instant()
    ended_at = Instant()


class LiveCameraSerializer(Row):
    id = Id(source="pk", help_text="The same as in `cameras/`.")
    place = Id(source="camera.place_id")
    name = serializers.CharField(source="camera.name")
    heard_at = Instant(allow_null=True, help_text="When footage last came.")
    is_filming = serializers.SerializerMethodField()
    warnings = serializers.SerializerMethodField(help_text="As the board has them.")
    gaps = serializers.SerializerMethodField(help_text="Whoever passed then is missing.")

    class Meta:
        model = LiveCamera
        fields = ["id", "place", "name", "heard_at", "is_filming", "is_dismissed"]
        fields += ["warnings", "gaps"]

    def _state(self, live: LiveCamera) -> State:
        with timezone.override(live.camera.place.event.zone):
            return state_of(live, database_now())

    def get_is_filming(self, live: LiveCamera) -> bool:
        return self._state(live).is_filming

    def get_warnings(self, live: LiveCamera) -> list[str]:
        return self._state(live).warnings

    @extend_schema_field(GapSerializer(many=True))
    def get_gaps(self, live: LiveCamera) -> object:
        filming = filming_of(live.camera)
        gaps = filming.gaps if filming else []
        rows = [{"began_at": began, "ended_at": ended} for began, ended in gaps]
        return GapSerializer(rows, many=True, context=self.context).data


class LiveCameras(mixins.ListModelMixin, Resource):
    """The cameras whose footage comes as it is filmed, at the places that the race passes."""

    serializer_class = LiveCameraSerializer

    def get_queryset(self) -> QuerySet[LiveCamera]:
        own = LiveCamera.objects.filter(camera__place__in=self.places).defer("usual_view")
        return own.select_related("camera__place__event").order_by("pk")

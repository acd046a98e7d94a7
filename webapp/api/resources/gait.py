"""How runners are doing on video: each clip's gait, the watch list and the next-leg test."""

from typing import Any, NamedTuple

from rest_framework import mixins, serializers
from rest_framework.response import Response

from webapp.analysis.gait_words import BODY_HEIGHT_M, Doing
from webapp.analysis.watching import entries, race_gaits
from webapp.api.base import Resource, operation
from webapp.api.fields import Id, maybe
from webapp.api.resources.predictions import ResultSerializer

_ROUGH = f"Rough: it assumes a body {BODY_HEIGHT_M} m tall and a camera's view of 50 degrees."


class GaitMeasuresSerializer(serializers.Serializer):
    cadence_spm = maybe(serializers.FloatField, help_text="Steps a minute.")
    speed_mps = maybe(serializers.FloatField, help_text=_ROUGH)
    step_m = maybe(serializers.FloatField, help_text=_ROUGH)


class GaitSerializer(serializers.Serializer):
    """A measure is null where it is too unclear, or where too few others were filmed.

    `others` moved in the same way at the same place and hour, and `others_running_share` is of all
    who passed then.
    """

    clip = serializers.IntegerField(source="clip_id")
    runner = maybe(serializers.IntegerField, source="runner_id")
    point = maybe(serializers.IntegerField, source="point_id")
    is_running = maybe(serializers.BooleanField, source="own.running")
    own = GaitMeasuresSerializer()
    others = GaitMeasuresSerializer()
    others_are_assumed = serializers.BooleanField(
        source="is_assumed",
        help_text="Hardly anyone moved in the same way, so `others` is worked out from the rest.",
    )
    others_running_share = maybe(serializers.FloatField, source="others.running")
    earlier_clip = maybe(serializers.IntegerField, source="earlier.clip_id")
    is_on_watch_list = serializers.BooleanField(source="is_listed")


class GaitFilters(serializers.Serializer):
    clip = Id(source="clip_ids", required=False)
    runner = Id(source="runner_ids", required=False)
    point = Id(source="point_ids", required=False)


class NextLegSerializer(serializers.Serializer):
    """Whether the gait at a point adds anything to the splits in forecasting the next leg."""

    verdict = serializers.CharField(help_text="too_few, adds_nothing or adds.")
    legs = serializers.IntegerField()
    splits_minutes = maybe(serializers.FloatField, help_text="The splits' mean absolute error.")
    with_video_minutes = maybe(serializers.FloatField)
    listed_legs = serializers.IntegerField(help_text="Those after a clip on the watch list.")
    listed_ratio = maybe(
        serializers.FloatField, help_text="Their median time over what the splits forecast."
    )


class _Row(NamedTuple):
    clip_id: int


class _ByClip(mixins.ListModelMixin, Resource):
    """Pages through clips' ids, and works out only those on the page."""

    ordering = ("clip_id",)

    def clip_ids(self) -> list[int]:
        raise NotImplementedError

    def get_queryset(self) -> Any:
        self.gaits = race_gaits(self.race)
        return [_Row(pk) for pk in sorted(self.clip_ids())]

    def filter_queryset(self, queryset: Any) -> Any:
        return queryset

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return [self.gaits.doing(row.clip_id) for row in super().paginate_queryset(queryset) or []]


class Gaits(_ByClip):
    """How the runner moves in each clip, beside the others. It is no medical assessment."""

    serializer_class = GaitSerializer
    filters = GaitFilters

    def clip_ids(self) -> list[int]:
        stored = self.gaits.stored
        is_wanted = stored.clip_ids > 0
        for column, pk in self.query(GaitFilters).items():
            is_wanted &= getattr(stored, column) == pk
        return stored.clip_ids[is_wanted].tolist()

    @operation("get", None, NextLegSerializer, detail=False, url_path="next-leg")
    def next_leg(self, request: Any, race_id: int) -> Response:
        """Whether the video adds anything to the splits in forecasting the next leg."""
        return Response(NextLegSerializer(race_gaits(self.race).next_leg).data)


class WatchedResultSerializer(ResultSerializer):
    """The prediction is null while the race has no model."""

    predicted_seconds = maybe(serializers.FloatField)
    low_seconds = maybe(serializers.FloatField)
    high_seconds = maybe(serializers.FloatField)
    is_out_of_fold = maybe(serializers.BooleanField)
    is_out_of_range = maybe(serializers.BooleanField)


class WatchedSerializer(serializers.Serializer):
    result = WatchedResultSerializer(source="clip")
    earlier_clip = maybe(serializers.IntegerField, source="earlier.pk")
    reasons = serializers.ListField(child=serializers.CharField())
    gait = GaitSerializer(source="doing")


class WatchList(_ByClip):
    """Clips in which the runner is much slower than the others. It is no medical assessment."""

    serializer_class = WatchedSerializer

    def clip_ids(self) -> list[int]:
        return self.gaits.listed

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        listed: list[Doing] = super().paginate_queryset(queryset)
        return entries(self.race, listed)

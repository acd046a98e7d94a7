"""A race's ranking and its podiums."""

from typing import Any

from rest_framework import mixins, serializers
from rest_framework.response import Response

from webapp.api.base import Resource, operation
from webapp.api.fields import maybe, point_field
from webapp.board.ranking import Outcome, Selection, ranking_of
from webapp.races.models import Runner


class RankedSerializer(serializers.Serializer):
    """Those who tie share a position. Times count from the runner's own start."""

    runner = serializers.IntegerField(source="runner_id")
    bib = serializers.CharField(allow_blank=True)
    name = serializers.CharField(allow_blank=True)
    sex = serializers.CharField(allow_blank=True, help_text="Or else as their category says.")
    category = serializers.CharField(allow_blank=True, help_text="The one they are ranked in.")
    club = serializers.CharField(allow_blank=True)
    country = serializers.CharField(allow_blank=True)
    outcome = serializers.ChoiceField(Outcome.values)
    position = maybe(serializers.IntegerField)
    sex_position = maybe(serializers.IntegerField)
    category_position = maybe(serializers.IntegerField)
    point = maybe(
        serializers.IntegerField, source="point.pk", help_text="As asked for, or their furthest."
    )
    seconds = maybe(serializers.FloatField, help_text="Their race time at that point.")
    gap_seconds = maybe(
        serializers.FloatField, help_text="Behind the fastest there of the sex or category listed."
    )
    pace_seconds_per_km = maybe(serializers.FloatField)


class PodiumPlaceSerializer(serializers.Serializer):
    place = serializers.IntegerField()
    result = RankedSerializer()


class PodiumSerializer(serializers.Serializer):
    """With neither a sex nor a category, it is everyone's."""

    sex = serializers.CharField(allow_blank=True)
    category = serializers.CharField(allow_blank=True)
    places = PodiumPlaceSerializer(many=True)


class PodiumsSerializer(serializers.Serializer):
    podiums = PodiumSerializer(many=True)
    category_podiums = PodiumSerializer(many=True)


class RankedFilters(serializers.Serializer):
    point = point_field(required=False, help_text="Rank them at this point.")
    sex = serializers.ChoiceField(Runner.Sex.choices, required=False)
    category = serializers.CharField(required=False)
    q = serializers.CharField(required=False, help_text="A bib, or words of a name.")


class Results(mixins.ListModelMixin, Resource):
    """Every entrant, by how far they have come and how soon. A filter changes no position."""

    serializer_class = RankedSerializer
    filters = RankedFilters
    ordering = ("order",)

    def get_queryset(self) -> Any:
        return None

    def filter_queryset(self, queryset: Any) -> Any:
        wanted = self.query(RankedFilters)
        ranking = ranking_of(self.race, wanted["point"].pk if "point" in wanted else None)
        return ranking.results(Selection(*(wanted.get(n, "") for n in ("sex", "category", "q"))))

    @operation("get", None, PodiumsSerializer, detail=False)
    def podiums(self, request: Any, **_: int) -> Response:
        """The first three finishers of each sex and category, and any who tie with them."""
        return Response(PodiumsSerializer(ranking_of(self.race)).data)

"""The race-day board: where each runner is, and when they are due."""

from enum import Enum
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from django.utils import timezone
from rest_framework import mixins, serializers
from rest_framework.response import Response

from webapp.api.base import Resource, operation
from webapp.api.fields import Id, Seconds, maybe
from webapp.board import rows
from webapp.board.moments import moment_of
from webapp.board.positions import expected_route_km
from webapp.board.standing import Reason, Standing, State
from webapp.races.models import TimingStamp
from webapp.races.routes import kept_fit


def _names(choices: type[Enum]) -> list[str]:
    return [each.name.lower() for each in choices]


class WholeSeconds(serializers.IntegerField):
    def to_representation(self, value: Any) -> Any:
        return round(value) if isfinite(value) else None


class ArrivalSerializer(serializers.Serializer):
    """In seconds after the gun. Early to late is the 80% interval."""

    point = serializers.IntegerField()
    expected_seconds = serializers.IntegerField()
    early_seconds = serializers.IntegerField()
    late_seconds = serializers.IntegerField()
    may_miss_cutoff = serializers.BooleanField()
    spare_seconds = maybe(
        WholeSeconds,
        help_text="Before the cut-off, and negative if over it. It shrinks while a runner is late.",
    )
    cutoff_chance = maybe(
        serializers.FloatField,
        help_text="From 0 to 1: of arriving after this point's cut-off, if they carry on.",
    )

    def to_representation(self, instance: Any) -> dict[str, Any]:
        # A page has thousands of these, and going field by field would take most of its time.
        times = {f"{name}_seconds": round(instance[name]) for name in ("expected", "early", "late")}
        return {
            "point": instance["point"].pk,
            **times,
            "may_miss_cutoff": instance["may_miss_cutoff"],
            "spare_seconds": round(spare) if isfinite(spare := instance["spare_seconds"]) else None,
            "cutoff_chance": instance["cutoff_chance"],
        }


class MissedCutoffSerializer(serializers.Serializer):
    point = serializers.IntegerField(source="point.pk")
    cutoff_seconds = WholeSeconds(source="cutoff", help_text="After the gun.")
    has_arrived = serializers.BooleanField()
    over_seconds = WholeSeconds(help_text="From the cut-off to their arrival, or else to now.")


class _Place(NamedTuple):
    """A runner's id, and their row in a standing."""

    pk: int
    row: int


class ForecastSerializer(serializers.Serializer):
    runner = serializers.IntegerField(source="runner.pk")
    bib = serializers.CharField(source="runner.bib")
    state = serializers.ChoiceField(_names(State))
    has_finished = serializers.BooleanField()
    has_dropped = serializers.BooleanField()
    is_seen_after_drop = serializers.BooleanField(
        help_text="Marked as dropped but seen since. Short of the finish, followed as if on course."
    )
    overdue_seconds = maybe(WholeSeconds)
    overdue_reason = maybe(serializers.ChoiceField, choices=_names(Reason))
    is_unreported = serializers.BooleanField(
        help_text="Past due at a station that is silent or misses runners, and not overdue yet."
    )
    is_unforecast = serializers.BooleanField(
        help_text="Unseen for an hour, with no forecast by which to judge that."
    )
    missed_cutoff = maybe(MissedCutoffSerializer)
    last_is_doubted = serializers.BooleanField()
    has_skipped_stations = serializers.BooleanField(
        help_text="The two stations before their latest time missed them, so it may be another's."
    )
    last_point = maybe(serializers.IntegerField, source="last_point.pk")
    last_seen_seconds = maybe(WholeSeconds, source="last_seen", help_text="After the gun.")
    route_km = maybe(
        serializers.FloatField, help_text="Where on the race's route they are expected to be."
    )
    drop_chance = maybe(
        serializers.FloatField,
        help_text="From 0 to 1: of not finishing, as of their last split. Null unless on course.",
    )
    arrivals = ArrivalSerializer(many=True)


class MomentQuery(serializers.Serializer):
    at_seconds = Seconds(
        required=False, help_text="Replay this long after the gun. By default now."
    )


class ForecastFilters(MomentQuery):
    runner = Id(required=False)
    bib = serializers.CharField(required=False)
    overdue = serializers.BooleanField(required=False)
    state = serializers.ChoiceField(_names(State), required=False)


class StationSerializer(serializers.Serializer):
    point = serializers.IntegerField(source="point.pk")
    passed = serializers.IntegerField()
    due = serializers.IntegerField()
    unreported = serializers.IntegerField()
    overdue = serializers.IntegerField()
    dropped = serializers.IntegerField()
    is_silent = serializers.BooleanField()
    quiet_seconds = maybe(WholeSeconds)


class EditionFitSerializer(serializers.Serializer):
    name = serializers.CharField()
    is_used = serializers.BooleanField()
    changed_points = serializers.ListField(
        child=serializers.IntegerField(), help_text="Its times on the way to these do not fit."
    )

    def to_representation(self, instance: rows.Row) -> dict[str, Any]:
        changed = [point.pk for point in instance["changed"]]
        return super().to_representation(instance | {"changed_points": changed})


class StationsSerializer(serializers.Serializer):
    points = StationSerializer(many=True)
    earlier_editions = EditionFitSerializer(many=True)


class Forecasts(mixins.ListModelMixin, Resource):
    """Every starter's arrivals at the points still ahead of them."""

    serializer_class = ForecastSerializer
    filters = ForecastFilters

    def _tag_by_minute(self) -> None:
        """Live figures creep with the clock, so a tag of the body would never match again."""
        stamp = TimingStamp.objects.filter(race=self.race).values_list("stamp", flat=True).first()
        self.headers["ETag"] = f'W/"{stamp}-{timezone.now():%Y%m%d%H%M}"'

    def _standing(self) -> Standing | None:
        seconds = self.query(MomentQuery).get("at_seconds")
        if seconds is None:
            self._tag_by_minute()
        moment = moment_of(self.race, seconds, live=seconds is None)
        return moment.standing if moment else None

    def get_queryset(self) -> Any:
        self.standing = self._standing()
        return self.standing

    def filter_queryset(self, queryset: Any) -> Any:
        wanted = self.query(ForecastFilters)
        if queryset is None:
            return []
        snapshot = queryset.snapshot
        runner_ids, overdue = snapshot.runner_ids, queryset.overdue
        fits = runner_ids == wanted.get("runner", runner_ids)
        fits &= overdue == wanted.get("overdue", overdue)
        if "state" in wanted:
            fits &= queryset.states == State[wanted["state"].upper()]
        if "bib" in wanted:
            fits &= [runner.bib == wanted["bib"] for runner in snapshot.runners]
        return rows.Rows(np.flatnonzero(fits), lambda row: _Place(int(runner_ids[row]), int(row)))

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        runners = [place.row for place in super().paginate_queryset(queryset) or []]
        if not (self.standing and runners):
            return []
        route_km = expected_route_km(self.standing, kept_fit(self.race))[runners].tolist()
        found = zip(rows.forecasts_with_chances(self.standing, runners), route_km, strict=True)
        return [row | {"route_km": round(km, 2) if isfinite(km) else None} for row, km in found]

    @operation("get", None, StationsSerializer, detail=False, query=MomentQuery)
    def points(self, request: Any, **_: int) -> Response:
        """How many have passed each point and are due there, and whether it has gone silent."""
        standing = self._standing()
        shown = {
            "points": rows.point_rows(standing) if standing else [],
            "earlier_editions": rows.edition_rows(standing) if standing else [],
        }
        return Response(StationsSerializer(shown).data)

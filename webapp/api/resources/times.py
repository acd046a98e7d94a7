"""Sightings, which are reports, and splits, which are the accepted times."""

from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from ml.errors import InputError
from webapp.actions.times import choose, confirm_split, settle_waiting, store_sightings, type_times
from webapp.api.base import FILE, Readable, operation, takes
from webapp.api.errors import blamed_on
from webapp.api.fields import (
    MAX_BULK_ROWS,
    Id,
    Instant,
    Row,
    Seconds,
    place_field,
    point_field,
    runner_field,
)
from webapp.races.doubts import doubted_splits
from webapp.races.models import BIB_LENGTH, Race, Side, Sighting, Split
from webapp.races.sightings import checked_sighting
from webapp.transfer import exports


@extend_schema_field(str)
class Named(serializers.ChoiceField):
    """A stored number, by its name."""

    def __init__(self, numbers: Any, **options: Any) -> None:
        self.numbers = numbers
        names = [name.lower() for name in numbers.names]
        super().__init__(names, help_text=f"One of {', '.join(names)}.", **options)

    def to_internal_value(self, data: Any) -> Any:
        return self.numbers[str(super().to_internal_value(data)).upper()]

    def to_representation(self, value: Any) -> str:
        return self.numbers(value).name.lower()


def bulk_of(name: str, child: serializers.Serializer) -> type[serializers.Serializer]:
    rows = serializers.ListField(child=child, max_length=MAX_BULK_ROWS)
    return type(f"Bulk{type(child).__name__}", (serializers.Serializer,), {name: rows})


class SightingSerializer(Row):
    standing = Named(Sighting.Standing, read_only=True)

    class Meta:
        model = Sighting
        fields = [
            *("id", "place", "bib", "side", "clock_time", "elapsed_seconds"),
            *("source", "runner", "point", "standing", "created_at"),
        ]
        read_only_fields = fields


class NewSightingSerializer(serializers.Serializer):
    place = place_field()
    bib = serializers.CharField(max_length=BIB_LENGTH)
    side = serializers.ChoiceField(Side.choices, default=Side.IN.value)
    clock_time = Instant(required=False, help_text="Either this or `elapsed_seconds`.")
    elapsed_seconds = Seconds(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("clock_time" in attrs) == ("elapsed_seconds" in attrs):
            raise serializers.ValidationError({"clock_time": ["Give this or elapsed_seconds."]})
        return attrs


class SightingFilters(serializers.Serializer):
    place = Id(required=False)
    point = Id(required=False)
    runner = Id(required=False)
    bib = serializers.CharField(required=False)
    standing = Named(Sighting.Standing, required=False)
    unknown_bib = serializers.BooleanField(source="runner__isnull", required=False)
    since = Instant(source="created_at__gte", required=False, help_text="When it was stored.")


class SettlementSerializer(serializers.Serializer):
    runner = runner_field(allow_null=True, help_text="Null sets the sighting aside.")


NewSightings = bulk_of("sightings", NewSightingSerializer())
StoredSightings = bulk_of("sightings", SightingSerializer())


class Sightings(Readable):
    """One report of a bib at a place. It is never overwritten, and the same one is stored once."""

    serializer_class = SightingSerializer
    lookup_url_kwarg = "sighting_id"
    filters = SightingFilters

    def get_queryset(self) -> QuerySet[Sighting]:
        own = Q(runner__race=self.race) | Q(runner=None, place__in=self.places)
        return Sighting.objects.filter(own)

    def _record(self, reports: dict[str, dict[str, Any]]) -> list[Sighting]:
        """By the path of each report in the body."""
        checked = []
        for path, report in reports.items():
            with blamed_on(f"{path}bib"):
                checked.append(checked_sighting(self.race, source=Sighting.Source.API, **report))
        stored = store_sightings(self.race, checked)
        # A bib may be that of a runner in another race which visits the place.
        races = Race.objects.filter(runners__in={each.runner_id for each in stored}).distinct()
        self.require_every_race(races)
        return stored

    @takes(NewSightingSerializer, {201: SightingSerializer})
    def create(self, request: Any, **_: int) -> Response:
        """It becomes the split if there is none. An unknown bib waits for its runner."""
        (sighting,) = self._record({"": self.body(NewSightingSerializer)})
        return Response(SightingSerializer(sighting).data, 201)

    @operation("post", NewSightings, {201: StoredSightings}, detail=False)
    def bulk(self, request: Any, **_: int) -> Response:
        """All or nothing."""
        reports = enumerate(self.body(NewSightings)["sightings"])
        stored = self._record({f"sightings.{index}.": report for index, report in reports})
        return Response(StoredSightings({"sightings": stored}).data, 201)

    @operation("post", None, SightingSerializer)
    def choose(self, request: Any, **_: int) -> Response:
        """Make it the split, and set the others of its runner, point and side aside."""
        choose(self.race, sighting := self.get_object())
        return self.shown(sighting.pk)

    @operation("post", SettlementSerializer, SightingSerializer)
    def settle(self, request: Any, **_: int) -> Response:
        """Say whose sighting this is, where its bib is unknown."""
        sighting, runner = self.get_object(), self.body(SettlementSerializer)["runner"]
        settled = settle_waiting(self.race, self.get_queryset().filter(pk=sighting.pk), runner)
        if not settled and sighting.runner != runner:
            raise InputError("This sighting is settled already; correct the split instead.")
        return self.shown(sighting.pk)


class SplitSerializer(Row):
    bib = serializers.CharField(source="runner.bib", read_only=True)
    doubt = Named(Split.Doubt, read_only=True)

    class Meta:
        model = Split
        fields = [
            *("id", "runner", "bib", "point", "in_seconds", "out_seconds"),
            *("in_sighting", "out_sighting", "doubt", "confirmed"),
        ]
        read_only_fields = fields


class CorrectionSerializer(serializers.Serializer):
    runner = runner_field()
    point = point_field()
    in_seconds = Seconds(required=False, allow_null=True, help_text="Null clears it.")
    out_seconds = Seconds(required=False, allow_null=True, help_text="Null clears it.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs.keys() & {"in_seconds", "out_seconds"}:
            raise serializers.ValidationError({"in_seconds": ["Give this or out_seconds."]})
        return attrs


class SplitFilters(serializers.Serializer):
    runner = Id(required=False)
    point = Id(required=False)
    bib = serializers.CharField(source="runner__bib", required=False)
    doubt = Named(Split.Doubt, required=False)


class ExportQuery(serializers.Serializer):
    extension = serializers.ChoiceField(["csv", "xlsx"], default="csv")


Corrections = bulk_of("splits", CorrectionSerializer())


class Splits(Readable):
    """A runner's accepted time at a point, in seconds since that runner's start."""

    serializer_class = SplitSerializer
    lookup_url_kwarg = "split_id"
    filters = SplitFilters

    def get_queryset(self) -> QuerySet[Split]:
        return Split.objects.filter(point__race=self.race).prefetch_related("runner")

    def filter_queryset(self, queryset: Any) -> Any:
        # The same conditions, in the forms that let an index spare a walk through every split.
        wanted = self.query(SplitFilters) if self.action == "list" else {}
        if "runner__bib" in wanted:
            queryset = queryset.filter(
                runner__in=self.race.runners.filter(bib=wanted["runner__bib"])
            )
        if wanted.get("doubt"):
            queryset = queryset.filter(pk__in=doubted_splits(self.race))
        return super().filter_queryset(queryset)

    def writes_one_row(self) -> bool:
        return self.action == "create" or super().writes_one_row()

    def current_row(self) -> Any:
        if self.detail:
            return super().current_row()
        given = self.body(CorrectionSerializer)
        split = given["runner"].splits.filter(point=given["point"]).first()
        return split and self.shown(split.pk).data

    def _correct(self, corrections: list[dict[str, Any]]) -> None:
        # The last word on a time holds, however often the same rows are sent.
        wanted = {
            (given["runner"].pk, given["point"].pk, side): given[f"{side}_seconds"]
            for given in corrections
            for side in Side.values
            if f"{side}_seconds" in given
        }
        type_times(self.race, wanted, None)

    @takes(CorrectionSerializer, {200: SplitSerializer, 204: None})
    def create(self, request: Any, **_: int) -> Response:
        """Set a time as a person would, over any sighting. With no time left, the answer is 204."""
        self._correct([given := self.body(CorrectionSerializer)])
        split = given["runner"].splits.filter(point=given["point"]).first()
        return self.shown(split.pk) if split else Response(status=204)

    @operation("post", Corrections, {204: None}, detail=False)
    def bulk(self, request: Any, **_: int) -> Response:
        """All or nothing."""
        self._correct(self.body(Corrections)["splits"])
        return Response(status=204)

    @operation("post", None, SplitSerializer)
    def confirm(self, request: Any, **_: int) -> Response:
        """Clear its doubt for good."""
        confirm_split(split := self.get_object())
        return self.shown(split.pk)

    @operation("get", None, FILE, detail=False, query=ExportQuery)
    def export(self, request: Any, race_id: int) -> Any:
        """Every runner and split, as a timing file that can be imported again."""
        return exports.export(request, race_id, **self.query(ExportQuery))

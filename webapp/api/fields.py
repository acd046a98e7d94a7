"""Fields that accept only what both databases can store, and only what the caller may see."""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from webapp.footage.models import DOUBTS, LONGEST_RACE_SECONDS

MAX_BULK_ROWS = 1000
_DOUBT_TEXTS = dict(DOUBTS)


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=2**53, **options)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if isinstance(data, bool) or not math.isfinite(number):
            self.fail("invalid")
        return number


class Seconds(Number):
    def __init__(self, **options: Any) -> None:
        options.setdefault("min_value", 0)
        options.setdefault("max_value", LONGEST_RACE_SECONDS)
        super().__init__(**options)


class Instant(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        try:
            given = datetime.fromisoformat(value)
        except (TypeError, ValueError):
            given = None
        # Guessing a missing offset would shift every split by hours without a word.
        if given is None or given.tzinfo is None or not 1900 <= given.year <= 2200:
            raise serializers.ValidationError(
                "Give an ISO 8601 instant with its offset, such as 2024-06-29T05:00:00+02:00."
            )
        return super().to_internal_value(given)


@extend_schema_field(int)
class Visible(serializers.PrimaryKeyRelatedField):
    """The id of one of the things that `among` gives for the view."""

    def __init__(self, among: Callable[[Any], Any], **options: Any) -> None:
        self.among = among
        self.found: dict[int, Any] = {}
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> Any:
        # The rows of a bulk write mostly name the same few places or points.
        if (pk := Id().run_validation(data)) not in self.found:
            self.found[pk] = super().to_internal_value(pk)
        return self.found[pk]

    def get_queryset(self) -> QuerySet[Any]:
        return self.among(self.context["view"]).all()


def point_field(**options: Any) -> Visible:
    return Visible(lambda view: view.race.points, **options)


def runner_field(**options: Any) -> Visible:
    return Visible(lambda view: view.race.runners, **options)


def place_field(**options: Any) -> Visible:
    return Visible(lambda view: view.places, **options)


def maybe(field: type[serializers.Field], **options: Any) -> Any:
    """A value that the API gives and never takes, and that may be null."""
    return field(read_only=True, allow_null=True, **options)


class DoubtText(serializers.CharField):
    def to_representation(self, value: str) -> str:
        return str(_DOUBT_TEXTS.get(value, value))


class Row(serializers.ModelSerializer):
    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.FloatField: Number,
        models.DateTimeField: Instant,
        models.BigAutoField: serializers.IntegerField,
    }

    def get_validators(self) -> list[Any]:
        """Uniqueness is checked by the functions that the pages use too."""
        return []

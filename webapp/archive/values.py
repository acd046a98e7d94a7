"""What a field's value may be. The same types check a row on its way out and on its way in.

Ids, files and bytes differ between the database and the archive. A `Crossing`, given as pydantic's
context, turns them from one side's form into the other's.
"""

import math
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal, Protocol

from django.db import models
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    Strict,
    StrictBool,
    StrictInt,
    ValidationError,
    ValidationInfo,
    WrapValidator,
)

from webapp.archive.container import MAX_NESTING, quoted

LONGEST_TEXT = 100_000


class Crossing(Protocol):
    def reference(self, model: type[models.Model], value: Any) -> Any:
        """None for a row that stays behind."""

    def file(self, field: models.Field, value: Any) -> Any: ...

    def binary(self, value: Any, check: Callable[[bytes], object]) -> Any: ...


def text(max_length: int = LONGEST_TEXT) -> Any:
    # Postgres cannot store a NUL.
    return Annotated[str, Strict(), Field(max_length=max_length, pattern=r"^[^\x00]*$")]


def one_of(*values: Any) -> Any:
    return Literal[values]


# Any of these times, plus any of these numbers of seconds, is still a time.
Number = Annotated[float, Strict(), Field(ge=-1e10, le=1e10)]
Instant = Annotated[
    AwareDatetime, Field(ge=datetime(1000, 1, 1, tzinfo=UTC), le=datetime(4000, 1, 1, tzinfo=UTC))
]
Share = Annotated[float, Strict(), Field(ge=0, le=1)]
Count = Annotated[StrictInt, Field(ge=0, lt=2**31)]
# What a regressor gives, however wild.
Estimate = Annotated[float, Strict(), Field(ge=-1e30, le=1e30)]

# Checks a value and hands on the original, with its keys in their order and none dropped.
UNCHANGED = WrapValidator(lambda value, check: (check(value), value)[1])


def checked_by(check: Callable[[Any], object]) -> AfterValidator:
    return AfterValidator(lambda value: (check(value), value)[1])


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def reference(model: type[models.Model], is_needed: bool = False) -> Any:
    def cross(value: Any, info: ValidationInfo) -> Any:
        crossed = info.context.reference(model, value)  # type: ignore[union-attr]
        if crossed is None and is_needed:
            raise ValueError("it belongs to another race")
        return crossed

    return Annotated[Any, AfterValidator(cross)]


def binary(check: Callable[[bytes], object]) -> Any:
    return Annotated[Any, AfterValidator(lambda value, info: info.context.binary(value, check))]


def storable(value: Any, depth: int = 1) -> Any:
    """JSON that both databases take."""
    if isinstance(value, list | dict):
        require(depth <= MAX_NESTING, f"it is nested more than {MAX_NESTING} deep")
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            storable(part, depth + 1)
    elif isinstance(value, str):
        require("\0" not in value, "it holds a NUL")
    elif isinstance(value, float):
        require(math.isfinite(value), "it holds a number that is not finite")
    return value


def _plain_type(field: Any) -> Any:
    if field.is_relation:
        return reference(field.related_model, is_needed=not field.null)
    if field.choices:
        blank = [""] if field.blank and field.empty_strings_allowed else []
        return one_of(*(value for value, _ in field.choices), *blank)
    if isinstance(field, models.FileField):
        return Annotated[Any, AfterValidator(lambda value, info: info.context.file(field, value))]
    return {
        "BooleanField": StrictBool,
        "CharField": text(field.max_length),
        "DateField": date,
        "DateTimeField": Instant,
        "FloatField": Number,
        "PositiveBigIntegerField": Annotated[StrictInt, Field(ge=0, lt=2**53)],
        "PositiveIntegerField": Count,
        "PositiveSmallIntegerField": Annotated[StrictInt, Field(ge=0, lt=2**15)],
        "SmallIntegerField": Annotated[StrictInt, Field(gt=-(2**15), lt=2**15)],
        "TextField": text(),
    }[field.get_internal_type()]


def type_of(field: Any, shape: Any = None) -> Any:
    """What the column can hold, unless a shape says more. JSON and bytes must have one."""
    kind = shape or _plain_type(field)
    if isinstance(field, models.JSONField):
        kind = Annotated[kind, BeforeValidator(lambda value: storable(value))]
    return kind | None if field.null else kind


def in_words(error: ValueError) -> str:
    """The first fault, without the value, which may be huge or private."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors(include_input=False, include_url=False)[0]
    where = ".".join(map(str, first["loc"]))
    fault = first["msg"].removeprefix("Value error, ")[:200]
    return f"{quoted(where)}: {fault}" if where else fault

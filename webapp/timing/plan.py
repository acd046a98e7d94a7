"""What importing a file would do to one race. Making a plan stores nothing."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.db.models import Model

from ml.timing import Problem
from webapp.races.models import Race, RecordingPoint, Runner, Wave
from webapp.races.statuses import STATED_FIELDS
from webapp.races.wall_time import WALL_FIELDS, as_given

ALL = "all"
_PUBLIC_NAMES = {stored: name for name, stored in (STATED_FIELDS | WALL_FIELDS).items()} | {
    "wall_cutoff": "cutoff_seconds",
    "km_by_route": "km",
    "last_point_at_drop": "status",
}


@dataclass(frozen=True)
class Consent:
    """What the user allows a file to take away or bring back."""

    overwrite: frozenset[str] = frozenset()  # keys of conflicts, or ALL
    remove_missing: bool = False
    add_runners: bool = False  # to a race from which someone was erased
    emergency_phones: bool = False  # only an owner may allow it

    def allows(self, key: str) -> bool:
        return key in self.overwrite or ALL in self.overwrite


class Edit(NamedTuple):
    thing: Model
    field: str
    old: Any
    new: Any


class Conflict(NamedTuple):
    """The file differs from what a person typed or chose."""

    key: str
    runner: Runner | RecordingPoint
    subject: str
    typed: str
    in_file: str
    is_overwritten: bool


class Action(Enum):
    ADD = auto()
    REPLACE = auto()
    BESIDE = auto()  # kept beside a split from another source
    SET_ASIDE = auto()  # kept on record, since a person's correction stands
    REMOVE = auto()


class TimeChange(NamedTuple):
    action: Action
    runner: Runner
    point: RecordingPoint
    side: str
    seconds: float | None
    clock_time: datetime | None = None
    old_seconds: float | None = None
    wall_time: str = ""


@dataclass
class Plan:
    """Its objects already hold their new values, and those that are new are unsaved."""

    race: Race
    new_points: list[RecordingPoint] = field(default_factory=list)
    new_waves: list[Wave] = field(default_factory=list)
    new_runners: list[Runner] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    times: list[TimeChange] = field(default_factory=list)
    # The id and standing of each sighting that gives way.
    superseded: list[tuple[int, int]] = field(default_factory=list)
    # What a person had typed, and now gives way: the row, and the field's name.
    overwritten: list[tuple[Runner | RecordingPoint, str]] = field(default_factory=list)
    # Runners whose splits depend on more than this file's sightings.
    to_reconcile: set[int] = field(default_factory=set)
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unchanged_times: int = 0
    # Times from an earlier file where this one has none.
    missing_times: int = 0
    # Rows that would be new runners, in a race from which someone was erased.
    maybe_erased: int = 0
    # The emergency phones that the file has and the race lacks, and those of them that it takes.
    offered_phones: int = 0
    taken_phones: int = 0

    def change(self, thing: Model, name: str, new: Any) -> None:
        old = getattr(thing, name)
        if old != new:
            setattr(thing, name, new)
            if thing.pk:
                self.edits.append(Edit(thing, name, old, new))

    def change_start(self, thing: Model, name: str, start: datetime) -> None:
        """One with no zone is a time on the event's clocks."""
        given = as_given(name, start, self.race.event.zone)
        if not is_same_instant(getattr(thing, name), given[name]):
            for field_name, value in given.items():
                self.change(thing, field_name, value)

    @property
    def changes_anything(self) -> bool:
        return bool(
            self.new_points or self.new_waves or self.new_runners or self.edits or self.times
        )


def is_same_instant(one: datetime | None, other: datetime) -> bool:
    # Two times of different zones never compare equal in the hour that autumn repeats.
    return one is not None and abs(one.timestamp() - other.timestamp()) < 1e-3


def as_answered(start: datetime) -> datetime:
    """An answer without an offset comes in the event's zone, and is a time on its clocks."""
    return start.replace(tzinfo=None) if isinstance(start.tzinfo, ZoneInfo) else start


def public_name(stored_name: str) -> str:
    """As pages, and a row's `corrected_fields`, know a field."""
    return _PUBLIC_NAMES.get(stored_name, stored_name)

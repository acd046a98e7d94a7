"""What importing a file would do to one race. Making a plan stores nothing."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from django.db.models import Model

from ml.timing import Problem
from webapp.races.models import Race, RecordingPoint, Runner, Wave

ALL = "all"


@dataclass(frozen=True)
class Consent:
    """What the user allows a file to take away or bring back."""

    overwrite: frozenset[str] = frozenset()  # keys of conflicts, or ALL
    remove_missing: bool = False
    add_runners: bool = False  # to a race from which someone was erased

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
    runner: Runner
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
    # Runners whose splits depend on more than this file's sightings.
    to_reconcile: set[int] = field(default_factory=set)
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unchanged_times: int = 0
    # Times from an earlier file where this one has none.
    missing_times: int = 0
    # Rows that would be new runners, in a race from which someone was erased.
    maybe_erased: int = 0

    def change(self, thing: Model, name: str, new: Any) -> None:
        old = getattr(thing, name)
        if old != new:
            setattr(thing, name, new)
            if thing.pk:
                self.edits.append(Edit(thing, name, old, new))

    @property
    def changes_anything(self) -> bool:
        return bool(
            self.new_points or self.new_waves or self.new_runners or self.edits or self.times
        )

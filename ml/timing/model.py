"""What a timing file says, once it has been read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from ml.language import gettext


class Status(StrEnum):
    UNSTATED = ""
    FINISHED = "finished"
    DNF = "DNF"
    DNS = "DNS"
    DSQ = "DSQ"


class TimeKind(StrEnum):
    ELAPSED = "elapsed"
    CLOCK = "clock"
    LEG = "leg"


class Layout(StrEnum):
    WIDE = "wide"  # a row per runner, and a column or two per point
    LONG = "long"  # a row per passage
    LABELLED = "labelled"  # a row per runner, with each point's name in a cell beside its time
    ONE_STATION = "one_station"  # the times at one point, which the file does not name
    ENTRANTS = "entrants"
    COURSE = "course"


class Meaning(StrEnum):
    """What a column holds."""

    IGNORED = "ignored"
    BIB = "bib"
    NAME = "name"
    FIRST_NAME = "first_name"
    LAST_NAME = "last_name"
    STATUS = "status"
    DROPPED = "dropped"  # yes or no
    DROP_POINT = "drop_point"
    DROP_TIME = "drop_time"  # elapsed
    RANK = "rank"  # read only for a DNF, DNS or DSQ in place of a number
    RACE = "race"
    WAVE = "wave"
    START_TIME = "start_time"
    START_OFFSET = "start_offset"
    TIME_IN = "time_in"
    TIME_OUT = "time_out"
    TOTAL = "total"
    POINT = "point"  # the names of points
    SIDE = "side"  # the word "in" or "out"
    LAP = "lap"
    DATE = "date"
    DISTANCE = "distance"
    CUTOFF = "cutoff"
    CLIMB = "climb"
    ALTITUDE = "altitude"
    SEX = "sex"
    AGE = "age"
    BIRTH_YEAR = "birth_year"  # or a date of birth, of which only the year is kept
    CATEGORY = "category"
    CLUB = "club"
    COUNTRY = "country"
    EMERGENCY_PHONE = "emergency_phone"


NAMES = (Meaning.NAME, Meaning.FIRST_NAME, Meaning.LAST_NAME)
DETAILS = (
    *(Meaning.SEX, Meaning.AGE, Meaning.BIRTH_YEAR, Meaning.CATEGORY),
    *(Meaning.CLUB, Meaning.COUNTRY, Meaning.EMERGENCY_PHONE),
)


@dataclass(frozen=True, slots=True)
class Point:
    """A recording point. Names are unique: a second visit to "Hut" is "Hut (lap 2)"."""

    name: str
    km: float | None = None
    cutoff_seconds: float | None = None
    climb_m: float | None = None  # from the start
    altitude_m: float | None = None

    @property
    def place(self) -> str:
        return re.sub(r" \(lap \d+\)$", "", self.name)


class Given(NamedTuple):
    """A time as the file gave it. Rows and columns count from 1.

    `instant` is set for a clock time whose date is known. It is naive if the zone is not.
    """

    text: str
    row: int
    column: int
    instant: datetime | None = None


class Split(NamedTuple):
    """Seconds count from the runner's own start. A point with a single time has only `in`."""

    point: str
    in_seconds: float | None
    out_seconds: float | None = None
    in_given: Given | None = None
    out_given: Given | None = None


@dataclass(slots=True)
class Runner:
    """`splits` are in course order, and leave out points where the runner has no time.

    A start of the runner's own is `start_at` where its date is known, and otherwise
    `start_offset_seconds` after the gun. `total_seconds` is from a column of total times.
    """

    bib: str
    name: str = ""
    status: Status = Status.UNSTATED
    race: str = ""
    wave: str = ""
    start_at: datetime | None = None
    start_offset_seconds: float | None = None
    splits: Sequence[Split] = ()
    total_seconds: float | None = None
    drop_point: str = ""
    drop_seconds: float | None = None
    row: int = 0
    # By the value of each of `DETAILS` that the file gives. The sex is F, M or X.
    details: dict[str, str | int] = field(default_factory=dict)
    # That of the last of `splits`, for a runner who was read from a file.
    last_point: str = ""


@dataclass(frozen=True, slots=True)
class Column:
    """`header` is the column's key in `Answers.columns`. `point` is set for a point's times."""

    number: int
    header: str
    sample: tuple[str, ...]
    meaning: Meaning
    point: str = ""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something left out or assumed. `field` names the answer that changes it, if one does."""

    row: int | None
    column: int | None
    sentence: str
    field: str = ""

    def __str__(self) -> str:
        where = [gettext("row {row}").format(row=self.row)] if self.row else []
        where += (
            [
                gettext("column {column} ({letters})").format(
                    column=self.column, letters=column_letters(self.column)
                )
            ]
            if self.column
            else []
        )
        prefix = ", ".join(where)
        return f"{prefix[0].upper()}{prefix[1:]}: {self.sentence}" if where else self.sentence


@dataclass(frozen=True, slots=True)
class Question:
    """`field` names the answer that settles it. No `choices` means that it is typed in.

    For `wave_starts`, the choices are the waves or races that each need a start. For `columns`,
    they are the headers in doubt.
    """

    sentence: str
    field: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TimingFile:
    """While `questions` are open, the seconds are provisional or None: do not store them."""

    layout: Layout
    time_kind: TimeKind | None
    points: list[Point]
    runners: list[Runner]
    columns: list[Column]
    races: list[str]
    problems: list[Problem]
    questions: list[Question]
    # The header and the first rows as the file has them, by which to say what each column is.
    first_rows: list[list[str]] = field(default_factory=list)

    @property
    def left_out(self) -> list[str]:
        """The headers of the columns that have cells, none of which is kept."""
        unused = (Meaning.IGNORED, Meaning.RANK)
        headers = (each.header for each in self.columns if each.meaning in unused and each.sample)
        return list(dict.fromkeys(headers))


def column_letters(number: int) -> str:
    """A column's name in a spreadsheet: 1 is A and 27 is AA."""
    before, last = divmod(number - 1, 26)
    return (column_letters(before) if before else "") + chr(ord("A") + last)


def unnamed_header(number: int) -> str:
    return f"Column {column_letters(number)}"

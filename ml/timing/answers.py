"""What a user can say about a timing file, and the record of what still needs saying."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ml.errors import InputError
from ml.language import gettext
from ml.timing.model import Meaning, Problem, Question, TimeKind

CHOICES: dict[str, tuple[str, ...]] = {
    "time_kind": tuple(kind.value for kind in TimeKind),
    "short_times": ("h:mm", "mm:ss"),
    "number_unit": ("seconds", "minutes", "hours", "days", "h.mm", "m.ss", "hhmm", "milliseconds"),
    "date_order": ("day_first", "month_first"),
    "elapsed_from": ("gun", "own_start"),
    "repeats": ("first", "last", "laps"),
    "leading_zeros": ("same", "different"),
    "implausible": ("accept",),
    "shifted_rows": ("move", "keep"),
    "distance_unit": ("km", "miles", "metres"),
    "encoding": (
        *("utf-8", "cp1252", "mac_roman", "cp850", "cp1250", "cp1251", "cp1253", "cp1254"),
        *("cp1257", "cp932", "gb18030", "cp949"),
    ),
}


@dataclass(frozen=True)
class Answers:
    """Every field is optional, and an empty one leaves the matter to the evidence in the file."""

    start: datetime | None = None  # a naive one is in `time_zone`
    time_zone: str = ""  # an IANA name; without it a daylight-saving change goes unseen
    wave_starts: Mapping[str, datetime] = field(default_factory=dict)  # by wave, or by race
    time_kind: str = ""
    short_times: str = ""  # what 13:07 means
    number_unit: str = ""  # what 15.93 means
    date_order: str = ""
    elapsed_from: str = ""  # what elapsed times count from, where runners start late
    repeats: str = ""  # which time wins for a bib given twice, or "laps" to keep both
    distance_unit: str = ""
    encoding: str = ""  # of a text file
    sheet: str = ""
    race: str = ""  # read only this one
    point: str = ""  # where the times of a one-station file were taken
    days_later: int = 0  # whole days between the start and that station's first clock time
    columns: Mapping[str, str] = field(default_factory=dict)  # header -> Meaning
    point_names: Mapping[str, str] = field(default_factory=dict)  # name in the file -> name to use
    point_km: Mapping[str, float] = field(default_factory=dict)  # by name in the file, if known
    point_cutoff_seconds: Mapping[str, float] = field(default_factory=dict)  # likewise
    leading_zeros: str = ""  # whether 7 and 007 are one runner
    implausible: str = ""  # "accept" keeps a reading that no race could give
    shifted_rows: str = ""  # for rows whose times fit only if moved one column to the left

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            _require_one_of(getattr(self, name) or choices[0], choices, name.replace("_", " "))
        for meaning in self.columns.values():
            _require_one_of(meaning, tuple(Meaning), "a column's meaning")
        if self.time_zone:
            try:
                ZoneInfo(self.time_zone)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                raise InputError(
                    gettext(
                        '"{time_zone}" is not a time zone; use a name such as Europe/Paris.'
                    ).format(time_zone=self.time_zone)
                ) from None

    @property
    def zone(self) -> tzinfo | None:
        """The zone of the file's clock times."""
        if self.time_zone:
            return ZoneInfo(self.time_zone)
        starts = [self.start, *self.wave_starts.values()]
        return next((start.tzinfo for start in starts if start and start.tzinfo), None)

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=datetime.isoformat)

    @classmethod
    def from_json(cls, text: str) -> "Answers":
        stored = json.loads(text)
        values = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        if values.get("start"):
            values["start"] = datetime.fromisoformat(values["start"])
        values["wave_starts"] = {
            wave: datetime.fromisoformat(start)
            for wave, start in values.get("wave_starts", {}).items()
        }
        return cls(**values)


def _require_one_of(value: str, choices: tuple[str, ...], subject: str) -> None:
    if value not in choices:
        raise InputError(
            gettext('"{value}" is not a choice for {subject}; use {choices}.').format(
                value=value, subject=subject, choices=", ".join(choices)
            )
        )


@dataclass
class Findings:
    """Collects the problems and questions of one reading."""

    problems: list[Problem] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def report(self, row: int | None, column: int | None, sentence: str, answer: str = "") -> None:
        self.problems.append(Problem(row, column, sentence, answer))

    def ask(self, answer: str, sentence: str, choices: tuple[str, ...] = ()) -> None:
        """One answer settles every case of its kind, so only the first case is asked about."""
        if all(question.field != answer for question in self.questions):
            self.questions.append(Question(sentence, answer, choices or CHOICES.get(answer, ())))

"""The options with which a command answers questions about a timing file."""

import re
from argparse import ArgumentParser
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from ml.errors import InputError
from ml.files import read_bytes
from ml.timing import CHOICES, Answers, Meaning, Question, TimingFile, read_timing
from ml.timing.limits import MAX_BYTES
from ml.timing.wording import tidy

# The field of Answers -> what its option takes, unless that is a choice, and its help.
_OPTIONS = {
    "start": ("ISO", "when the race started, such as 2024-06-29T05:00"),
    "time_zone": ("ZONE", "the zone of clock times, such as Europe/Paris"),
    "wave_starts": ("NAME=ISO", "when a wave or race started"),
    "time_kind": ("", "what the times count from"),
    "short_times": ("", "what a time such as 13:07 means"),
    "number_unit": ("", "what a time such as 15.93 means"),
    "date_order": ("", "what a date such as 01/02/2024 means"),
    "elapsed_from": ("", "what the elapsed times of late starters count from"),
    "repeats": ("", "which time counts for a bib that is given twice"),
    "shifted_rows": ("", "what to do with times that stand one column too far to the right"),
    "leading_zeros": ("", "whether bibs such as 7 and 007 are one runner"),
    "implausible": ("", "keep a reading that no race could give"),
    "distance_unit": ("", "the unit of distances"),
    "encoding": ("", "the code page of a text file whose names come out garbled"),
    "sheet": ("NAME", "read only this sheet of a workbook"),
    "race": ("NAME", "read only this race"),
    "point": ("NAME", "where the times of a one-station file were taken"),
    "days_later": ("N", "whole days from the start to that station's first time"),
    "columns": ("HEADER=MEANING", f"what a column holds: {', '.join(Meaning)}"),
    "point_names": ("OLD=NEW", "another name for a point"),
}
_REPEATABLE = ("wave_starts", "columns", "point_names")
# Other names for fields, in a command that has an option of that name already.
Renamed = Mapping[str, str]
_USUAL: Renamed = {}


def option_for(field: str, renamed: Renamed = _USUAL) -> str:
    """The option that sets a field of Answers. A repeatable one sets one entry at a time."""
    name = field.removesuffix("s") if field in _REPEATABLE else renamed.get(field, field)
    return "--" + name.replace("_", "-")


def add_answer_options(
    parser: ArgumentParser, renamed: Renamed = _USUAL, for_each_file: Collection[str] = ()
) -> None:
    group = parser.add_argument_group("answers about the timing file")
    for field, (value, description) in _OPTIONS.items():
        group.add_argument(
            option_for(field, renamed),
            dest=renamed.get(field, field),
            action="append" if field in _REPEATABLE else "store",
            nargs="+" if field in for_each_file else None,
            type=int if field == "days_later" else str,
            choices=CHOICES.get(field),
            metavar=value or None,
            help=description,
        )


def read_timing_file(path: Path, options: dict[str, Any], renamed: Renamed = _USUAL) -> TimingFile:
    """Raises InputError with the first open question and the option that answers it."""
    answers = answers_of(options | {field: options[name] for field, name in renamed.items()})
    timing = read_timing(read_bytes(path, MAX_BYTES), answers, path.name)
    if timing.questions:
        question = timing.questions[0]
        rows = [_first_rows(timing)] if question.field in ("columns", "implausible") else []
        raise InputError("\n".join([_with_option(question, renamed), *rows]))
    return timing


def start_seconds(options: dict[str, Any]) -> list[int]:
    """The time of day of --start by the race's own clocks, if it is given."""
    answers = answers_of({name: options[name] for name in ("start", "time_zone")})
    if (start := answers.start) is None:
        return []
    start = start.astimezone(answers.zone) if start.tzinfo else start
    return [start.hour * 3600 + start.minute * 60 + start.second]


def _first_rows(timing: TimingFile) -> str:
    """A line for each column, so that a wide file fits a terminal."""
    headers, *rows = timing.first_rows
    width = max(map(len, headers))
    lines = [
        f"  {column.header:{width}}  {column.meaning:12}  "
        + " | ".join(tidy(row[column.number - 1])[:24] for row in rows)
        for column in timing.columns[: len(headers)]
    ]
    ending = f"--column HEADER=MEANING says what a column holds: {', '.join(Meaning)}."
    return "\n".join(["The columns, what each is read as, and their first cells:", *lines, ending])


def _with_option(question: Question, renamed: Renamed) -> str:
    value = _OPTIONS[question.field][0]
    if question.choices and question.field not in _REPEATABLE:
        value = "|".join(question.choices)
    option = option_for(question.field, renamed)
    return f"{question.sentence.removesuffix('?')} (answer with {option} {value})?"


def answers_of(options: dict[str, Any]) -> Answers:
    given = {field: options[field] for field in _OPTIONS if options.get(field)}
    for field in given.keys() & _REPEATABLE:
        if not all("=" in entry for entry in given[field]):
            raise InputError(f"{option_for(field)} takes {_OPTIONS[field][0]}.")
        given[field] = dict(entry.rsplit("=", 1) for entry in given[field])
    # ISO 8601 has no zone names, but its extension does: 2024-10-26T22:00[Europe/Paris].
    if zoned := re.fullmatch(r"(.+?)(?:\[(.+)\]| ([A-Za-z]+/\S+))", given.get("start", "")):
        given |= {"start": zoned[1], "time_zone": zoned[2] or zoned[3]}
    if "start" in given:
        given["start"] = _instant(given["start"])
    given["wave_starts"] = {
        name: _instant(text) for name, text in given.get("wave_starts", {}).items()
    }
    return Answers(**given)


def _instant(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f'"{text}" is not a date and time such as 2024-06-29T05:00.') from None

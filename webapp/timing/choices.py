"""What a user has said about a timing file, as text by key, so that a form or JSON can carry it.

A key is a field of `ml.timing.Answers`, or a kind and a name: `column:HEADER`, `race:LABEL`,
`start:LABEL`, `wave:NAME` or `point:LABEL/NAME`. LABEL is the file's name for a race, and is empty
where the file has only one.
"""

from collections.abc import Iterator
from datetime import datetime

from django.utils.translation import gettext, gettext_noop

from ml.errors import InputError
from ml.timing import CHOICES, Answers, TimingFile
from ml.timing.model import unnamed_header
from webapp.races.models import Race, RecordingPoint, TimingImport

Choices = dict[str, str]

# What becomes of a point or a race of the file, if it is not one that exists.
NEW, SKIP = "new", "skip"
PASTED_NAME = gettext_noop("Pasted text")

_OF_ONE_FILE = ("point", "days_later", "sheet", "encoding", "implausible", "shifted_rows")
# Stored on the race and its waves, where they can be edited.
_STARTS = ("start:", "wave:")
_IMPORTS_SEARCHED = 50
_MAX_DAYS_LATER = 365


def of_kind(choices: Choices, kind: str) -> dict[str, str]:
    prefix = f"{kind}:"
    return {key[len(prefix) :]: text for key, text in choices.items() if key.startswith(prefix)}


def instant(text: str, race: Race) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        time = None
    if time is None or not 1900 <= time.year <= 2200:
        raise InputError(
            gettext('"{text}" is not a date and time such as 2024-06-29T05:00.').format(text=text)
        )
    return time if time.tzinfo else time.replace(tzinfo=race.event.zone)


def answers_for(race: Race, choices: Choices) -> Answers:
    """The choices that the reader needs, on top of the starts that the race already has."""
    days_later = choices.get("days_later", "0")
    if not (days_later.isdecimal() and len(days_later) < 4 and int(days_later) <= _MAX_DAYS_LATER):
        raise InputError(
            gettext("Give the days since the start as a number up to {max_days_later}.").format(
                max_days_later=_MAX_DAYS_LATER
            )
        )
    waves = race.waves.all() if race.pk else []
    wave_starts = {wave.name: wave.start for wave in waves if wave.start}
    wave_starts |= {name: instant(text, race) for name, text in of_kind(choices, "wave").items()}
    zone = race.event.zone
    course = _course_by_name(race, choices)
    return Answers(
        start=race.start and race.start.astimezone(zone),
        time_zone=race.event.time_zone,
        wave_starts={name: start.astimezone(zone) for name, start in wave_starts.items()},
        days_later=int(days_later),
        columns=of_kind(choices, "column"),
        point_km={name: point.km for name, point in course.items() if point.km},
        point_cutoff_seconds={
            name: point.cutoff_seconds for name, point in course.items() if point.cutoff_seconds
        },
        **{key: choices[key] for key in (*CHOICES, "point", "sheet") if key in choices},  # type: ignore[arg-type]
    )


def _course_by_name(race: Race, choices: Choices) -> dict[str, RecordingPoint]:
    """By the file's name for a point where the user has given one, and else by its own names."""
    points = {str(point.pk): point for point in (race.points.all() if race.pk else [])}
    chosen = {key.partition("/")[2]: text for key, text in of_kind(choices, "point").items()}
    free = [point for pk, point in points.items() if pk not in chosen.values()]
    named = {name: point for point in free for name in point.former_names}
    named |= {point.name: point for point in free}
    named |= {name: points[pk] for name, pk in chosen.items() if pk in points}
    return {name: point for name, point in named.items() if chosen.get(name) not in (NEW, SKIP)}


def worth_remembering(choices: Choices) -> Choices:
    return {key: text for key, text in choices.items() if not key.startswith(_STARTS)}


def headers_of(timing: TimingFile) -> list[str]:
    return sorted({column.header for column in timing.columns})


def remembered(race: Race, file_name: str) -> Iterator[tuple[Choices, set[str]]]:
    """The latest choices for each shape of file that the race has had, with its headers."""
    shapes = []
    imports = TimingImport.objects.filter(race=race).order_by("-pk")
    for name, choices, headers in imports.values_list("file_name", "answers", "headers")[
        :_IMPORTS_SEARCHED
    ]:
        if headers not in shapes:
            shapes.append(headers)
            is_same_file = name == file_name != PASTED_NAME
            kept = {k: text for k, text in choices.items() if is_same_file or k not in _OF_ONE_FILE}
            if kept:
                yield kept, set(headers)


def is_same_shape(headers: set[str], timing: TimingFile) -> bool:
    """A timer's next export may have more points, but another timer's shares few headers."""
    found = set(headers_of(timing))
    if unnamed_header(1) in found and unnamed_header(2) in found:
        return headers == found  # without a header, only the width tells files apart
    return headers <= found or len(headers & found) >= 0.75 * len(headers | found)

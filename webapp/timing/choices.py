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
from webapp.races.models import Race, TimingImport

Choices = dict[str, str]

# What becomes of a point or a race of the file, if it is not one that exists.
NEW, SKIP = "new", "skip"
PASTED_NAME = gettext_noop("Pasted text")

_OF_ONE_FILE = ("point", "days_later", "sheet", "encoding")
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
    return Answers(
        start=race.start and race.start.astimezone(zone),
        time_zone=race.event.time_zone,
        wave_starts={name: start.astimezone(zone) for name, start in wave_starts.items()},
        days_later=int(days_later),
        columns=of_kind(choices, "column"),
        point_km=_point_km(race, choices),
        **{key: choices[key] for key in (*CHOICES, "point", "sheet") if key in choices},  # type: ignore[arg-type]
    )


def _point_km(race: Race, choices: Choices) -> dict[str, float]:
    """By each point's own name, and by the file's name for it where the user has given one."""
    points = race.points.all() if race.pk else []
    aliases = {pk: key.partition("/")[2] for key, pk in of_kind(choices, "point").items()}
    return {aliases.get(str(point.pk), point.name): point.km for point in points if point.km}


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
    return headers <= found or len(headers & found) >= 0.75 * len(headers | found)

"""Reading a timing file for a race: which race and which point each part of it is about."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain

from django.utils.translation import get_language, gettext

from ml.errors import InputError
from ml.timing import (
    CHOICES,
    Answers,
    Layout,
    Meaning,
    Problem,
    Question,
    TimingFile,
    read_timing,
)
from ml.timing.model import unnamed_header
from ml.timing.wording import are_different_names, fold, unpadded
from webapp.races.bulk import plain_rows
from webapp.races.models import NAME_LENGTH, Race, RecordingPoint
from webapp.timing.choices import (
    NEW,
    PASTED_NAME,
    SKIP,
    Choices,
    answers_for,
    instant,
    is_same_shape,
    remembered,
)
from webapp.timing.last_file import kept_reading


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    def read(self, answers: Answers) -> TimingFile:
        name = "" if self.name == PASTED_NAME else self.name
        key = name, answers.to_json(), get_language()
        return kept_reading(self.content, key, lambda: read_timing(self.content, answers, name))


@dataclass
class Part:
    """What the file says about one race, which is unsaved if it is new."""

    race: Race
    label: str
    timing: TimingFile
    answered_start: datetime | None
    course: list[RecordingPoint]
    # By the file's name for it. A new point is unsaved, and one that is left out is absent.
    points: dict[str, RecordingPoint] = field(default_factory=dict)

    def point_key(self, name: str) -> str:
        return f"point:{self.label}/{name}"


@dataclass
class Reading:
    """The `field` of each question is its key among the choices."""

    timing: TimingFile
    choices: Choices
    event_races: list[Race]
    races: dict[str, Race] = field(default_factory=dict)  # by label, without those left out
    parts: list[Part] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def recall_choices(race: Race, file: File) -> Choices:
    """What the user said about the last file of this shape."""
    for choices, headers in remembered(race, file.name):
        with suppress(InputError):
            if is_same_shape(headers, file.read(answers_for(race, choices))):
                return choices
    return {}


def read_for_race(race: Race, file: File, choices: Choices) -> Reading:
    # Fresh copies, since planning writes to them.
    event_races = list(race.event.races.order_by("pk"))
    race = next(each for each in event_races if each == race)
    start = _answered_start(race, "", choices)
    whole = file.read(_answers(race, start, choices))
    reading = Reading(whole, choices, event_races)
    if len(whole.races) > 1:
        _read_each_race(race, file, reading)
    else:
        _add_part(reading, Part(race, "", whole, start, list(race.points.all())))
        reading.problems += _about_another_race(race, whole, event_races)
    reading.problems = list(dict.fromkeys(reading.problems))
    reading.questions = list({each.field: each for each in reading.questions}.values())
    return reading


def _add_part(reading: Reading, part: Part) -> None:
    reading.parts.append(part)
    reading.problems += part.timing.problems
    questions = [
        q for q in part.timing.questions if q.field != "leading_zeros" or _has_new_twins(part)
    ]
    reading.questions += [each for question in questions for each in _keyed(question, part)]
    _match_points(part, reading)
    _match_padded_bibs(part, reading)


def _answered_start(race: Race, label: str, choices: Choices) -> datetime | None:
    text = choices.get(f"start:{label}")
    return instant(text, race) if text else None


def _answers(race: Race, start: datetime | None, choices: Choices) -> Answers:
    answers = answers_for(race, choices)
    return replace(answers, start=start or answers.start)


def _named(label: str, races: list[Race]) -> Race | None:
    return next((race for race in races if fold(race.name) == fold(label)), None)


def _about_another_race(race: Race, timing: TimingFile, races: list[Race]) -> list[Problem]:
    other = _named(timing.races[0], races) if timing.races else None
    if other and other != race:
        return [
            Problem(
                None,
                None,
                gettext("The file says that it is of {other}, but this is {race}.").format(
                    other=other, race=race
                ),
            )
        ]
    return []


def _read_each_race(race: Race, file: File, reading: Reading) -> None:
    by_id = {str(each.pk): each for each in reading.event_races}
    for label in reading.timing.races:
        chosen = reading.choices.get(f"race:{label}", "")
        if chosen == SKIP:
            continue
        if target := by_id.get(chosen) or _named(label, reading.event_races):
            reading.races[label] = target
        elif chosen == NEW:
            require_short(label, gettext("race"))
            reading.races[label] = Race(event=race.event, name=label)
        else:
            sentence = gettext("The file has several races: where does “{label}” go?").format(
                label=label
            )
            reading.questions.append(Question(sentence, f"race:{label}"))
    if reading.questions:
        return
    reading.problems += [
        Problem(
            runner.row,
            None,
            gettext("Bib {bib} is of no race, so it is left out.").format(bib=runner.bib),
        )
        for runner in reading.timing.runners
        if not runner.race
    ]
    for target in {id(each): each for each in reading.races.values()}.values():
        labels = [label for label, each in reading.races.items() if each is target]
        start = _answered_start(target, labels[0], reading.choices)
        timing = _read_races(file, labels, _answers(target, start, reading.choices))
        course = list(target.points.all()) if target.pk else []
        _add_part(reading, Part(target, labels[0], timing, start, course))


def _read_races(file: File, labels: list[str], answers: Answers) -> TimingFile:
    timing = file.read(replace(answers, race=labels[0] if len(labels) == 1 else ""))
    return replace(timing, runners=[each for each in timing.runners if each.race in labels])


def _keyed(question: Question, part: Part) -> list[Question]:
    if question.field == "start":
        about = f" ({part.label})" if part.label else ""
        return [Question(question.sentence + about, f"start:{part.label}")]
    if question.field == "wave_starts":
        return [
            Question(
                gettext("The file gives times of day: when did {name} start?").format(name=name),
                f"wave:{name}",
            )
            for name in question.choices
        ]
    return [question]


def _known_points(part: Part, choices: Choices) -> dict[str, RecordingPoint]:
    """By the user's choice, the same name, that but for case and accents, or a former name."""
    free = {str(point.pk): point for point in part.course}
    chosen = {p.name: choices.get(part.point_key(p.name), "") for p in part.timing.points}
    wanted = [name for name, choice in chosen.items() if choice != SKIP]
    known = {name: free.pop(chosen[name]) for name in wanted if chosen[name] in free}
    for likeness in (str, fold):
        by_name = {likeness(point.name): pk for pk, point in free.items()}
        for name in wanted:
            if name not in known and likeness(name) in by_name:
                known[name] = free.pop(by_name.pop(likeness(name)))
    by_former_name = {fold(name): pk for pk, point in free.items() for name in point.former_names}
    for name in wanted:
        if name not in known and by_former_name.get(fold(name)) in free:
            known[name] = free.pop(by_former_name[fold(name)])
    return known


def _match_points(part: Part, reading: Reading) -> None:
    """Any other point is new, unless that needs asking."""
    if any(question.field == "point" for question in part.timing.questions):
        return
    part.points = _known_points(part, reading.choices)
    taken_names = {point.name.casefold() for point in part.course}
    has_free_points = len(part.points) < len(part.course)
    for name in (point.name for point in part.timing.points):
        chosen = reading.choices.get(part.point_key(name))
        if name in part.points or chosen == SKIP:
            continue
        if name.casefold() in taken_names or (
            has_free_points and chosen != NEW and _is_vague(name, part)
        ):
            sentence = gettext("Which point of {race} is “{name}”?").format(
                race=part.race, name=name
            )
            free = (str(each.pk) for each in part.course if each not in part.points.values())
            reading.questions.append(Question(sentence, part.point_key(name), (*free, NEW, SKIP)))
        else:
            require_short(name, gettext("point"))
            part.points[name] = RecordingPoint(race=part.race, name=name)


def _is_vague(name: str, part: Part) -> bool:
    """Whether the name says little about where the times were taken, as "Time" or a file's does."""
    if part.timing.layout is Layout.ONE_STATION:
        return True
    columns = part.timing.columns
    if any(each.point == name for each in columns):
        return any(unnamed_header(each.number) == name for each in columns)
    has_totals = any(each.meaning is Meaning.TOTAL for each in columns)
    if part.timing.layout is Layout.WIDE:
        return has_totals
    return any(each.header == name and each.meaning is Meaning.TOTAL for each in columns)


def _has_new_twins(part: Part) -> bool:
    """A 7 and a 007 that the race already has as two runners need no question."""
    stored = set(part.race.runners.values_list("bib", flat=True)) if part.race.pk else set()
    counts = Counter(unpadded(runner.bib) for runner in part.timing.runners)
    bibs = (runner.bib for runner in part.timing.runners if runner.bib)
    return any(counts[unpadded(bib)] > 1 and bib not in stored for bib in bibs)


def _match_padded_bibs(part: Part, reading: Reading) -> None:
    """Asks whether the file's 007 is the race's 7, and if so gives it the race's spelling."""
    answer = reading.choices.get("leading_zeros")
    if answer == "different" or not part.race.pk:
        return
    wearers = part.race.runners.exclude(bib="").order_by()
    bibs = set(chain.from_iterable(plain_rows(wearers, "bib")))
    new = [runner for runner in part.timing.runners if runner.bib and runner.bib not in bibs]
    absent = bibs - {runner.bib for runner in part.timing.runners} if new else set()
    names = dict(plain_rows(wearers, "bib", "name")) if absent else {}
    spellings = {unpadded(bib): bib for bib in sorted(absent)}
    respelled = {}
    for runner in new:
        stored = spellings.get(unpadded(runner.bib))
        if stored and answer:
            respelled[id(runner)] = replace(runner, bib=stored)
        elif stored and not are_different_names(runner.name, names[stored]):
            sentence = gettext("Is bib {bib} in the file the same runner as {stored} in {race}?")
            sentence = sentence.format(bib=runner.bib, stored=stored, race=part.race)
            reading.questions.append(Question(sentence, "leading_zeros", CHOICES["leading_zeros"]))
            return
    if respelled:
        runners = [respelled.get(id(each), each) for each in part.timing.runners]
        part.timing = replace(part.timing, runners=runners)


def require_short(name: str, thing: str) -> None:
    if len(name) > NAME_LENGTH:
        raise InputError(
            gettext(
                "The {thing} “{name}…” has more than {name_length} characters in its "
                "name; shorten it in the file."
            ).format(thing=thing, name=name[:40], name_length=NAME_LENGTH)
        )

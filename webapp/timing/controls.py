"""The preview's form fields: one for each choice that the user can make about this file."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from django.template.defaultfilters import pluralize

from ml.timing import CHOICES, Layout, Meaning, TimeKind
from webapp.timing.choices import NEW, SKIP, Choices, of_kind
from webapp.timing.reading import Part, Reading

_PREFIX = "choice."
_LABELS = {
    "time_kind": "Kind of time",
    "short_times": "A time such as 13:07 is",
    "number_unit": "A time such as 15.93 is",
    "date_order": "01/02/2024 is",
    "elapsed_from": "Late starters' times count",
    "repeats": "For a bib given twice",
    "distance_unit": "Distances are in",
    "encoding": "The text was saved as",
}
WORDS = {
    "elapsed": "Time since the start",
    "clock": "Time of day",
    "leg": "Time since the point before",
    "h:mm": "Hours and minutes",
    "mm:ss": "Minutes and seconds",
    "h.mm": "Hours, a dot, then minutes",
    "hhmm": "A time of day such as 0830",
    "day_first": "1 February",
    "month_first": "2 January",
    "gun": "From the gun",
    "own_start": "From their own start",
    "first": "Keep the first time",
    "last": "Keep the last time",
    "laps": "Keep both, as laps",
    "km": "Kilometres",
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European (Windows)",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
    Meaning.DROP_POINT: "Point where they dropped out",
    Meaning.DROP_TIME: "Race time when they dropped out",
    Meaning.IGNORED: "Not used",
    Meaning.DROPPED: "Dropped out (yes or no)",
    Meaning.START_OFFSET: "Start, after the gun",
    Meaning.TOTAL: "Finish time",
    Meaning.POINT: "Name of the point",
    Meaning.SIDE: "In or out",
    Meaning.CUTOFF: "Cut-off",
}


@dataclass
class Control:
    key: str
    label: str
    type: str = "select"  # or the type of an input
    options: list[tuple[str, str]] = field(default_factory=list)
    automatic: str = "As the file suggests"  # what leaving it empty means
    note: str = ""
    value: str = ""

    @property
    def name(self) -> str:
        # Browsers alter quotes and line breaks in a field's name.
        return _PREFIX + quote(self.key, safe="")


def posted_choices(form: Mapping[str, object]) -> Choices:
    texts = {
        unquote(name.removeprefix(_PREFIX)): str(form[name]).strip()
        for name in form
        if name.startswith(_PREFIX)
    }
    return {key: text for key, text in texts.items() if text and "\0" not in key + text}


def in_words(value: str) -> str:
    return WORDS.get(value) or value.replace("_", " ").capitalize()


def controls(reading: Reading, choices: Choices) -> dict[str, list[Control]]:
    """By section of the page. One that settles a question or a problem stands beside that."""
    sections = {
        "times": list(_about_times(reading, choices)),
        "races": list(_about_races(reading)),
        "points": [each for part in reading.parts for each in _about_points(part, choices)],
        "columns": list(_about_columns(reading)),
    }
    asked = {question.field: question.sentence for question in reading.questions}
    placed = {problem.field: "problems" for problem in reading.problems}
    placed |= dict.fromkeys(asked, "questions")
    grouped: dict[str, list[Control]] = {name: [] for name in (*sections, "questions", "problems")}
    for section, own in sections.items():
        for control in own:
            control.value = choices.get(control.key, "")
            if control.key in asked:
                control.label, control.automatic = asked[control.key], "Choose…"
            grouped[placed.get(control.key, section)].append(control)
    return grouped


def _about_times(reading: Reading, choices: Choices) -> Iterator[Control]:
    timing = reading.parts[0].timing if reading.parts else reading.timing
    asked = {question.field: question for question in reading.questions}
    for key, values in CHOICES.items():
        control = Control(key, _LABELS[key], options=[(each, in_words(each)) for each in values])
        if key == "time_kind" and timing.time_kind and key not in choices:
            control.automatic = in_words(timing.time_kind)
        yield control
    if "sheet" in asked or "sheet" in choices:
        names = asked["sheet"].choices if "sheet" in asked else [choices["sheet"]]
        yield Control("sheet", "Sheet", options=[(n, n) for n in names], automatic="Another…")
    mentioned = {*asked, *choices, *(problem.field for problem in reading.problems)}
    if "point" in mentioned:
        names = [point.name for part in reading.parts for point in part.course]
        yield Control("point", "The times were taken at", "text", [(n, n) for n in names])
    if "days_later" in mentioned or timing.layout is Layout.ONE_STATION:
        yield Control("days_later", "Whole days from the start to the first time", "number")
    for part in reading.parts:
        key = f"start:{part.label}"
        if key in mentioned or (part.timing.time_kind is TimeKind.CLOCK and not part.race.start):
            yield _start(key, part.race.name, reading)
    for name in sorted(of_kind(dict.fromkeys(mentioned, ""), "wave")):
        yield _start(f"wave:{name}", name, reading)


def _start(key: str, name: str, reading: Reading) -> Control:
    zone = reading.event_races[0].event.time_zone
    return Control(key, f"Start of {name}", "datetime-local", note=f"Local time in {zone}.")


def _about_races(reading: Reading) -> Iterator[Control]:
    options = [(str(race.pk), race.name) for race in reading.event_races]
    options += [(NEW, "A new race of this event"), (SKIP, "Leave it out")]
    counts = Counter(runner.race for runner in reading.timing.runners)
    for label in reading.timing.races if len(reading.timing.races) > 1 else ():
        control = Control(f"race:{label}", label, options=options, automatic="By its name")
        control.note = f"{counts[label]:,} runner{pluralize(counts[label])}"
        if control.key not in reading.choices and label in reading.races:
            control.automatic = reading.races[label].name
        yield control


def _about_points(part: Part, choices: Choices) -> Iterator[Control]:
    taken = {point.pk for point in part.points.values()}
    free = [(str(point.pk), point.name) for point in part.course if point.pk not in taken]
    for given in part.timing.points:
        point = part.points.get(given.name)
        own = [(str(point.pk), point.name)] if point and point.pk else []
        is_chosen = part.point_key(given.name) in choices
        yield Control(
            part.point_key(given.name),
            given.name,
            options=[*own, *free, (NEW, "A new point"), (SKIP, "Leave it out")],
            automatic="By its name" if is_chosen else own[0][1] if own else "A new point",
            note=part.label,
        )


def _about_columns(reading: Reading) -> Iterator[Control]:
    options = [(meaning.value, in_words(meaning)) for meaning in Meaning]
    for column in {each.header: each for each in reading.timing.columns}.values():
        control = Control(f"column:{column.header}", column.header, options=options)
        control.note = ", ".join(column.sample[:3])
        if control.key not in reading.choices:
            control.automatic = in_words(column.meaning)
        yield control

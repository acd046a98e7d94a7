"""The preview's form fields: one for each choice that the user can make about this file."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from django.utils.translation import gettext, gettext_lazy, ngettext

from ml.timing import CHOICES, Layout, Meaning, TimeKind
from webapp.timing.choices import NEW, SKIP, Choices, of_kind
from webapp.timing.reading import Part, Reading

_PREFIX = "choice."
_LABELS = {
    "time_kind": gettext_lazy("Kind of time"),
    "short_times": gettext_lazy("A time such as 13:07 is"),
    "number_unit": gettext_lazy("A time such as 15.93 is"),
    "date_order": gettext_lazy("01/02/2024 is"),
    "elapsed_from": gettext_lazy("Late starters' times count"),
    "repeats": gettext_lazy("For a bib given twice"),
    "leading_zeros": gettext_lazy("Bibs such as 7 and 007 are"),
    "implausible": gettext_lazy("Times that no race could give"),
    "shifted_rows": gettext_lazy("Times that stand one column too far to the right"),
    "distance_unit": gettext_lazy("Distances are in"),
    "encoding": gettext_lazy("The text was saved as"),
}
WORDS = {
    "elapsed": gettext_lazy("Time since the start"),
    "clock": gettext_lazy("Time of day"),
    "leg": gettext_lazy("Time since the point before"),
    "h:mm": gettext_lazy("Hours and minutes"),
    "mm:ss": gettext_lazy("Minutes and seconds"),
    "h.mm": gettext_lazy("Hours, a dot, then minutes"),
    "m.ss": gettext_lazy("Minutes, a dot, then seconds"),
    "hhmm": gettext_lazy("A time of day such as 0830"),
    "day_first": gettext_lazy("1 February"),
    "month_first": gettext_lazy("2 January"),
    "gun": gettext_lazy("From the gun"),
    "own_start": gettext_lazy("From their own start"),
    "first": gettext_lazy("Keep the first time"),
    "last": gettext_lazy("Keep the last time"),
    "laps": gettext_lazy("Keep both, as laps"),
    "same": gettext_lazy("The same runner"),
    "different": gettext_lazy("Two runners"),
    "accept": gettext_lazy("They are right: keep them as read"),
    "move": gettext_lazy("Move them left"),
    "keep": gettext_lazy("Leave them"),
    "km": gettext_lazy("Kilometres"),
    "utf-8": gettext_lazy("Unicode (UTF-8)"),
    "cp1252": gettext_lazy("Western European (Windows)"),
    "mac_roman": gettext_lazy("Western European (Mac)"),
    "cp850": gettext_lazy("Western European (DOS)"),
    "cp1250": gettext_lazy("Central European"),
    "cp1251": gettext_lazy("Cyrillic"),
    "cp1253": gettext_lazy("Greek"),
    "cp1254": gettext_lazy("Turkish"),
    "cp1257": gettext_lazy("Baltic"),
    "cp932": gettext_lazy("Japanese"),
    "gb18030": gettext_lazy("Chinese"),
    "cp949": gettext_lazy("Korean"),
    Meaning.DROP_POINT: gettext_lazy("Point where they dropped out"),
    Meaning.DROP_TIME: gettext_lazy("Race time when they dropped out"),
    Meaning.IGNORED: gettext_lazy("Not used"),
    Meaning.DROPPED: gettext_lazy("Dropped out (yes or no)"),
    Meaning.START_OFFSET: gettext_lazy("Start, after the gun"),
    Meaning.TOTAL: gettext_lazy("Finish time"),
    Meaning.POINT: gettext_lazy("Name of the point"),
    Meaning.SIDE: gettext_lazy("In or out"),
    Meaning.CUTOFF: gettext_lazy("Cut-off"),
    "milliseconds": gettext_lazy("Milliseconds"),
    "seconds": gettext_lazy("Seconds"),
    "minutes": gettext_lazy("Minutes"),
    "hours": gettext_lazy("Hours"),
    "days": gettext_lazy("Days"),
    "miles": gettext_lazy("Miles"),
    "metres": gettext_lazy("Metres"),
    Meaning.BIB: gettext_lazy("Bib"),
    Meaning.NAME: gettext_lazy("Name"),
    Meaning.FIRST_NAME: gettext_lazy("First name"),
    Meaning.LAST_NAME: gettext_lazy("Last name"),
    Meaning.STATUS: gettext_lazy("Status"),
    Meaning.RANK: gettext_lazy("Rank"),
    Meaning.RACE: gettext_lazy("Race"),
    Meaning.WAVE: gettext_lazy("Wave"),
    Meaning.START_TIME: gettext_lazy("Start time"),
    Meaning.TIME_IN: gettext_lazy("Time in"),
    Meaning.TIME_OUT: gettext_lazy("Time out"),
    Meaning.LAP: gettext_lazy("Lap"),
    Meaning.DATE: gettext_lazy("Date"),
    Meaning.DISTANCE: gettext_lazy("Distance"),
    Meaning.SEX: gettext_lazy("Sex"),
    Meaning.AGE: gettext_lazy("Age"),
    Meaning.BIRTH_YEAR: gettext_lazy("Year or date of birth"),
    Meaning.CATEGORY: gettext_lazy("Category"),
    Meaning.CLUB: gettext_lazy("Club"),
    Meaning.COUNTRY: gettext_lazy("Country"),
    Meaning.EMERGENCY_PHONE: gettext_lazy("Emergency phone"),
    Meaning.CLIMB: gettext_lazy("Climb"),
    Meaning.ALTITUDE: gettext_lazy("Altitude"),
}


@dataclass
class Control:
    key: str
    label: str
    type: str = "select"  # or the type of an input
    options: list[tuple[str, str]] = field(default_factory=list)
    # What leaving it empty means.
    automatic: str = field(default_factory=lambda: gettext("As the file suggests"))
    note: str = ""
    value: str = ""
    cells: list[str] = field(default_factory=list)  # the first of a column
    is_in_doubt: bool = False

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
    return str(WORDS[value])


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
                control.label, control.automatic = asked[control.key], gettext("Choose…")
            grouped[placed.get(control.key, section)].append(control)
    return grouped


def _about_times(reading: Reading, choices: Choices) -> Iterator[Control]:
    timing = reading.parts[0].timing if reading.parts else reading.timing
    asked = {question.field: question for question in reading.questions}
    mentioned = {*asked, *choices, *(problem.field for problem in reading.problems)}
    for key, values in CHOICES.items():
        if key in ("leading_zeros", "implausible", "shifted_rows") and key not in mentioned:
            continue
        control = Control(
            key, str(_LABELS[key]), options=[(each, in_words(each)) for each in values]
        )
        if key == "time_kind" and timing.time_kind and key not in choices:
            control.automatic = in_words(timing.time_kind)
        yield control
    if "sheet" in asked or "sheet" in choices:
        names = asked["sheet"].choices if "sheet" in asked else [choices["sheet"]]
        yield Control(
            "sheet",
            gettext("Sheet"),
            options=[(n, n) for n in names],
            automatic=gettext("Another…"),
        )
    if "point" in mentioned:
        names = [point.name for part in reading.parts for point in part.course]
        yield Control("point", gettext("The times were taken at"), "text", [(n, n) for n in names])
    if "days_later" in mentioned or timing.layout is Layout.ONE_STATION:
        yield Control(
            "days_later", gettext("Whole days from the start to the first time"), "number"
        )
    for part in reading.parts:
        key = f"start:{part.label}"
        if key in mentioned or (part.timing.time_kind is TimeKind.CLOCK and not part.race.start):
            yield _start(key, part.race.name, reading)
    for name in sorted(of_kind(dict.fromkeys(mentioned, ""), "wave")):
        yield _start(f"wave:{name}", name, reading)


def _start(key: str, name: str, reading: Reading) -> Control:
    zone = reading.event_races[0].event.time_zone
    return Control(
        key,
        gettext("Start of {name}").format(name=name),
        "datetime-local",
        note=gettext("Local time in {zone}.").format(zone=zone),
    )


def _about_races(reading: Reading) -> Iterator[Control]:
    options = [(str(race.pk), race.name) for race in reading.event_races]
    options += [(NEW, gettext("A new race of this event")), (SKIP, gettext("Leave it out"))]
    counts = Counter(runner.race for runner in reading.timing.runners)
    for label in reading.timing.races if len(reading.timing.races) > 1 else ():
        control = Control(f"race:{label}", label, options=options, automatic=gettext("By its name"))
        control.note = ngettext("{count:,} runner", "{count:,} runners", counts[label]).format(
            count=counts[label]
        )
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
            options=[*own, *free, (NEW, gettext("A new point")), (SKIP, gettext("Leave it out"))],
            automatic=gettext("By its name")
            if is_chosen
            else own[0][1]
            if own
            else gettext("A new point"),
            note=part.label,
        )


def _about_columns(reading: Reading) -> Iterator[Control]:
    options = [(meaning.value, in_words(meaning)) for meaning in Meaning]
    doubted = {
        name for each in reading.questions if each.field == "columns" for name in each.choices
    }
    headers, *rows = reading.timing.first_rows
    cells = dict(zip(headers, map(list, zip(*rows, strict=True)), strict=False))
    timing = reading.parts[0].timing if len(reading.parts) == 1 else reading.timing
    for column in {each.header: each for each in timing.columns}.values():
        control = Control(f"column:{column.header}", column.header, options=options)
        control.cells = cells.get(column.header) or list(column.sample)
        control.is_in_doubt = column.header in doubted
        if control.is_in_doubt:
            control.automatic = gettext("Choose…")
        elif control.key not in reading.choices:
            control.automatic = in_words(column.meaning)
        yield control

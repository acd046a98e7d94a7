"""Reads a timing file from its bytes to its runners."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import chain, compress
from pathlib import PurePath

from ml.errors import InputError
from ml.language import gettext
from ml.timing import judging, limits, vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.column_questions import (
    ask_about_editions,
    ask_about_shifted_headers,
    knows_the_runners,
    report_unused_times,
)
from ml.timing.column_values import spread
from ml.timing.columns import understand_columns
from ml.timing.derived_columns import derived_stations
from ml.timing.details import column_to_show, rows_to_show
from ml.timing.drops import read_drops
from ml.timing.entrants import cells_of, column_of
from ml.timing.grid import read_sheets
from ml.timing.layouts import read_table
from ml.timing.model import (
    DETAILS,
    Column,
    Layout,
    Meaning,
    Point,
    Problem,
    Question,
    TimeKind,
    TimingFile,
)
from ml.timing.notation import cell_parser
from ml.timing.passages import merged_order
from ml.timing.point_columns import SIDES
from ml.timing.sections import Section, told_meaning
from ml.timing.shifted_rows import moved_back, shifted_rows
from ml.timing.splits import read_points, read_splits
from ml.timing.table import ReadTime, Table
from ml.timing.table_choice import choose_parts

_NO_ANSWERS = Answers()
_DATED_MEANINGS = (*SIDES, Meaning.TOTAL, Meaning.START_TIME, Meaning.DATE, Meaning.CUTOFF)
_OF_A_COURSE = {Meaning.CUTOFF, Meaning.CLIMB, Meaning.ALTITUDE}
_JUDGED_RUNNERS = 100
_SAMPLED_ROWS = 2000
_FIRST_ROWS = 5


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """The collector would keep rescanning a million new splits, none of which is garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@without_cycle_collection()
def read_timing(data: bytes, answers: Answers = _NO_ANSWERS, filename: str = "") -> TimingFile:
    """Raises InputError for a file that no answer could make readable.

    The format is told from the bytes. `filename` only names the point of a one-station file.
    """
    findings = Findings()
    sheets = read_sheets(data, answers.encoding)
    parts = choose_parts(sheets, answers, findings)
    has_titles = len({title for section, _ in parts for title in set(section.titles)}) > 1
    row_races = [_row_races(section, columns, has_titles) for section, columns in parts]
    races = [race for race in dict.fromkeys(chain(*row_races)) if race]
    if races and answers.race and answers.race not in races:
        raise InputError(
            gettext('The file has no race "{race}"; it has {races}.').format(
                race=answers.race, races=", ".join(races)
            )
        )
    readings = []
    for (section, columns), section_races in zip(parts, row_races, strict=True):
        if races and answers.race:
            section = _only_rows(section, [race == answers.race for race in section_races])
            section_races = [answers.race] * len(section.rows)
        if section.rows or len(parts) == 1:
            readings.append(
                _judged_reading(section, columns, section_races, filename, answers, findings)
            )
    points: dict[str, Point] = {}
    for point in chain(*(reading.points for reading in readings)):
        points.setdefault(point.name, point)
    order = merged_order([point.name for point in reading.points] for reading in readings)
    runners = [runner for reading in readings for runner in reading.runners]
    if sheets[0].is_code_page_guessed:
        _report_garbled(chain(points, (runner.name for runner in runners)), findings)
    first, first_columns = parts[0]
    return replace(
        readings[0],
        points=[points[name] for name in order],
        runners=runners,
        columns=[column_to_show(each) for reading in readings for each in reading.columns],
        races=races,
        problems=sorted(findings.problems, key=lambda each: (each.row or 0, each.column or 0)),
        questions=findings.questions,
        first_rows=[first.headers, *rows_to_show(first.rows[:_FIRST_ROWS], first_columns)],
    )


def _report_garbled(names: Iterable[str], findings: Findings) -> None:
    if name := next(filter(wording.looks_garbled, names), None):
        sentence = gettext(
            '"{name}" looks garbled, so the text may be in another code page.'
        ).format(name=name[:60])
        findings.report(None, None, sentence, "encoding")


def _row_races(section: Section, columns: list[Column], has_titles: bool) -> Sequence[str]:
    if has_titles and not column_of(columns, Meaning.RACE):
        return section.titles
    return list(map(cache(wording.tidy), cells_of(section, columns, Meaning.RACE)))


def _only_rows(section: Section, wanted: list[bool]) -> Section:
    return replace(
        section,
        rows=list(compress(section.rows, wanted)),
        row_numbers=list(compress(section.row_numbers, wanted)),
        titles=list(compress(section.titles, wanted)),
    )


def _judged_reading(
    section: Section,
    columns: list[Column],
    races: Sequence[str],
    filename: str,
    answers: Answers,
    findings: Findings,
) -> TimingFile:
    """The likeliest reading if a race could give it, else the only such one, else a question."""
    if not knows_the_runners(section, columns, answers, findings):
        return TimingFile(Layout.WIDE, None, [], [], columns, [], [], [])
    dated = (
        spread(section.columns[each.number - 1], _SAMPLED_ROWS)
        for each in columns
        if each.meaning in _DATED_MEANINGS
    )
    about_dates = Findings()
    parse = cell_parser(list(filter(None, dict.fromkeys(chain(*dated)))), answers, about_dates)

    def attempt(told: Answers) -> tuple[TimingFile, judging.Doubt | None]:
        own = Findings(list(about_dates.problems), list(about_dates.questions))
        timing = _read_part(section, columns, races, filename, parse, told, own)
        if section.is_own_export:
            return timing, None
        course = judging.with_stored_course(timing.points, answers)
        doubt = judging.doubt_about(list(spread(timing.runners, _JUDGED_RUNNERS)), course)
        if not doubt:
            judging.report_too_fast(timing.runners, course, own)
        return timing, doubt

    timing, doubt = attempt(answers)
    if shifted := _rows_to_move(timing, section, answers, findings):
        section = moved_back(section, shifted)
        columns = understand_columns(section, answers)
        timing, doubt = attempt(answers)
    if doubt and answers.implausible:
        timing.problems.append(Problem(None, None, doubt.sentence, "implausible"))
    elif doubt and not timing.questions:
        # Any times at all go forward as legs, so that alone shows nothing.
        is_open = not answers.time_kind and doubt.fault is not judging.Fault.BACKWARDS
        kinds = [kind for kind in TimeKind if is_open and kind is not timing.time_kind]
        others = [attempt(replace(answers, time_kind=kind)) for kind in kinds]
        # A reading that leaves the times out has no faults, and no merit.
        kept = [each for each in others if _split_count(each[0]) >= 0.9 * _split_count(timing)]
        passing = [other for other, own in kept if not own and not other.questions]
        if len(passing) == 1 and not any(other.questions for other, _ in others):
            timing = passing[0]
            sentence = gettext(
                "The times are read in the only way that fits the course and the totals."
            )
            timing.problems.append(Problem(None, None, sentence, "time_kind"))
        else:
            sentence = gettext("{doubt} Is a column or the kind of time misread, or is this right?")
            timing.questions.append(
                Question(sentence.format(doubt=doubt.sentence), "implausible", ("accept",))
            )
    findings.problems += timing.problems
    for question in timing.questions:
        findings.ask(question.field, question.sentence, question.choices)
    return timing


def _split_count(timing: TimingFile) -> int:
    return sum(len(runner.splits) for runner in timing.runners)


def _rows_to_move(
    timing: TimingFile, section: Section, answers: Answers, findings: Findings
) -> dict[int, int]:
    """Only the user can tell a shifted row from a runner who was missed at the first point."""
    is_open = answers.shifted_rows != "keep" and not (timing.questions or section.is_own_export)
    shifted = shifted_rows(timing.runners) if is_open and timing.layout is Layout.WIDE else {}
    if shifted and not answers.shifted_rows:
        sentence = gettext(
            "The times in row {rows} seem to stand one column too far to the right, as after a "
            "comma in a name: should they be moved?"
        )
        findings.ask("shifted_rows", sentence.format(rows=", ".join(map(str, shifted))))
        return {}
    for row, column in shifted.items():
        sentence = gettext("The row's times are moved one column to the left.")
        findings.report(row, column, sentence, "shifted_rows")
    return shifted


def _read_part(
    section: Section,
    columns: list[Column],
    races: Sequence[str],
    filename: str,
    parse: ReadTime,
    answers: Answers,
    findings: Findings,
) -> TimingFile:
    ask_about_editions(section, columns, answers, findings)
    table = read_table(section, columns, races, parse, answers, findings)
    limits.require_at_most(limits.MAX_POINTS, len(table.stations), gettext("points"))
    limits.require_at_most(
        limits.MAX_CELLS, len(table.stations) * len(table.runners), gettext("splits")
    )
    columns = _without_unused(columns, table, parse, answers)
    report_unused_times(columns, answers, findings)
    ask_about_shifted_headers(section, columns, answers, findings)
    _name_unnamed_place(table, columns, filename, answers, findings)
    kind = None if table.layout is Layout.COURSE else read_splits(table, parse, answers, findings)
    points = read_points(table, kind, parse, answers, findings)
    read_drops(table, section, columns, findings)
    if answers.race and any(races):
        points = _without_bypassed(points, table)
    return TimingFile(
        table.layout,
        kind,
        points,
        table.runners,
        columns,
        [],
        findings.problems,
        findings.questions,
    )


def _without_unused(
    columns: list[Column], table: Table, parse: ReadTime, answers: Answers
) -> list[Column]:
    """Takes derived times out of the table, and marks each column that is not read as ignored."""
    unused = set()
    if (
        table.layout is Layout.WIDE
        and not table.is_own_export
        and answers.time_kind != TimeKind.LEG
    ):
        for station in derived_stations(table, parse):
            if not (told_meaning(station.header, answers) or station.name in answers.point_km):
                table.stations.remove(station)
                unused.add(station.column)
    has_a_row_per_passage = table.layout in (Layout.LONG, Layout.ONE_STATION)
    idle = {Meaning.DATE, Meaning.SIDE, Meaning.DISTANCE} if not has_a_row_per_passage else set()
    idle = set() if table.layout is Layout.COURSE else idle | _OF_A_COURSE
    for column in columns:
        is_spare = column.meaning is Meaning.TOTAL and table.total.column not in (0, column.number)
        if is_spare or column.meaning in idle:
            unused.add(column.number)
    return [
        replace(each, meaning=Meaning.IGNORED, point="") if each.number in unused else each
        for each in columns
    ]


def _without_bypassed(points: list[Point], table: Table) -> list[Point]:
    """In a table of several races, a point that all of one race went past is another race's."""
    visited = {station.name for station in table.stations if station.ins or station.outs}
    last = max((place for place, point in enumerate(points) if point.name in visited), default=0)
    return [each for each in points[:last] if each.name in visited] + points[last:]


def _name_unnamed_place(
    table: Table, columns: list[Column], filename: str, answers: Answers, findings: Findings
) -> None:
    unnamed = [station for station in table.stations if not station.name]
    # Nothing but bibs under a plain "Time" may be any station's list as well as the finish's.
    meanings = {column.meaning for column in columns if column.sample} - {Meaning.IGNORED, *DETAILS}
    if meanings == {Meaning.BIB, Meaning.TOTAL} and table.layout is Layout.WIDE:
        is_plain = vocabulary.TIME_WORDS.issuperset(wording.words(table.total.header))
        table.may_be_a_station = is_plain and not told_meaning(table.total.header, answers)
        if table.may_be_a_station and PurePath(filename).stem.strip():
            unnamed = [table.total]
    name = answers.point or "Lap"
    if not answers.point and len(unnamed) == 1:
        name = wording.tidy(PurePath(filename).stem)
        if name:
            sentence = gettext(
                'The file does not name its point, so it is called "{name}" after the file.'
            ).format(name=name)
            findings.report(None, None, sentence, "point")
        else:
            findings.ask(
                "point", gettext("The file does not name its point: where were the times taken?")
            )
    for number, station in enumerate(unnamed, start=1):
        is_numbered = len(unnamed) > 1 and not answers.point
        station.name = f"{name} {number}" if is_numbered else name or "Station"

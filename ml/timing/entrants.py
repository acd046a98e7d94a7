"""Who each row is about: bib, name, status, race and wave."""

import re
from collections.abc import Sequence
from functools import cache

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.column_values import nearly_all
from ml.timing.details import read_details
from ml.timing.model import Column, Meaning, Runner, Status
from ml.timing.sections import Section
from ml.timing.spreadsheet_text import without_thousands_marks
from ml.timing.time_cells import Form, parse_time

# Spreadsheets turn 12 into 12.0, and exporters write ="007" to stop them dropping zeros.
_DRESSED_BIB = re.compile(r'(\d+)[.,]0+|="(.*)"')
_SPREADSHEET_ERROR = re.compile(r"#N/[AV]|#.+[!?]")
_STATUS_CODES = {"1": Status.FINISHED, "2": Status.DNF, "3": Status.DNS}
_SEX_SIGNS = "♀♂ "


def column_of(columns: list[Column], meaning: Meaning) -> Column | None:
    return next((column for column in columns if column.meaning is meaning), None)


def cells_of(section: Section, columns: list[Column], meaning: Meaning) -> Sequence[str]:
    """The cells of the first column with this meaning, or empty cells if there is none."""
    column = column_of(columns, meaning)
    return section.columns[column.number - 1] if column else [""] * len(section.rows)


def read_entrants(
    section: Section,
    columns: list[Column],
    races: Sequence[str],
    has_a_row_per_passage: bool,
    answers: Answers,
    findings: Findings,
) -> tuple[list[Runner], list[int | None]]:
    """The runners, and for each row its runner's position among them, or None if left out."""
    bib_column = next((each.number for each in columns if each.meaning is Meaning.BIB), None)
    time_meanings = (Meaning.TIME_IN, Meaning.TIME_OUT, Meaning.TOTAL)
    times = [column.number - 1 for column in columns if column.meaning in time_meanings]
    bibs, waves = (cells_of(section, columns, each) for each in (Meaning.BIB, Meaning.WAVE))
    bibs = bibs if section.is_own_export else without_thousands_marks(bibs)
    read_bib, read_name = (wording.tidy, _own_name) if section.is_own_export else (bib_in, _name)
    if has_a_row_per_passage:
        read_bib, read_name = cache(read_bib), cache(read_name)
    needs_bib = bib_column is not None and not section.is_own_export
    names = zip(*_name_parts(section, columns), strict=True)
    spellings: dict[tuple[str, str], str] = {}
    runners: list[Runner] = []
    positions: dict[tuple[str, str, str], int] = {}
    owners: list[int | None] = []
    for row, cells, cell, parts, race, wave in zip(
        section.row_numbers, section.rows, bibs, names, races, waves, strict=True
    ):
        bib, name = read_bib(cell), read_name(parts)
        if not bib and (cell or not name or (needs_bib and any(cells[i] for i in times))):
            sentence = gettext("The row has no bib, so it is left out.")
            findings.report(row, bib_column, sentence)
            owners.append(None)
            continue
        if answers.leading_zeros == "same" and not section.is_own_export:
            bib = spellings.setdefault((race, wording.unpadded(bib)), bib)
        position = len(runners)
        if bib or has_a_row_per_passage:
            position = positions.setdefault((race, bib, "" if bib else name), position)
        if position == len(runners):
            runners.append(Runner(bib, name, race=race, wave=wave and wording.tidy(wave), row=row))
        elif name and name != (runner := runners[position]).name:
            if runner.name:
                sentence = gettext("Bib {bib} is {name} here but {runner} in row {row}.").format(
                    bib=bib, name=name, runner=runner.name, row=runner.row
                )
                findings.report(row, bib_column, sentence)
            runner.name = runner.name or name
        owners.append(position)
    _read_statuses(section, columns, runners, owners, findings)
    read_details(section, columns, runners, owners, findings)
    if not (answers.leading_zeros or section.is_own_export):
        _ask_about_leading_zeros(runners, findings)
    return runners, owners


def _ask_about_leading_zeros(runners: list[Runner], findings: Findings) -> None:
    """Unless their names show that they are two."""
    bibs = " ".join(runner.bib for runner in runners)
    if wording.unpadded(bibs) == bibs:
        return
    first: dict[tuple[str, str], Runner] = {}
    for runner in runners:
        other = first.setdefault((runner.race, wording.unpadded(runner.bib)), runner)
        if other.bib != runner.bib and not wording.are_different_names(runner.name, other.name):
            sentence = gettext("Are bibs {bib} and {other} the same runner?")
            findings.ask("leading_zeros", sentence.format(bib=other.bib, other=runner.bib))


def bib_in(cell: str) -> str:
    if cell.isdigit():
        return wording.fold(cell)  # full-width digits are the same bib
    if match := _DRESSED_BIB.fullmatch(cell):
        return match[1] or match[2]
    is_note = cell.count(" ") > 1
    is_nothing = wording.is_placeholder(cell) or _SPREADSHEET_ERROR.fullmatch(cell)
    return "" if is_note or is_nothing else wording.tidy(cell)


def _name(parts: tuple[str, ...]) -> str:
    return wording.tidy(" ".join(parts)).strip(_SEX_SIGNS)


def _own_name(parts: tuple[str, ...]) -> str:
    return wording.tidy(parts[1])


def _name_parts(section: Section, columns: list[Column]) -> list[Sequence[str]]:
    """A plain "name" is the last name beside "prénom", and the first beside "apellidos"."""
    meanings = [Meaning.FIRST_NAME, Meaning.NAME, Meaning.LAST_NAME]
    if column_of(columns, Meaning.FIRST_NAME) and column_of(columns, Meaning.LAST_NAME):
        meanings.remove(Meaning.NAME)
    return [cells_of(section, columns, meaning) for meaning in meanings]


def set_status(runner: Runner, status: Status | None) -> None:
    """A DNF, DNS or DSQ anywhere in a runner's rows outweighs a word such as OK."""
    if status and runner.status in (Status.UNSTATED, Status.FINISHED):
        runner.status = status


def _read_statuses(
    section: Section,
    columns: list[Column],
    runners: list[Runner],
    owners: list[int | None],
    findings: Findings,
) -> None:
    for column in columns:
        if column.meaning not in (Meaning.STATUS, Meaning.DROPPED, Meaning.RANK, Meaning.TOTAL):
            continue
        cells = section.columns[column.number - 1]
        codes = _STATUS_CODES if _has_status_codes(section, columns, column) else {}
        statuses = {}
        for cell in dict.fromkeys(cells):
            if column.meaning is Meaning.DROPPED:
                status = Status.DNF if wording.phrase(cell) in vocabulary.YES else None
            else:
                status = codes.get(cell.removesuffix(".0")) or (
                    None if cell[:1].isdigit() else wording.status_in(cell)
                )
            if status:
                statuses[cell] = status
            elif status is None and column.meaning is Meaning.STATUS and wording.words(cell):
                sentence = gettext(
                    '"{cell}" is not a known status, so runners with it have none.'
                ).format(cell=cell)
                findings.report(section.row_numbers[cells.index(cell)], column.number, sentence)
        for owner, cell in zip(owners, cells, strict=True) if statuses else ():
            if owner is not None:
                set_status(runners[owner], statuses.get(cell))


def _has_status_codes(section: Section, columns: list[Column], column: Column) -> bool:
    """Timers number their statuses differently, so 1 means finished only if the times agree."""
    if column.meaning is not Meaning.STATUS or not column_of(columns, Meaning.TOTAL):
        return False
    totals = map(parse_time, cells_of(section, columns, Meaning.TOTAL))
    return nearly_all(
        (code[0] == "1") == bool(total and total.seconds and total.form is not Form.DATE)
        for code, total in zip(section.columns[column.number - 1], totals, strict=True)
        if code.removesuffix(".0") in ("0", *_STATUS_CODES)
    )

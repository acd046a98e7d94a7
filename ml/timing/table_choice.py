"""Chooses which of a file's tables to read."""

from ml.errors import InputError
from ml.language import gettext
from ml.timing.answers import Answers, Findings
from ml.timing.columns import understand_columns
from ml.timing.entrants import cells_of
from ml.timing.grid import Sheet
from ml.timing.model import DETAILS, Column, Meaning
from ml.timing.point_columns import SIDES
from ml.timing.sections import Section, find_sections

Part = tuple[Section, list[Column]]


def choose_parts(sheets: list[Sheet], answers: Answers, findings: Findings) -> list[Part]:
    """The tables to read. Sheets of notes are passed over, and so are lists beside times."""
    if not any(any(row) for sheet in sheets for row in sheet.rows):
        raise InputError(gettext("The file is empty; export it again."))
    if answers.sheet and len(sheets) > 1:
        names = ", ".join(sheet.name for sheet in sheets)
        sheets = [sheet for sheet in sheets if sheet.name == answers.sheet]
        if not sheets:
            raise InputError(
                gettext('The workbook has no sheet "{sheet}"; it has {names}.').format(
                    sheet=answers.sheet, names=names
                )
            )
    found = {sheet.name: Findings() for sheet in sheets}
    parts = {
        sheet.name: [
            (section, understand_columns(section, answers))
            for section in find_sections(sheet.rows, answers, found[sheet.name])
        ]
        for sheet in sheets
    }
    if not any(parts.values()):
        raise InputError(
            gettext("The file has no table; it needs a row for each runner or passage, in columns.")
        )
    best = max(_worth(part) for each in parts.values() for part in each)
    if not best[0]:
        raise InputError(gettext("The file has a header but no rows under it; export it again."))
    for name, each in parts.items():
        for section, _ in (part for part in each if part[0].rows and _worth(part) != best):
            sentence = gettext("The table that begins here lacks bibs or times, so it is left out.")
            found[name].report(section.row_numbers[0], None, sentence)
    parts = {name: [part for part in each if _worth(part) == best] for name, each in parts.items()}
    names_used = [name for name, each in parts.items() if each]
    bibs = [
        {bib for part in parts[name] for bib in cells_of(*part, Meaning.BIB) if bib}
        for name in names_used
    ]
    if len(names_used) > 1 and len(set().union(*bibs)) < 0.9 * sum(map(len, bibs)):
        findings.ask(
            "sheet", gettext("Several sheets have the same bibs: which one?"), tuple(names_used)
        )
        names_used = names_used[:1]
    for name in names_used:
        findings.problems += found[name].problems
        for section, _ in parts[name] if len(names_used) > 1 else ():
            section.titles = [name] * len(section.rows)
    return [part for name in names_used for part in parts[name]]


def _worth(part: Part) -> tuple[bool, ...]:
    section, columns = part
    filled = {column.meaning for column in columns if column.sample}
    has_bibs = any(column.meaning is Meaning.BIB for column in columns)
    times = (each for each in columns if each.meaning in (*SIDES, Meaning.TOTAL))
    has_times = any(any(map(str.isdigit, "".join(each.sample))) for each in times)
    has_rows = bool(section.rows) or section.is_own_export
    is_known = section.has_header and not filled <= {Meaning.IGNORED, *DETAILS}
    if section.is_own_export:  # a class in which nobody has a time yet still belongs
        return True, True, True, True
    return has_rows, has_bibs, has_times, is_known

"""What the user must be asked, or told, about the columns of a table."""

import re
from itertools import groupby

from ml.errors import InputError
from ml.language import gettext
from ml.timing import wording
from ml.timing.answers import Answers, Findings
from ml.timing.column_values import is_written_time, most, profile, spread
from ml.timing.entrants import column_of
from ml.timing.model import DETAILS, NAMES, Column, Meaning, unnamed_header
from ml.timing.point_columns import SIDES
from ml.timing.sections import Section, told_meaning
from ml.timing.time_cells import parse_time

_LONGEST_BIB = 12


def knows_the_runners(
    section: Section, columns: list[Column], answers: Answers, findings: Findings
) -> bool:
    """False, with a question, while it is open which column says who each row is about."""
    meanings = {column.meaning for column in columns}
    has_times = any(each.sample for each in columns if each.meaning in (*SIDES, Meaning.TOTAL))
    has_names = not meanings.isdisjoint(NAMES)
    if Meaning.BIB in meanings or (not has_times and (has_names or Meaning.POINT in meanings)):
        return True
    open_columns = [
        each
        for each in columns
        if each.sample and each.meaning in (Meaning.IGNORED, Meaning.RANK)
        if not told_meaning(each.header, answers)
        if wording.header_meaning(each.header) is not Meaning.IGNORED
    ]
    likely = tuple(each.header for each in open_columns if _may_be_bibs(each, section))
    are_names_told = any(told_meaning(each.header, answers) in NAMES for each in columns)
    if has_names and (are_names_told or not likely):
        sentence = gettext("The file has no bibs, so its runners are matched by name.")
        findings.report(None, None, sentence, "columns")
        return True
    if Meaning.POINT in map(wording.header_meaning, section.headers[:1]) and most(
        header.isdigit() for header in section.headers
    ):
        raise InputError(
            gettext("The file has a column for each runner; transpose it, to give each a row.")
        )
    samples = (cell for column in columns for cell in column.sample)
    if not has_times and any(re.search(r"\D\d+:\d\d.*\D\d+:\d\d", cell) for cell in samples):
        raise InputError(
            gettext("The columns run together; separate them with commas, semicolons or tabs.")
        )
    if not open_columns:
        raise InputError(gettext("The file has neither bibs nor names; add a column headed Bib."))
    if not section.has_header:
        sentence = gettext(
            "The file has no header row: which column has the bibs, or else the names?"
        )
    elif any(map(wording.is_bib, section.headers)):
        sentence = gettext("The bib column is empty: does another column have the bibs?")
    else:
        sentence = gettext(
            "No header is a known word for the bib: which column has the bibs, or else the names?"
        )
    findings.ask("columns", sentence, likely or tuple(each.header for each in open_columns))
    return False


def _may_be_bibs(column: Column, section: Section) -> bool:
    cells = [cell for cell in spread(section.columns[column.number - 1], 200) if cell]
    return (
        column.meaning is Meaning.IGNORED
        and len(set(cells)) > 0.8 * len(cells)
        and most(
            len(cell) <= _LONGEST_BIB and cell.isalnum() and cell[-1].isdigit() for cell in cells
        )
    )


def ask_about_shifted_headers(
    section: Section, columns: list[Column], answers: Answers, findings: Findings
) -> None:
    """With a separator in every name, the last times come after the last header."""
    last = columns[-1]
    is_open = last.meaning is Meaning.IGNORED and not told_meaning(last.header, answers)
    if is_open and last.header == unnamed_header(last.number) and len(columns) > 1:
        ends = [row[-2:] for row in spread(section.rows, 100) if any(row[-2:])]
        times = (
            [time.seconds for cell in end if (time := parse_time(cell)) and cell.count(":") > 1]
            for end in ends
        )
        if most(len(end) == 2 and end[0] < end[1] for end in times):
            sentence = gettext(
                "{header} has later times but no header. If the names hold a separator, put them "
                "in quotes and upload the file again; if not, what is this column?"
            )
            findings.ask("columns", sentence.format(header=last.header), (last.header,))


def ask_about_editions(
    section: Section, columns: list[Column], answers: Answers, findings: Findings
) -> None:
    """Different people have one bib only in different races, as in a file of several years."""
    if column_of(columns, Meaning.RACE) or not (bib := column_of(columns, Meaning.BIB)):
        return
    bibs = section.columns[bib.number - 1]
    if len(set(bibs)) == len(bibs):
        return
    names = [section.columns[each.number - 1] for each in columns if each.meaning in NAMES]
    people = {person for person in zip(bibs, *names, strict=True) if all(person)}
    if len(people) < len({person[0] for person in people}) + 2:
        return
    for column in columns:
        is_open = column.meaning in (Meaning.IGNORED, *DETAILS)
        if is_open and not told_meaning(column.header, answers):
            rows = [
                row for row in zip(bibs, section.columns[column.number - 1], strict=True) if row[0]
            ]
            blocks = [value for value, _ in groupby(value for _, value in rows)]
            if len(set(blocks)) == len(blocks) <= len(rows) / 2 and len(set(rows)) >= len(people):
                sentence = gettext(
                    'Different runners have the same bib: does "{header}" say which race each ran?'
                )
                findings.ask("columns", sentence.format(header=column.header), (column.header,))


def report_unused_times(columns: list[Column], answers: Answers, findings: Findings) -> None:
    """Columns that may be times, and whose header does not explain why they are left out."""
    headers = [
        column.header
        for column in columns
        if column.meaning is Meaning.IGNORED
        and not told_meaning(column.header, answers)
        and not wording.header_meaning(column.header)
        and (most(map(is_written_time, column.sample)) or profile(list(column.sample)).are_decimals)
    ]
    if headers:
        sentence = gettext(
            "These columns are not taken for points, so they are left out: {headers}."
        )
        findings.report(None, None, sentence.format(headers=", ".join(headers)), "columns")

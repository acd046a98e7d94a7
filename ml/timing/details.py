"""What a file says about runners besides their times: sex, age, category, club and so on."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Findings
from ml.timing.column_values import PROFILED_VALUES, most, spread
from ml.timing.model import DETAILS, NAMES, Column, Meaning, Runner
from ml.timing.sections import Section
from ml.timing.sexes import sex_by_sign, sexes_in_cells
from ml.timing.spreadsheet_text import ROUNDED

OLDEST_AGE = 120
BIRTH_YEARS = range(1900, 2101)
HIDDEN = "•••"
# A year of two digits below this is of the 2000s.
_CENTURY_TURN = 25
_AGE = re.compile(r"(\d{1,3})(?:[.,]\d+)? ?(?:y|yo|yrs?|years?|ans?|anos|anni|j|jahre)?\.?")
_AGE_GROUP = re.compile(r"[a-z ]*\d\d ?(?:[-–] ?\d\d|\+)|[a-z]+ ?\d\d?")
_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:\d{4})?(?!\d)")
_SHORT_YEAR = re.compile(r"(?:\w+[-/. ]\w+[-/. ]|')?(\d\d)")
# What a spreadsheet makes of a date once its format is lost.
_DAY_NUMBER, _DAY_ZERO = re.compile(r"([1-5]\d{4})(?:[.,]0+)?"), date(1899, 12, 30)
_NUMBER = re.compile(r"\d+([.,]\d+)?(\.|st|nd|rd|th| ?/ ?\d+)?")
_PHONE = re.compile(r"[+(]{0,2}\d(?:[ ()./\-‐-―]{0,3}\d){5,19}")
_CODE_AND_NAME = re.compile(r"([A-Z]{2,3}) \(.+\)")

Value = str | int | None


def detail_in(header: str, distinct: Sequence[str]) -> Meaning | None:
    """What a column that holds no times says of runners. Gender and Division may head ranks."""
    cells = [each for each in spread(distinct, PROFILED_VALUES) if not wording.is_placeholder(each)]
    if wording.mentions(header, vocabulary.EMERGENCY_WORDS):
        return Meaning.EMERGENCY_PHONE if most(map(_may_be_a_phone, cells)) else None
    key = wording.phrase(header)
    meaning = next((m for m, keys in vocabulary.DETAIL_HEADERS.items() if key in keys), None)
    if meaning is Meaning.AGE and most(_AGE_GROUP.fullmatch(wording.fold(c)) for c in cells):
        return Meaning.CATEGORY
    is_text = meaning not in (Meaning.AGE, Meaning.BIRTH_YEAR)
    return None if is_text and most(map(_NUMBER.fullmatch, cells)) else meaning


def _may_be_a_phone(cell: str) -> bool:
    """Ice Lake is a point, and its dated and decimal times are no phone numbers."""
    is_time = re.search(r"\d:\d\d|^\d{1,5}[.,]\d+$|^\d{1,6}$", cell)
    return bool(_PHONE.search(cell) or ROUNDED.search(cell)) and not is_time


def read_details(
    section: Section,
    columns: list[Column],
    runners: list[Runner],
    owners: list[int | None],
    findings: Findings,
) -> None:
    """Of several cells that give a runner the same detail, the first counts."""
    for column in columns:
        if column.meaning in DETAILS:
            cells = section.columns[column.number - 1]
            values = _values(column, cells, section.row_numbers, findings)
            _give(runners, owners, column.meaning, [values.get(cell) for cell in cells])
    for column in columns:
        if column.meaning in NAMES:
            cells = section.columns[column.number - 1]
            if sex_by_sign("".join(cells)):
                _give(runners, owners, Meaning.SEX, list(map(sex_by_sign, cells)))


def _give(
    runners: list[Runner], owners: list[int | None], detail: Meaning, values: Sequence[Value]
) -> None:
    for owner, value in zip(owners, values, strict=True):
        if value and owner is not None:
            runners[owner].details.setdefault(detail.value, value)


def _values(
    column: Column, cells: Sequence[str], rows: list[int], findings: Findings
) -> dict[str, Value]:
    """By cell. The column's first unreadable cell is reported, with how many there are."""
    distinct = [cell for cell in dict.fromkeys(cells) if not _says_nothing(cell, column.meaning)]
    read = sexes_in_cells(distinct).get if column.meaning is Meaning.SEX else None
    values = {cell: (read or _READERS[column.meaning])(cell) for cell in distinct}
    if bad := [index for index, cell in enumerate(cells) if values.get(cell, "") is None]:
        sentence = gettext(
            'The cell under "{header}" cannot be read, so it is left out ({count} in all).'
        ).format(header=column.header, count=len(bad))
        findings.report(rows[bad[0]], column.number, sentence)
    return values


def _says_nothing(cell: str, meaning: Meaning) -> bool:
    if sex_by_sign(cell) or (meaning is Meaning.COUNTRY and cell == "NA"):  # Namibia
        return False
    return cell == "0" or wording.is_placeholder(cell) or cell.startswith("#N/")


def _age(cell: str) -> int | None:
    match = _AGE.fullmatch(wording.fold(cell))
    return int(match[1]) if match and int(match[1]) <= OLDEST_AGE else None


def _birth_year(cell: str) -> int | None:
    """The day and month are never kept, so their order does not matter."""
    if match := _YEAR.search(cell):
        return int(match[1])
    if match := _DAY_NUMBER.fullmatch(cell):
        return (_DAY_ZERO + timedelta(days=int(match[1]))).year
    if match := _SHORT_YEAR.fullmatch(cell):
        return int(match[1]) + (2000 if int(match[1]) < _CENTURY_TURN else 1900)
    return None


def _country(cell: str) -> str:
    match = _CODE_AND_NAME.fullmatch(cell)
    return match[1] if match else wording.tidy(cell)


def _phone(cell: str) -> str | None:
    """The first number alone, without the name that may stand beside it."""
    match = None if ROUNDED.search(cell) else _PHONE.search(wording.tidy(cell))
    return re.sub(r"^(\d+)\.0$", r"\1", match[0]) if match else None


_READERS: dict[Meaning, Callable[[str], Value]] = {
    Meaning.AGE: _age,
    Meaning.BIRTH_YEAR: _birth_year,
    Meaning.CATEGORY: wording.tidy,
    Meaning.CLUB: wording.tidy,
    Meaning.COUNTRY: _country,
    Meaning.EMERGENCY_PHONE: _phone,
}


def _holds_phones(column: Column) -> bool:
    """Also where the user has said that it is not used."""
    return Meaning.EMERGENCY_PHONE in (column.meaning, detail_in(column.header, column.sample))


def column_to_show(column: Column) -> Column:
    """No preview shows an emergency phone."""
    return replace(column, sample=(HIDDEN,)) if column.sample and _holds_phones(column) else column


def rows_to_show(rows: Sequence[list[str]], columns: list[Column]) -> list[list[str]]:
    hidden = {each.number for each in columns if _holds_phones(each)}
    return [
        [HIDDEN if cell and number in hidden else cell for number, cell in enumerate(row, start=1)]
        for row in rows
    ]

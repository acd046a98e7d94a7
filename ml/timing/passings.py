"""Chip reads as RACE RESULT's exporter posts them, and lists that say whose each chip is."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from ml.errors import InputError
from ml.language import gettext
from ml.timing.entrants import bib_in
from ml.timing.grid import read_sheets
from ml.timing.spreadsheet_text import ROUNDED, without_thousands_marks
from ml.timing.wording import words

MAX_BODY_BYTES = 1_000_000
MAX_CHIP_LIST_BYTES, MAX_CHIPS = 5_000_000, 100_000
CHIP_LENGTH, BIB_LENGTH, NAME_LENGTH = 32, 20, 100
# A passing that was entered by hand has no time of its own, which is written as the year 1.
_EARLIEST_YEAR = 2000
_CHIP_WORDS = {"chip", "transponder", "tag", "rfid", "puce"}
_BIB_WORDS = {"bib", "dorsal", "dossard", "startnummer", "stnr", "pettorale"}


@dataclass(frozen=True)
class Passing:
    timing_point: str
    at: datetime
    # At least one of these two is given.
    chip: str
    bib: str
    # The timer has struck it out.
    is_invalid: bool = False


def _text(value: object) -> object:
    """Bibs come as numbers, of which 0 is none."""
    return str(value or "").strip() if isinstance(value, int | str | None) else value


_Printable = Annotated[str, Field(pattern=r"^\P{C}*$"), BeforeValidator(_text)]


class _Detection(BaseModel):
    UTCTime: datetime
    Transponder: _Printable = Field("", max_length=CHIP_LENGTH)


class _Record(BaseModel):
    TimingPoint: _Printable = Field(max_length=NAME_LENGTH)
    Passing: _Detection
    Bib: _Printable = Field("", max_length=BIB_LENGTH)
    Invalid: bool = False


_RECORDS = TypeAdapter(list[_Record])


def read_passings(body: bytes) -> list[Passing]:
    """One record of "Raw Data Record JSON", or several with a line end after each."""
    # A line end cannot lie inside a JSON string.
    listed = re.sub(rb"\}[ \t\r]*\n\s*\{", b"},{", body.strip())
    try:
        records = _RECORDS.validate_json(listed if listed[:1] == b"[" else b"[%s]" % listed)
    except ValidationError as error:
        if not (field := ".".join(map(str, error.errors()[0]["loc"][1:]))):
            sentence = gettext("That is no passing; set the exporter to Raw Data Record JSON.")
            raise InputError(sentence) from None
        sentence = gettext("The passing's {field} is missing or cannot be read.")
        raise InputError(sentence.format(field=field)) from None
    return [_passing(record) for record in records]


def _passing(record: _Record) -> Passing:
    at, chip = record.Passing.UTCTime, record.Passing.Transponder.upper()
    if not _EARLIEST_YEAR <= at.year < 9999:
        raise InputError(gettext("The passing has no time from a decoder."))
    if not (chip or record.Bib):
        raise InputError(gettext("The passing has neither a bib nor a chip."))
    at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    return Passing(record.TimingPoint, at, chip, record.Bib, record.Invalid)


def read_chip_list(content: bytes, known_bibs: Collection[str]) -> dict[str, str]:
    """Each chip's bib, which may be empty. Without a header, known bibs tell the columns apart."""
    if len(content) > MAX_CHIP_LIST_BYTES:
        raise _too_many_chips()
    rows = [[cell.strip() for cell in row] for row in read_sheets(content)[0].rows if any(row)]
    first_row, chip_column, bib_column = _chip_columns(rows, known_bibs)
    bibs: dict[str, str] = {}
    columns = (_codes(rows[first_row:], column) for column in (chip_column, bib_column))
    for chip, bib in zip(*columns, strict=True):
        if ROUNDED.fullmatch(chip):
            sentence = gettext(
                "A spreadsheet has rounded the chip {chip}; format its column as text, and paste "
                "the chips again."
            )
            raise InputError(sentence.format(chip=chip))
        if len(chip) > CHIP_LENGTH or len(bib) > BIB_LENGTH or not (chip + bib).isprintable():
            sentence = gettext("A chip has up to {chip} printable characters, and a bib {bib}.")
            raise InputError(sentence.format(chip=CHIP_LENGTH, bib=BIB_LENGTH))
        if chip and bibs.setdefault(chip.upper(), bib) != bib:
            sentence = gettext("Chip {chip} is listed for two bibs; keep one.")
            raise InputError(sentence.format(chip=chip))
    if len(bibs) > MAX_CHIPS:
        raise _too_many_chips()
    return bibs


def _codes(rows: list[list[str]], column: int) -> list[str]:
    """Read as a timing file's bibs are, but a chip may be written in several groups."""
    cells = without_thousands_marks([row[column] if column < len(row) else "" for row in rows])
    return [bib_in(cell) or (cell if cell.count(" ") > 1 else "") for cell in cells]


def _too_many_chips() -> InputError:
    return InputError(gettext("A chip list has up to {most} chips.").format(most=MAX_CHIPS))


def _chip_columns(rows: list[list[str]], known_bibs: Collection[str]) -> tuple[int, int, int]:
    """The first row of chips, and the columns of the chip and of the bib."""
    for number, row in enumerate(rows[:20], start=1):
        chips, bibs = (
            [column for column, cell in enumerate(row) if names & set(words(cell))]
            for names in (_CHIP_WORDS, _BIB_WORDS)
        )
        if len(chips) == len(bibs) == 1 and chips != bibs:
            return number, chips[0], bibs[0]
    if all(not any(row[2:]) for row in rows):
        left, right = (
            sum(code in known_bibs for code in _codes(rows, column)) for column in (0, 1)
        )
        if max(left, right) > 2 * min(left, right):
            return (0, 0, 1) if right > left else (0, 1, 0)
    raise InputError(gettext("Head one column Chip, and one Bib."))

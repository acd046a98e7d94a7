"""What spreadsheets do to text: they run it as a formula, and format codes as numbers."""

import re
from collections.abc import Sequence

# Apostrophes that are there already count as part of the prefix, so that escaping can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# A long number as a spreadsheet shows it, without its last digits.
ROUNDED = re.compile(r"\d[.,]\d+e\+?\d+", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’\s])\d{3}(\1\d{3})*")


def as_text(value: str) -> str:
    """The value, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{value}" if _FORMULA.match(value) else value


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def without_thousands_marks(codes: Sequence[str]) -> Sequence[str]:
    """A column of bibs or chips with 1,204 as 1204. By itself, 12.000 may be 12, and stays."""
    plain = {code: re.sub(r"\D", "", code) for code in set(codes) if _GROUPED.fullmatch(code)}
    if all(code.endswith("000") for code in plain):
        return codes
    return [plain.get(code, code) for code in codes]

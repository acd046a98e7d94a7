"""Keeps users' text from being run as a formula when a CSV file is opened in a spreadsheet."""

import re

# Apostrophes that are there already count as part of the prefix, so that escaping can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(value: str) -> str:
    """The value, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{value}" if _FORMULA.match(value) else value


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

"""Mends cells that only their neighbours explain: parts of a time or a text, and odd notations."""

import re
from itertools import pairwise

from ml.timing import vocabulary, wording
from ml.timing.column_values import PROFILED_VALUES, many, most, spread
from ml.timing.model import unnamed_header
from ml.timing.time_cells import format_duration

_DIGIT = re.compile(r"\d")
_TIME_PART = re.compile(r"[0-9]{0,4}|[0-9]{1,4}[.,][0-9]{1,9}")
# The cells that give a notation away, and how all of their column is then rewritten.
_NOTATIONS = (
    # 1.04.20 shows that 52.45 is minutes and seconds.
    (re.compile(r"\d\.[0-5]\d\.[0-5]\d"), re.compile(r"^(\d\d?)\.([0-5]\d)$"), r"\1:\2.0"),
    # 24:24:88 shows that 17:10:45 ends in hundredths.
    (re.compile(r"\d+:[0-5]\d:[6-9]\d"), re.compile(r"^(\d+:[0-5]\d):(\d\d)$"), r"\1.\2"),
)


def rewrite_odd_times(rows: list[list[str]]) -> None:
    for index, cells in enumerate(zip(*spread(rows, PROFILED_VALUES), strict=True)):
        for sign, odd, usual in _NOTATIONS:
            if many(sign.fullmatch(cell) for cell in cells if cell):
                for row in rows:
                    row[index] = odd.sub(usual, row[index])


def join_time_parts(headers: list[str], rows: list[list[str]]) -> None:
    """Columns such as Minutes, Seconds and Hundredths are one time, which the first then holds."""
    units = [vocabulary.TIME_PARTS.get(wording.phrase(header), 0) for header in headers]
    parts = [index for index, unit in enumerate(units) if unit]
    if len(parts) < 2 or not all(b == a + 1 and units[b] < units[a] for a, b in pairwise(parts)):
        return
    cells = slice(parts[0], parts[-1] + 1)
    joined = []
    for row in rows:
        text = " ".join(row[cells]).strip()
        if text and all(_TIME_PART.fullmatch(cell) for cell in row[cells]):
            amounts = (float(row[each].replace(",", ".") or 0) * units[each] for each in parts)
            text = format_duration(sum(amounts))
        joined.append(text)
    # Side by side, hours and minutes may also each be the whole time.
    seconds = (row[parts[1]] for row in rows)
    if most(_TIME_PART.fullmatch(cell) and len(cell.split(".")[0]) < 3 for cell in seconds if cell):
        headers[cells] = ["Total time", *(unnamed_header(each + 1) for each in parts[1:])]
        for row, text in zip(rows, joined, strict=True):
            row[cells] = [text, *[""] * (len(parts) - 1)]


def with_text_rejoined(row: list[str], have_digits: list[bool]) -> list[str] | None:
    """Undoes an unquoted separator in a text, if that puts digits where other rows have them."""

    def misfits(cells: list[str]) -> int:
        filled = max(index for index, cell in enumerate(cells) if cell) + 1
        pairs = zip(cells[:filled], have_digits, strict=False)
        return sum(bool(_DIGIT.search(cell)) != has_digits for cell, has_digits in pairs)

    count = len(row) - len(have_digits) + 1
    for index, has_digits in enumerate(have_digits if count <= 3 else ()):
        pieces = row[index : index + count]
        if not has_digits and all(piece and not _DIGIT.search(piece) for piece in pieces):
            mended = [*row[:index], ", ".join(pieces), *row[index + count :]]
            if misfits(mended) < misfits(row):
                return mended
    return None

"""Reads columns that are lined up with spaces, as in printed results."""

import re
from collections import Counter
from itertools import pairwise

from ml.timing import limits, wording
from ml.timing.column_values import most

_SAMPLED_LINES = 200
_LONGEST_LINE = 1000
_TIME = re.compile(r"\d:\d\d")
_RULE = re.compile(r" *[-=_]+( +[-=_]+){2,} *")  # underlines each column


def aligned_rows(text: str) -> list[list[str]]:
    """Empty for other text."""
    lines = [line[:_LONGEST_LINE] for line in text[:50_000].splitlines()[:_SAMPLED_LINES]]
    if rule := next(filter(_RULE.fullmatch, lines), None):
        starts = [run.start() for run in re.finditer(r"\S+", rule)][1:]
    elif most(_is_spaced(line) for line in lines if _TIME.search(line)):
        starts = _column_starts(lines)
    else:
        return []
    edges = list(pairwise([0, *starts, None]))
    limits.require_table_fits(text.count("\n"), len(edges))

    def cells(line: str) -> list[str]:
        # A long name may run into the next column, but a title or a note runs across several.
        if sum(len(line[start - 1 : start + 1].strip()) == 2 for start in starts) > 1:
            return [line.strip(), *[""] * len(starts)]
        return [line[a:b].strip() for a, b in edges]

    return [cells(line) if line.strip("=-_ ") else [] for line in text.splitlines()]


def _is_spaced(line: str) -> bool:
    """A comma may be in a name or a town, but not in place of the gaps between columns."""
    gaps = len(re.findall(r"[^\s,]  +\S", line))
    return gaps > line.count(",") and not re.search(r"[;\t|]", line)


def _column_starts(lines: list[str]) -> list[int]:
    """Of all columns but the first."""
    header = max(lines, key=_header_words)
    header = header if _header_words(header) > 1 else ""
    timed = [line for line in lines if _TIME.search(line) and _is_spaced(line)]
    inked = Counter(place for line in timed for place, each in enumerate(line) if each != " ")
    # A few names may run into the next column, but no word of the header is cut.
    gaps = [
        inked[place] <= len(timed) // 20 and not header[place : place + 1].strip()
        for place in range(max(map(len, timed)))
    ]
    starts = [place for place in range(1, len(gaps)) if gaps[place - 1] and not gaps[place]]
    if header:  # a stretch with no header of its own, such as a surname, joins the one before
        starts = [a for a, b in pairwise([*starts, len(header) + 1]) if header[a:b].strip()]
    return starts


def _header_words(line: str) -> int:
    return 0 if _TIME.search(line) else sum(map(wording.is_known_header, set(line.split())))

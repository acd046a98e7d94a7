"""Finds the tables in a sheet: their headers, titles and rows of data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from ml.language import gettext
from ml.timing import vocabulary, wording
from ml.timing.answers import Answers, Findings
from ml.timing.column_values import is_written_time, many, most, spread
from ml.timing.model import Meaning, unnamed_header
from ml.timing.row_repairs import join_time_parts, rewrite_odd_times, with_text_rejoined

_HEADER_SEARCH_ROWS = 60
_ROWS_ABOUT_POINTS = 3
_RULE = re.compile(r"(:?-{2,}:?)?")
_DIGIT = re.compile(r"\d")

NumberedRow = tuple[int, list[str]]


@dataclass
class Section:
    """The rows under one header, wherever in the sheet that header is repeated."""

    headers: list[str]
    rows: list[list[str]] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # for each row, the title above its header
    # Rows under the header that give each point's distance or cut-off: label, number and cells.
    about_points: dict[Meaning, tuple[str, int, list[str]]] = field(default_factory=dict)
    has_header: bool = True

    @property
    def is_own_export(self) -> bool:
        return self.headers[: len(wording.OWN_HEADERS)] == wording.OWN_HEADERS

    @cached_property
    def columns(self) -> list[Sequence[str]]:
        return list(zip(*self.rows, strict=True)) or [() for _ in self.headers]


def find_sections(rows: list[list[str]], answers: Answers, findings: Findings) -> list[Section]:
    filled = [(number, row) for number, row in enumerate(rows, start=1) if any(row)]
    if filled and Section(filled[0][1]).is_own_export:
        return [_own_export(filled, findings)]
    # Markdown draws a line under its header.
    filled = [each for each in filled if not all(map(_RULE.fullmatch, each[1]))]
    first = _first_header(filled[:_HEADER_SEARCH_ROWS], answers)
    if first is None:
        return _without_header(filled, findings)
    starts = [first, *_later_headers(filled, first, answers)]
    # What stands just above a header is its title or its upper half, and not the last table's.
    tops = [
        0,
        *(start - _is_caption(filled[start - 1][1], filled[start][1]) for start in starts[1:]),
    ]
    sections: dict[tuple[str, ...], Section] = {}
    for top, start, end in zip(tops, starts, [*tops[1:], len(filled)], strict=True):
        above = [row for _, row in filled[top:start]]
        headers, body = _whole_header(above, filled[start][1], filled[start + 1 : end])
        section = sections.setdefault(tuple(map(wording.fold, headers)), Section(headers))
        _add_rows(section, _without_rows_about_points(section, body), _title(above), findings)
    for section in sections.values():
        join_time_parts(section.headers, section.rows)
        rewrite_odd_times(section.rows)
    return list(sections.values())


def _own_export(rows: list[NumberedRow], findings: Findings) -> Section:
    """Nothing is inferred, since a bib may be Total and a name may be Bib."""
    (_, header), *body = rows
    section = Section([cell or unnamed_header(n) for n, cell in enumerate(header, start=1)])
    labels = {Meaning.DISTANCE: wording.DISTANCE_LABEL, Meaning.CUTOFF: wording.CUTOFF_LABEL}
    for meaning, label in labels.items():
        if body and body[0][1][0] == label:
            number, row = body.pop(0)
            section.about_points[meaning] = (label, number, row + [""] * len(header))
    _add_rows(section, body, "", findings)
    return section


def _without_header(rows: list[NumberedRow], findings: Findings) -> list[Section]:
    body = [(number, row) for number, row in rows if sum(map(bool, row)) > 1]
    if not body:
        return []
    width = max(len(row) for _, row in body[:100])
    section = Section([unnamed_header(n) for n in range(1, width + 1)], has_header=False)
    _add_rows(section, rows[rows.index(body[0]) :], "", findings)
    return [section]


def told_meaning(header: str, answers: Answers) -> Meaning | None:
    key = wording.fold(header)
    told = (each for name, each in answers.columns.items() if wording.fold(name.strip()) == key)
    return next(map(Meaning, told), None)


def _bib_position(row: list[str], answers: Answers) -> int | None:
    meanings = [told_meaning(cell, answers) or wording.header_meaning(cell) for cell in row]
    return meanings.index(Meaning.BIB) if Meaning.BIB in meanings else None


def _known_headers(row: list[str]) -> int:
    return sum(map(wording.is_known_header, set(row)))


def _first_header(rows: list[NumberedRow], answers: Answers) -> int | None:
    for index, (_, row) in enumerate(rows):
        if _bib_position(row, answers) is not None:
            return index
    # Without a word for the bib, it is the row above the times that most looks like a header.
    above = takewhile(lambda row: not any(map(is_written_time, row)), (row for _, row in rows))
    scores = {
        index: (_known_headers(row), len(set(row) - {""}))
        for index, row in enumerate(above)
        if _known_headers(row) or (len(set(row) - {""}) > 1 and not any(map(str.isdigit, row)))
    }
    return max(scores, key=scores.__getitem__, default=None)


def _later_headers(rows: list[NumberedRow], first: int, answers: Answers) -> list[int]:
    header = rows[first][1]
    bib = _bib_position(header, answers)
    return [
        index
        for index, (_, row) in enumerate(rows[first + 1 :], start=first + 1)
        if row == header
        or (
            bib is not None
            # A digit where the bib belongs rules out nearly every row at little cost.
            and not (bib < len(row) and _DIGIT.search(row[bib]))
            and _bib_position(row, answers) is not None
            and _known_headers(row) > 1
        )
    ]


def _lone_cell(row: list[str]) -> str:
    cells = set(row) - {""}
    return cells.pop() if len(cells) == 1 else ""


def _is_caption(row: list[str], header: list[str]) -> bool:
    is_title = bool(_lone_cell(row)) and not _lone_cell(row).isdigit()
    return row != header and (is_title or (_needs_upper_half(header) and not row[0]))


def _title(above: list[list[str]]) -> str:
    title = wording.tidy(_lone_cell(above[-1])) if above else ""
    return "" if wording.mentions(title, vocabulary.PAGE_WORDS) else title


def _is_sub_header(cell: str) -> bool:
    """Whether a header such as In, Time or Pos says nothing of which point it belongs to."""
    known = vocabulary.TIME_WORDS | vocabulary.IN_WORDS | vocabulary.OUT_WORDS
    known |= vocabulary.RANK_WORDS | vocabulary.UNUSED_WORDS | vocabulary.LEG_WORDS
    known |= vocabulary.CLOCK_WORDS | {"of", "split"}
    return bool(wording.words(cell)) and known.issuperset(wording.words(cell))


def _needs_upper_half(header: list[str]) -> bool:
    times = [
        wording.phrase(cell)
        for cell in header
        if _is_sub_header(cell) and not wording.mentions(cell, vocabulary.RANK_WORDS)
    ]
    return len(set(times)) < len(times)


def _whole_header(
    above: list[list[str]], header: list[str], body: list[NumberedRow]
) -> tuple[list[str], list[NumberedRow]]:
    """Joins a header of two rows, and gives a name to every column that the data has."""
    below = [cell for cell in body[0][1] if cell] if body else []
    if len(below) > 1 and all(map(_is_sub_header, below)):
        header, body = _joined(header, body[0][1]), body[1:]
    elif above and _needs_upper_half(header) and not _lone_cell(above[-1]):
        header = _joined(above.pop(), header)
    widths = sorted(len(row) for _, row in body[:100])
    usual_width = widths[(len(widths) - 1) // 2] if widths else 0
    # Separators in a text add a cell or two, whereas a longer course adds many.
    if many(width > max(usual_width, len(header)) + 2 for width in widths):
        usual_width = widths[-1]
    header = header + [""] * (usual_width - len(header))
    return [
        wording.tidy(cell) or unnamed_header(number) for number, cell in enumerate(header, start=1)
    ], body


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    headers, group = [], ""
    for index in range(max(len(upper), len(lower))):
        top, bottom = (row[index] if index < len(row) else "" for row in (upper, lower))
        if not _is_sub_header(bottom):
            group = ""
            headers.append(bottom or top)
        else:
            group = top or group  # a merged cell has its text in its first column only
            is_plain_time = vocabulary.TIME_WORDS.issuperset(wording.words(bottom))
            headers.append(group if group and is_plain_time else f"{group} {bottom}")
    return headers


def _without_rows_about_points(section: Section, body: list[NumberedRow]) -> list[NumberedRow]:
    meanings = [wording.header_meaning(header) for header in section.headers]
    if Meaning.BIB not in meanings:
        return body
    bib = meanings.index(Meaning.BIB)
    kept = []
    for number, row in body[:_ROWS_ABOUT_POINTS]:
        row = row + [""] * (len(meanings) - len(row))
        label = row[bib] or next((cell for cell in row if cell[:1].isalpha()), "")
        meaning = wording.header_meaning(label)
        if meaning in (Meaning.DISTANCE, Meaning.CUTOFF) and not _DIGIT.search(label):
            section.about_points[meaning] = (label, number, row)
        elif not _is_units_row(row):
            kept.append((number, row))
    return kept + body[_ROWS_ABOUT_POINTS:]


def _is_units_row(row: list[str]) -> bool:
    units = {"h", "hh", "mm", "ss", "min", "s", "km", "m", "years", "kg"}
    return all(units.issuperset(wording.words(cell)) for cell in row) and any(
        cell == "-" or ":" in cell for cell in row
    )


def _add_rows(section: Section, body: list[NumberedRow], title: str, findings: Findings) -> None:
    width = len(section.headers)
    last = wording.phrase(next(filter(None, body[-1][1]))) if body else ""
    if last in vocabulary.SUMMARY_ROWS and not section.is_own_export:
        findings.report(
            body[-1][0], None, gettext("The row sums up the others, so it is left out.")
        )
        body = body[:-1]
    usual = [row for _, row in spread(body, 100) if len(row) == width]
    have_digits = [most(map(_DIGIT.search, cells)) for cells in zip(*usual, strict=True)]
    for number, row in body:
        if len(row) > width and (mended := with_text_rejoined(row, have_digits)):
            sentence = gettext(
                "The row has {cells} cells under {headers} headers, so one of its texts is taken to"
                " hold a separator."
            )
            findings.report(number, None, sentence.format(cells=len(row), headers=width))
            row = mended
        elif len(row) != width:
            if any(row[width:]):
                sentence = gettext("The row has more cells than the header, so it is left out.")
                findings.report(number, width + 1, sentence)
                continue
            row = (row + [""] * width)[:width]
        section.rows.append(row)
        section.row_numbers.append(number)
        section.titles.append(title)

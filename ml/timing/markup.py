"""Turns the tables of a web page, or an IOF XML 3.0 list, into rows."""

import math
import re
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from ml.errors import InputError
from ml.language import gettext
from ml.timing import limits, wording
from ml.timing.model import Status
from ml.timing.time_cells import format_duration

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

Rows = list[list[str]]


class _IofRunner(NamedTuple):
    bib: str
    name: str
    status: Status
    start: str
    times: dict[str, str]  # by point


_HTML = re.compile(r"<(html|table|body|pre|div)[\s>]|<!doctype html", re.IGNORECASE)
_IOF_STATUSES = {
    **dict.fromkeys(("OK", "Finished"), Status.FINISHED),
    **dict.fromkeys(("DidNotFinish", "OverTime", "SportingWithdrawal"), Status.DNF),
    **dict.fromkeys(("DidNotStart", "DidNotEnter", "Cancelled", "Moved", "MovedUp"), Status.DNS),
    **dict.fromkeys(("Disqualified", "MissingPunch"), Status.DSQ),
}


def markup_tables(text: str) -> dict[str, Rows | str]:
    """By caption or class. A page's preformatted text is returned as it is."""
    from lxml import etree

    limits.require_at_most(limits.MAX_TAGS, text.count("<"), gettext("tags"))
    # Entities are never expanded, and nothing that the file refers to is opened.
    xml = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    is_html = bool(_HTML.search(text))
    parser = etree.HTMLParser(encoding="utf-8", no_network=True) if is_html else xml
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise limits.too_deep() from None
        raise InputError(
            gettext("The XML is broken on line {lineno}; export it again.").format(
                lineno=error.lineno
            )
        ) from None
    if root is not None and root.xpath("boolean(" + "/*" * (limits.MAX_NESTING + 1) + ")"):
        raise limits.too_deep()
    if not is_html:
        return dict(_iof_tables(root))
    if root is None or not (tables := _html_tables(root)):
        raise InputError(
            gettext("The web page has no table; copy the results from the browser and paste them.")
        )
    return tables


def _text(element: "Element") -> str:
    return wording.tidy("".join(map(str, element.itertext())))


def _html_tables(root: "Element") -> dict[str, Rows | str]:
    from lxml import etree

    etree.strip_elements(root, "script", "style", etree.Comment, with_tail=False)
    for element in root.iter("br", "div", "p"):
        element.tail = ("\n" if element.tag == "br" else " ") + (element.tail or "")
    tables: dict[str, Rows | str] = {}
    title, cells = "", 0
    for element in root.iter("h1", "h2", "h3", "h4", "table", "pre"):
        if element.tag not in ("table", "pre"):
            title = _text(element)
        elif element.find(".//table") is None:  # one that holds another only lays out the page
            name = wording.tidy(element.findtext("caption") or title)
            if not name or name in tables:
                name = f"{name or 'Table'} {len(tables) + 1}"
            if element.tag == "pre":
                tables[name] = "".join(map(str, element.itertext()))
            else:
                tables[name] = rows = _table_rows(element)
                cells += sum(map(len, rows))
                limits.require_at_most(limits.MAX_CELLS, cells, gettext("cells"))
    return tables


def _table_rows(table: "Element") -> Rows:
    """A cell that spans several has its text in the first, as a spreadsheet's merged cell has."""
    rows: Rows = []
    covered_until: dict[int, int] = {}  # by column, the first row below a cell that spans rows
    for number, line in enumerate(table.iter("tr")):
        row: list[str] = []
        for cell in line.iterchildren("td", "th"):
            while covered_until.get(len(row), 0) > number:
                row.append("")
            across, down = (_span(cell.get(name, "")) for name in ("colspan", "rowspan"))
            limits.require_table_fits(number + 1, len(row) + across)
            if down > 1:
                covered_until |= dict.fromkeys(range(len(row), len(row) + across), number + down)
            row += [_text(cell), *[""] * (across - 1)]
        rows.append(row)
    return rows


def _span(text: str) -> int:
    return max(int(text), 1) if text.isdecimal() and len(text) < 4 else 1


def _iof_tables(root: "Element") -> dict[str, Rows]:
    """In the form of our own export, since the standard leaves nothing to be inferred."""
    kind = str(root.tag).rpartition("}")[2].removesuffix("List")
    if kind == "gpx":
        raise InputError(gettext("This is a GPX file; add it as the route, under Course."))
    if kind not in ("Result", "Start") or not root.get("iofVersion", "").startswith("3"):
        raise InputError(
            gettext(
                "Of XML, only an IOF 3.0 result list or start list is read; export that, or CSV."
            )
        )
    if root.find(f".//{{*}}Team{kind}") is not None:
        raise InputError(gettext("The IOF list is of a relay, which is not read; export CSV."))
    classes: dict[str, list[_IofRunner]] = {}
    for group in root.iterfind(f"{{*}}Class{kind}"):
        name = wording.tidy(group.findtext("{*}Class/{*}Name") or "")
        for person in group.iterfind(f"{{*}}Person{kind}"):
            results = person.findall(f"{{*}}{kind}")
            if len(results) > 1:
                raise InputError(gettext("The IOF list has several stages; export one at a time."))
            classes.setdefault(name, []).extend(_iof_runner(person, each) for each in results)
    routes = {tuple(_iof_points(runners)) for runners in classes.values()}
    # Classes that pass the same controls are age groups of one race.
    if len(classes) == 1 or (len(routes) == 1 and len(routes.pop()) > 1):
        classes = {"": [runner for runners in classes.values() for runner in runners]}
    return {name: _iof_rows(runners, name) for name, runners in classes.items()}


def _iof_runner(person: "Element", result: "Element") -> _IofRunner:
    def field(name: str) -> str:
        return (result.findtext(f"{{*}}{name}") or "").strip()

    parts = (person.findtext(f"{{*}}Person/{{*}}Name/{{*}}{each}") for each in ("Given", "Family"))
    status = _IOF_STATUSES.get(field("Status"), Status.UNSTATED)
    times: dict[str, str] = {}
    visits: Counter[str] = Counter()
    for split in result.iterfind("{*}SplitTime"):
        if split.get("status") != "Additional":  # a punch at a control that is not on the course
            visits[code := (split.findtext("{*}ControlCode") or "").strip()] += 1
            times[wording.visit_name(code, visits[code])] = _duration(split.findtext("{*}Time"))
    # Someone who gave up may have a time too, from handing in their card.
    has_finished = status is not Status.DNF or field("Status") == "OverTime"
    if str(result.tag).endswith("Result"):
        times["Finish"] = _duration(field("Time")) if has_finished else ""
    name = wording.tidy(" ".join(filter(None, parts)))
    return _IofRunner(field("BibNumber"), name, status, field("StartTime"), times)


def _duration(seconds: str | None) -> str:
    try:
        value = float(seconds or "")
    except ValueError:
        value = math.nan
    return format_duration(value) if abs(value) < 1e9 else (seconds or "").strip()


def _iof_points(runners: list[_IofRunner]) -> list[str]:
    fullest_first = sorted((runner.times for runner in runners), key=len, reverse=True)
    points = {point: None for times in fullest_first for point in times}
    return sorted(points, key=lambda point: point == "Finish")


def _iof_rows(runners: list[_IofRunner], race: str) -> Rows:
    points = _iof_points(runners)
    limits.require_table_fits(len(runners), len(points))
    rows = [[*wording.OWN_HEADERS, *(wording.own_header(point, "in") for point in points)]]
    for bib, name, status, start, times in runners:
        about = [bib, name, status, race, "", start, "", "", ""]
        rows.append([*about, *(times.get(point, "") for point in points)])
    return rows

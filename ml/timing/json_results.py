"""Turns results in JSON into tables: a RaceResult list, or arrays of rows under any keys."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ml.errors import InputError
from ml.language import gettext
from ml.timing import limits, vocabulary, wording
from ml.timing.model import Meaning

Rows = list[list[str]]


def json_tables(text: str) -> dict[str, Rows]:
    """By the key that each is under."""
    try:
        document = _document(text)
        tables = {"": _race_result_rows(document)} if _is_race_result(document) else {}
        for key, rows in () if tables else _arrays(document, "", 0):
            tables[f"{key} {len(tables) + 1}" if key in tables else key] = rows
    except json.JSONDecodeError as error:
        raise InputError(
            gettext("The JSON is broken on line {lineno}; export it again.").format(
                lineno=error.lineno
            )
        ) from None
    except RecursionError:
        raise limits.too_deep() from None
    except (LookupError, TypeError, AttributeError, ValueError):
        tables = {}
    if not tables:
        raise InputError(
            gettext(
                "The JSON is neither a RaceResult list nor an array of rows; export CSV instead."
            )
        )
    return {key: [list(map(_text, row)) for row in rows] for key, rows in tables.items()}


def _document(text: str) -> Any:
    """An object on each line is an array of them."""
    lines = text.strip().split("\n")
    if len(lines) > 1 and all(re.fullmatch(r"\{.*\}\s*", line) for line in lines):
        return json.loads("[" + ",\n".join(lines) + "]")
    return json.loads(text)


def _text(cell: Any) -> str:
    # JSON can spell half a surrogate pair, which no database stores.
    return "" if cell is None else str(cell).strip().encode(errors="replace").decode()


def _arrays(value: Any, key: str, depth: int) -> Iterator[tuple[str, list[list[Any]]]]:
    if depth > limits.MAX_NESTING:
        raise limits.too_deep()
    if isinstance(value, dict) and _is_keyed_by_number(value):
        yield key, _object_rows([{"Id": name, **row} for name, row in value.items()], depth)
    elif isinstance(value, dict):
        for name, inner in value.items():
            for found, rows in _arrays(inner, name, depth + 1):
                is_headless = isinstance(inner, list) and isinstance(inner[0], list)
                yield found, _header_beside(value, len(rows[0])) * is_headless + rows
    elif isinstance(value, list) and value:
        if all(isinstance(each, list) for each in value):
            yield key, value
        elif objects := [each for each in value if isinstance(each, dict)]:
            if any(map(_holds_runners, objects[0].values())):  # such as a list of races
                for each in objects:
                    title = _label(each)
                    for found, rows in _arrays(each, key, depth + 1):
                        yield str(each[title]) if title else found, rows
            else:
                yield key, _object_rows(objects, depth)


def _is_keyed_by_number(value: dict[str, Any]) -> bool:
    """Whether it has a row under each bib."""
    return len(value) > 1 and all(
        name.isdigit() and isinstance(row, dict) and not any(map(_holds_runners, row.values()))
        for name, row in value.items()
    )


def _header_beside(parent: dict[str, Any], width: int) -> list[list[Any]]:
    """Such as the "columns" beside a "data" of arrays."""
    lists = (each for each in parent.values() if isinstance(each, list) and len(each) == width)
    return [each for each in lists if all(isinstance(name, str) for name in each)][:1]


def _holds_runners(value: Any) -> bool:
    is_rows = isinstance(value, list) and value and isinstance(value[0], dict)
    return bool(is_rows) and Meaning.BIB in map(wording.header_meaning, value[0])


def _label(item: dict[str, Any]) -> str | None:
    """The key under which a split has its point's name, or a race its own."""
    naming = (Meaning.POINT, Meaning.NAME, Meaning.RACE)
    keys = (key for key in item if wording.header_meaning(key) in naming or key == "label")
    return next((key for key in keys if isinstance(item[key], str | int)), None)


def _object_rows(objects: list[dict[str, Any]], depth: int) -> list[list[Any]]:
    rows = [dict(_cells(each, (), depth + 1)) for each in objects]
    paths = list({path: None for row in rows for path in row})
    limits.require_table_fits(len(rows), len(paths))
    return [list(map(_header, paths)), *([row.get(path) for path in paths] for row in rows)]


def _cells(value: Any, path: tuple[str, ...], depth: int) -> Iterator[tuple[tuple[str, ...], Any]]:
    """A row's values by their keys. A list of splits gives columns named after their points."""
    if depth > limits.MAX_NESTING:
        raise limits.too_deep()
    if isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, dict | list):
                yield from _cells(inner, (*path, key), depth + 1)
            else:
                yield (*path, key), inner
    elif isinstance(value, list):
        visits: Counter[str] = Counter()
        for number, item in enumerate(value[: limits.MAX_COLUMNS + 1], start=1):
            name = f"{path[-1]} {number}"
            if isinstance(item, dict) and (label := _label(item)):
                visits[place := str(item[label])] += 1
                name = wording.visit_name(place, visits[place])
                item = {key: each for key, each in item.items() if key != label}
            yield from _cells(item, (*path, name), depth + 1)
    else:
        yield path, value


def _header(path: tuple[str, ...]) -> str:
    """Leaves out a key that only groups: "runner" above "bib", or "splits" above "Hut"."""
    if len(path) > 2 and wording.phrase(path[-1]) in vocabulary.TIME_WORDS:
        path = path[:-1]
    group, *inner = path
    is_grouping = wording.header_meaning(group.removesuffix("s")) in (Meaning.NAME, Meaning.POINT)
    is_grouping |= wording.phrase(group) in ("person", "result", "times")
    return " ".join(inner if inner and is_grouping else path)


def _is_race_result(document: Any) -> bool:
    return (
        isinstance(document, dict)
        and isinstance(document.get("list"), dict)
        and "Fields" in document["list"]
    )


def _race_result_rows(document: dict[str, Any]) -> list[list[Any]]:
    """Each row begins with the bib, whether or not the list shows it, and then has the fields."""
    fields = document["list"]["Fields"]
    expressions = [field.get("Expression", "") for field in fields]
    labels = [field.get("Label") or field.get("Expression") for field in fields]
    # Newer lists say where each field is. In older ones the fields end the row.
    stored = document.get("DataFields")
    places = [stored.index(each) for each in expressions] if stored else range(-len(fields), 0)
    data = document["data"]
    rows = [["Bib", *labels, "Race"]]
    for contest, group in data.items() if isinstance(data, dict) else [("", data)]:
        race = re.sub(r"^#\d+_", "", contest)
        rows += [
            [row[0], *(row[place] for place in places), race]
            for row in _rows_of(group)
            if len(row) > 1  # a lone number ends a shortened group and counts its runners
        ]
    return rows


def _rows_of(group: Any) -> Iterator[list[Any]]:
    if isinstance(group, dict):
        for subgroup in group.values():
            yield from _rows_of(subgroup)
    else:
        yield from group

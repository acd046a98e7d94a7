"""Turns results in JSON into rows: a RaceResult list, or an array with an object per row."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ml.errors import InputError
from ml.language import gettext


def json_rows(text: str) -> list[list[str]]:
    try:
        document = json.loads(text)
        rows = _object_rows(document) if isinstance(document, list) else _list_rows(document)
    except json.JSONDecodeError as error:
        raise InputError(
            gettext("The JSON is broken on line {lineno}; export it again.").format(
                lineno=error.lineno
            )
        ) from None
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        raise InputError(
            gettext(
                "The JSON is neither a RaceResult list nor an array of rows; export CSV instead."
            )
        ) from None
    return [["" if cell is None else str(cell).strip() for cell in row] for row in rows]


def _object_rows(objects: list[dict[str, Any]]) -> list[list[Any]]:
    header = list(objects[0])
    return [header, *([each.get(key) for key in header] for each in objects)]


def _list_rows(document: dict[str, Any]) -> list[list[Any]]:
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

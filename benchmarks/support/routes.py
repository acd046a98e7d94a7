"""The site's table of URLs."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.urls import URLResolver, get_resolver


class Route(NamedTuple):
    parameters: list[str]
    view: Any


def routes() -> dict[str, Route]:
    """By name, with its namespace."""
    return dict(_named(get_resolver().url_patterns))


def _named(
    patterns: Iterable[Any], prefix: str = "", namespace: str = ""
) -> Iterator[tuple[str, Route]]:
    for pattern in patterns:
        path = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            inner = f"{pattern.namespace}:" if pattern.namespace else namespace
            yield from _named(pattern.url_patterns, path, inner)
        else:
            yield f"{namespace}{pattern.name}", Route(re.findall(r"(\w+)>", path), pattern.callback)

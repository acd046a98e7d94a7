from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

ROWS_PER_PAGE = 100


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any]) -> Page:
    """The page that the address asks for; templates/parts/pages.html links to the others."""
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def head_or_page(
    request: HttpRequest, name: str, rows: QuerySet[Any] | Sequence[Any], head_rows: int
) -> Page:
    """The head of a list, or a full page of the one list that the address opens with `?all=`."""
    if request.GET.get("all") == name:
        return page_of(request, rows)
    return Paginator(rows, head_rows).page(1)


def page_by_ids(
    request: HttpRequest, ids: QuerySet[Any] | Sequence[int], rows: QuerySet[Any]
) -> Page:
    """`page_of` for wide rows, which a database would join and sort whole to give a few of them."""
    page = page_of(request, ids)
    found = rows.order_by().in_bulk(list(page))
    page.object_list = [found[pk] for pk in page if pk in found]
    return page


def query_number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    # A longer number would overflow the database's integers.
    return int(text[:18]) if text.isdecimal() else None


def search_text(request: HttpRequest) -> str:
    # Postgres refuses a NUL in text.
    return request.GET.get("q", "").replace("\0", "").strip()

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

ROWS_PER_PAGE = 100


def page_of(request: HttpRequest, rows: QuerySet[Any] | Sequence[Any]) -> Page:
    """The page that the address asks for; templates/parts/pages.html links to the others."""
    return Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))


def search_text(request: HttpRequest) -> str:
    # Postgres refuses a NUL in text.
    return request.GET.get("q", "").replace("\0", "").strip()

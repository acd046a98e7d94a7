"""Paging by the last row's sort values, so that rows which come or go shift no other row."""

from bisect import bisect_right
from typing import Any

from django.db.models import Q, QuerySet
from rest_framework import pagination, serializers
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

MAX_PAGE_ROWS = 500
_NUMBER = r"-?[0-9]{1,18}(\.[0-9]{1,30})?"


class PageQuery(serializers.Serializer):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_ROWS, default=100)
    cursor = serializers.RegexField(
        rf"^{_NUMBER}(_{_NUMBER})*$", required=False, help_text="As given in `next`."
    )


def _after(names: tuple[str, ...], values: list[float]) -> Q:
    later = Q(**{f"{names[0]}__gt": values[0]})
    return (
        later | (Q(**{names[0]: values[0]}) & _after(names[1:], values[1:])) if names[1:] else later
    )


class CursorPages(pagination.BasePagination):
    """The view's `ordering` names numbers that are never null, and ends with a unique one.

    A list that is no queryset comes in that order.
    """

    def paginate_queryset(self, queryset: Any, request: Any, view: Any = None) -> list[Any]:
        query = view.query(PageQuery)
        names, limit = view.ordering, query["limit"]
        cursor = [float(part) for part in query.get("cursor", "").split("_") if part]
        if cursor and len(cursor) != len(names):
            raise serializers.ValidationError({"cursor": ["That cursor is of another list."]})
        if isinstance(queryset, QuerySet):
            later = queryset.filter(_after(names, cursor)) if cursor else queryset
            rows = list(later.order_by(*names)[: limit + 1])
        else:
            first = bisect_right(queryset, cursor, key=lambda row: [getattr(row, n) for n in names])
            rows = queryset[first : first + limit + 1]
        self.next = None
        if len(rows) > limit:
            position = "_".join(str(getattr(rows[limit - 1], name)) for name in names)
            self.next = replace_query_param(request.get_full_path(), "cursor", position)
        return rows[:limit]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": "string", "nullable": True, "description": "The next page's path."}
        properties = {"results": schema, "next": following}
        return {"type": "object", "required": list(properties), "properties": properties}

"""What the OpenAPI schema says of every operation, because `Resource` does it for each."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse

from webapp.api import replays
from webapp.api.base import StaleSerializer
from webapp.api.errors import ErrorSerializer
from webapp.api.paging import PageQuery

_REFUSED = "Refused. With 429, `Retry-After` gives the seconds to wait."
_IF_MATCH = "The `ETag` of a `GET` of the row. If it has changed since, nothing is written."


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "webapp.api.requests.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class ResourceSchema(AutoSchema):
    view: Any

    def get_tags(self) -> list[str]:
        return [self.view.basename]

    def get_operation_id(self) -> str:
        return f"{self.view.basename}_{self.view.action}".replace("-", "_")

    def _is_tus(self) -> bool:
        return self.view.basename == "uploads"

    def get_override_parameters(self) -> list[Any]:
        ids = [
            OpenApiParameter(name, int, "path")
            for name in ("race_id", self.view.lookup_url_kwarg)
            if f"{{{name}}}" in self.path
        ]
        if self.view.action == "list":
            return [*ids, *filter(None, [self.view.filters, self.view.paginator and PageQuery])]
        if self.method == "GET" or self._is_tus():
            return ids
        purpose = "Any unique text. Sending the write again with it gives the first answer again."
        headers = {replays.HEADER: purpose} | ({"If-Match": _IF_MATCH} if self._has_row() else {})
        return [
            *ids,
            *(OpenApiParameter(n, str, "header", description=text) for n, text in headers.items()),
        ]

    def _has_row(self) -> bool:
        return self.view.writes_one_row() and not self._is_tus()

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        responses = super()._get_response_bodies(direction)
        if self.method == "GET":
            responses["304"] = {"description": "It still has the ETag in `If-None-Match`."}
        elif self._has_row():
            stale = OpenApiResponse(StaleSerializer, "It no longer has the ETag in `If-Match`.")
            responses["412"] = self._get_response_for_code(stale, "412")
        refusal = OpenApiResponse(ErrorSerializer, _REFUSED)
        responses["4XX"] = self._get_response_for_code(refusal, "400")
        if self._is_tus() or self.view.action in self.view.uploads:
            responses["507"] = responses["4XX"] | {"description": "The server's disk is full."}
            responses["503"] = responses["4XX"] | {"description": "The file storage is down."}
        return responses

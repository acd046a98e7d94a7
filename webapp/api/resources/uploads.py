"""The pages' own tus server, behind a key."""

from typing import Any
from uuid import UUID

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers

from webapp.accounts.models import Role
from webapp.api.base import Resource
from webapp.api.errors import Refusal
from webapp.api.fields import maybe
from webapp.transfer import tus


class UploadSerializer(serializers.Serializer):
    recording = maybe(serializers.IntegerField)
    duplicate_of = maybe(serializers.CharField, help_text="The name of its earlier copy.")
    note = maybe(serializers.CharField, help_text="Why it was not taken in as it was sent.")


def _tus_headers(*names: str) -> list[OpenApiParameter]:
    version = OpenApiParameter("Tus-Resumable", str, "header", required=True, enum=[tus.VERSION])
    return [version, *(OpenApiParameter(name, int, "header", required=True) for name in names)]


_METADATA = OpenApiParameter(
    "Upload-Metadata", str, "header", description="`filename`, and `kind` as `raw` if it is."
)


class Uploads(Resource):
    """tus 1.0, with creation, termination and expiration, for any stock client."""

    read_role = Role.EDITOR
    lookup_url_kwarg = "upload_id"
    lookup_value_converter = "uuid"

    def guard_write(self, method: str) -> None:
        """The body is streamed, and tus has its own way of repeating a write."""

    def _speak(self, request: Any, race_id: int, upload_id: UUID | None = None) -> Any:
        response: Any
        if upload_id:
            response = tus.resume(request, race_id, upload_id=upload_id)
        else:
            response = tus.create(request, race_id)
        if "Location" in response:
            response["Location"] += "/"
        if response.status_code < 400 or "Retry-After" in response:
            return response
        self.headers |= {
            name: value for name, value in response.items() if name.startswith(("Tus-", "Upload-"))
        }
        if response.status_code == 404:
            raise Http404
        sentence = response.content.decode() or "That method is not allowed."
        raise Refusal(response.status_code, "upload_refused", sentence)

    @extend_schema(
        request=None, responses={201: None}, parameters=[*_tus_headers("Upload-Length"), _METADATA]
    )
    def create(self, request: Any, **ids: Any) -> Any:
        return self._speak(request, **ids)

    @extend_schema(responses=UploadSerializer)
    def retrieve(self, request: Any, **ids: Any) -> Any:
        """HEAD gives the offset. Once all is in, GET waits until it is stored, and names it."""
        return self._speak(request, **ids)

    @extend_schema(
        request={"application/offset+octet-stream": bytes},
        responses={204: None},
        parameters=_tus_headers("Upload-Offset"),
    )
    def partial_update(self, request: Any, **ids: Any) -> Any:
        return self._speak(request, **ids)

    @extend_schema(responses={204: None}, parameters=_tus_headers())
    def destroy(self, request: Any, **ids: Any) -> Any:
        return self._speak(request, **ids)

    def http_method_not_allowed(self, request: Any, *args: Any, **ids: Any) -> Any:
        """tus answers OPTIONS, and a POST that stands in for another method."""
        return self._speak(request, **ids)

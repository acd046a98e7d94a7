"""The one shape in which the API refuses."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from ml.errors import InputError

_NOT_FOUND = "There is no such thing, or this key cannot see it."


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="Stable, for programs.")
    message = serializers.CharField(help_text="One sentence, for people.")
    problems = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="By the path of each field at fault, such as `sightings.3.bib`.",
    )


class Refusal(exceptions.APIException):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message, code)
        self.status_code = status


@contextmanager
def blamed_on(field: str) -> Iterator[None]:
    """Names the field for bad input that only the code behind the API can recognise."""
    try:
        yield
    except InputError as error:
        raise exceptions.ValidationError({field: [str(error)]}) from error


def _problems(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(detail, str):
        yield ".".join(path) or "body", str(detail)
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_step = key != "non_field_errors" and not (
            isinstance(key, int) and isinstance(inner, str)
        )
        yield from _problems(inner, (*path, str(key)) if is_step else path)


def _as_api_error(error: Exception) -> Exception:
    if isinstance(error, Http404):
        # Django's own message names the model, which would tell a hidden thing from a missing one.
        return exceptions.NotFound(_NOT_FOUND)
    if isinstance(error, InputError):
        return Refusal(409, "conflict", str(error))
    if isinstance(error, exceptions.ParseError):
        return exceptions.ValidationError([str(error)])
    if isinstance(error, SuspiciousOperation):
        return exceptions.ValidationError(["The request is too large or malformed."])
    return error


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    error = _as_api_error(error)
    response = views.exception_handler(error, context)
    if response is None:
        return None
    problems: dict[str, list[str]] = {}
    if isinstance(error, exceptions.ValidationError):
        for path, sentence in _problems(error.detail):
            problems.setdefault(path, []).append(sentence)
        path, sentences = next(iter(problems.items()))
        code, message = "invalid", f"{path}: {sentences[0]}"
    else:
        code, message = response.data["detail"].code, str(response.data["detail"])
    response.data = {"code": code, "message": message, "problems": problems}
    return response


@csrf_exempt
@login_not_required
def unknown_path(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"code": "not_found", "message": _NOT_FOUND, "problems": {}}, status=404)

"""Answering with the cause, and when to ask again, on a full disk or a storage outage."""

import logging

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext, gettext_noop

from webapp.storage.errors import StorageUnavailable, is_disk_full

logger = logging.getLogger(__name__)

_NO_ROOM = gettext_noop("The server's disk has no room; free some space, and try again.")
_AWAY = gettext_noop("The file storage cannot be reached; try again shortly.")
_RETRY_SECONDS = 5


def try_later(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """None for any other error."""
    if is_disk_full(error):
        status, code, sentence = 507, "no_room", _NO_ROOM
    elif isinstance(error, StorageUnavailable):
        status, code, sentence = 503, "storage_unavailable", _AWAY
        logger.warning("The file storage cannot be reached: %s", error.__cause__)
    else:
        return None
    response = (
        JsonResponse({"code": code, "message": sentence, "problems": {}})
        if request.path.startswith("/api/")
        else HttpResponse(gettext(sentence), content_type="text/plain; charset=utf-8")
    )
    response.status_code, response["Retry-After"] = status, _RETRY_SECONDS
    return response


class TryLater(MiddlewareMixin):
    process_exception = staticmethod(try_later)

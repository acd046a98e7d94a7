"""What django-axes needs to slow down the guessing of passwords. Its limits are in the settings.

Every session stores the path of this backend, so moving it would sign everyone out.
"""

from typing import Any

from axes.backends import AxesStandaloneBackend
from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest


class ThrottledBackend(AxesStandaloneBackend, ModelBackend):
    """One backend in place of two, so that `login` needs no telling which."""

    def authenticate(self, request: HttpRequest | None, *args: Any, **credentials: Any) -> Any:
        AxesStandaloneBackend.authenticate(self, request, *args, **credentials)
        return ModelBackend.authenticate(self, request, *args, **credentials)


def account_tried(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """In lower case as accounts are, or each spelling would get its own tries."""
    return (credentials or request.POST).get("username", "").lower()[:255]

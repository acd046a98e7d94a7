from collections.abc import Callable
from ipaddress import ip_address
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

View = Callable[[HttpRequest], HttpResponseBase]

EMBEDDABLE_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'"
CONTENT_POLICY = f"{EMBEDDABLE_POLICY}; frame-ancestors 'none'"


def private_pages(get_response: View) -> View:
    """No page loads from another host, runs inline script, or is kept by a shared cache."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        # A race's pages switch to its time zone, and the thread goes on to serve other requests.
        with timezone.override(None):
            response = get_response(request)
        response.setdefault("Content-Security-Policy", CONTENT_POLICY)
        # X-Frame-Options says the same as the policy, for browsers that know only that header.
        may_be_framed = "frame-ancestors" not in response["Content-Security-Policy"]
        response.xframe_options_exempt = may_be_framed  # type: ignore[attr-defined]
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware


def forwarded_address(request: HttpRequest) -> str:
    """The visitor's address, behind a proxy. A visitor can forge all but the last entry."""
    last = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    try:
        return str(ip_address(last))
    except ValueError:
        return request.META["REMOTE_ADDR"]


class SignInRequired(LoginRequiredMiddleware):
    """Django's reads the session for public pages too, which stops a proxy from sharing them."""

    def process_view(self, request: HttpRequest, view_func: Any, *arguments: Any) -> Any:
        if not getattr(view_func, "login_required", True):
            return None
        return super().process_view(request, view_func, *arguments)

"""Who is calling, how often, and with how large a body."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from rest_framework import authentication, exceptions, negotiation, parsers, throttling
from rest_framework.request import Request

from webapp.accounts.access import Grant
from webapp.accounts.models import Role
from webapp.actions.keys import use_key
from webapp.api.errors import Refusal
from webapp.keys.rates import admit

MAX_JSON_BYTES = 1_000_000
MAX_MULTIPART_BYTES = 250_000_000


class KeyAuthentication(authentication.BaseAuthentication):
    """Cookies are ignored, so no other site can make a browser call the API."""

    def authenticate(self, request: Request) -> tuple[Any, Any]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise exceptions.NotAuthenticated("Send a key as `Authorization: Bearer KEY`.")
        key = use_key(secret.strip())
        if key is None:
            raise exceptions.AuthenticationFailed("That key is unknown or revoked.")
        vars(request)["grant"] = Grant(key.team_id, Role(key.role), key.race_id)
        return AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyThrottle(throttling.BaseThrottle):
    def allow_request(self, request: Any, view: Any) -> bool:
        self._wait_seconds = admit(request.auth)
        return self._wait_seconds is None

    def wait(self) -> float | None:
        return self._wait_seconds


class AlwaysJson(negotiation.DefaultContentNegotiation):
    """A client that asks for a video still gets its refusal, and not a 406."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class JsonParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().parse(*args, **kwargs)
        except RecursionError as error:
            raise exceptions.ParseError("The JSON is nested too deeply.") from error


def check_body_size(request: Request, most_bytes: int) -> None:
    length = request.headers.get("Content-Length", "")
    # Django would take such a body for an empty one.
    if not length and "Transfer-Encoding" in request.headers:
        raise Refusal(411, "length_required", "Send the body with a Content-Length.")
    if length.isdecimal() and float(length) > most_bytes:
        raise Refusal(413, "too_large", f"The body may have at most {most_bytes:,} bytes.")

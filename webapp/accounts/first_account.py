"""There is no default password: whoever can read the server's output makes the first account."""

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from webapp.accounts.models import Team, User


def _token() -> str:
    return salted_hmac("first-account", "", algorithm="sha256").hexdigest()[:32]


def link_path() -> str | None:
    """None once any account exists, which is what makes the link good for one use."""
    return None if User.objects.exists() else reverse("first_account", args=[_token()])


def is_token(token: str) -> bool:
    return constant_time_compare(token, _token())


def first_team() -> Team:
    """The team of the first account. The demo may have put a race in it already."""
    return Team.objects.order_by("pk").first() or Team.create_once("first", name="My team")[0]

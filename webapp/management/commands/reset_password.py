from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.management import CommandParser
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from ml.errors import InputError
from webapp.accounts.models import User
from webapp.base.commands import BaseCommand
from webapp.base.database import migrate
from webapp.serving import DEFAULT_PORT


class Command(BaseCommand):
    help = "Print a one-time link with which someone sets a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument(
            "--site",
            default=settings.PUBLIC_URL or f"http://127.0.0.1:{DEFAULT_PORT}",
            help="where they open Splitsight",
        )

    def handle(self, email: str, site: str, **options: Any) -> None:
        migrate()
        user = User.objects.filter(email=email.lower()).first()
        if user is None:
            raise InputError(f"No account has the address {email}.")
        who = urlsafe_base64_encode(str(user.pk).encode())
        path = reverse("new_password", args=[who, default_token_generator.make_token(user)])
        self.stdout.write(site.rstrip("/") + path)
